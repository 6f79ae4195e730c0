package dev.braidmq.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Folder;
import dev.braidmq.bench.harness.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the broker takes of the machine, and what it complains of. */
final class ResourceUse {
    private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("(?m)^Total +\\d+ +(\\d+)$");
    private static final int SHOWN_COMPLAINTS = 10;

    private final BrokerProcess broker;
    private final Folder folder;
    private final Gauge rss = new Gauge("RSS", "MB");
    private final Gauge liveHeap = new Gauge("heap after a full collection", "MB");
    private final Gauge openFiles = new Gauge("open files", "");
    private final Gauge threads = new Gauge("threads", "");
    private final Gauge disk = new Gauge("data folder", "MB");

    ResourceUse(BrokerProcess broker, Folder folder) {
        this.broker = broker;
        this.folder = folder;
    }

    void sample() throws IOException {
        rss.add(broker.rssBytes() / 1e6);
        openFiles.add((double) broker.openFiles());
        threads.add((double) broker.threads());
        disk.add(folder.dataBytes() / 1e6);
    }

    /** Forces a full collection, since {@code /metrics} counts garbage too. */
    void sampleLiveHeap() throws IOException, InterruptedException {
        String program = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Process jcmd = new ProcessBuilder(program, String.valueOf(broker.pid()), "GC.class_histogram")
                .redirectErrorStream(true)
                .start();
        String output = new String(jcmd.getInputStream().readAllBytes(), UTF_8);
        Matcher total = HISTOGRAM_TOTAL.matcher(output);
        if (jcmd.waitFor() != 0 || !total.find()) {
            throw new IOException("jcmd could not measure the broker's heap:\n" + output);
        }
        liveHeap.add(Long.parseLong(total.group(1)) / 1e6);
    }

    String summarize() {
        return String.format(
                Locale.ROOT,
                "RSS %.0f MB, live heap %.1f MB, %.0f files, %.0f threads, data %,.0f MB",
                rss.latest(),
                liveHeap.latest(),
                openFiles.latest(),
                threads.latest(),
                disk.latest());
    }

    void judge(Report report) throws IOException {
        List.of(rss, liveHeap, openFiles, threads, disk).forEach(gauge -> gauge.judge(report));
        report.peakRss("of the run", broker.peakRssBytes());
        List<String> log = Files.readAllLines(folder.output());
        List<String> errors =
                log.stream().filter(line -> line.contains(" ERROR ")).toList();
        List<String> warnings =
                log.stream().filter(line -> line.contains(" WARN ")).toList();
        report.exactly("errors in the broker's log", errors.size(), 0);
        errors.stream().limit(SHOWN_COMPLAINTS).forEach(System.out::println);
        report.note("warnings in the broker's log", warnings.size(), "");
        warnings.stream().limit(SHOWN_COMPLAINTS).forEach(System.out::println);
    }
}
