package dev.braidmq.bench.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Workspace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.stream.Stream;

/**
 * A job library's own process, which answers each line that it is sent with a number. Its jobs are numbered, have 1 kB of
 * data that the worker checks, and keep their results. The programs are in compat/jobs, which pins the libraries.
 */
final class JobDriver implements AutoCloseable {
    private final String library;
    private final int concurrency;
    private final Process process;
    private final Writer requests;
    private final BufferedReader answers;

    private JobDriver(String library, int concurrency, String... command) throws IOException {
        this.library = library;
        this.concurrency = concurrency;
        process = new ProcessBuilder(command)
                .directory(Workspace.ROOT.resolve("compat/jobs").toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** One worker that runs this many jobs at once. */
    static JobDriver bullMq(int concurrency) throws IOException, InterruptedException {
        Workspace.installPeer("bullmq");
        return new JobDriver("BullMQ", concurrency, "node", "bullmq_load.js");
    }

    static JobDriver rq(int workers) throws IOException, InterruptedException {
        Workspace.installPeer("rq");
        String python = System.getenv().getOrDefault("PYTHON", "/usr/bin/python3");
        return new JobDriver("RQ", workers, python, "-B", "rq_load.py");
    }

    String library() {
        return library;
    }

    /** The jobs will have numbers below the total. */
    void connect(BrokerProcess broker, long total) throws IOException {
        ask("connect " + broker.address("redis").getPort() + " " + total + " " + concurrency);
    }

    /** Adds these jobs, 1,000 at a time. One in so many is delayed by up to a second, or none for 0. */
    void add(long first, long end, int delayEvery) throws IOException {
        ask("add " + first + " " + end + " " + delayEvery);
    }

    /** Starts working, and returns once the broker has given a worker a job. */
    void take() throws IOException {
        ask("take");
    }

    /** Starts working unless it has, and returns how many different jobs are finished once that is at least this many. */
    long finish(long count) throws IOException {
        return ask("finish " + count);
    }

    /** Checks the data and results of a sample, and returns how many finished jobs the broker holds. */
    long results() throws IOException {
        return ask("results");
    }

    /** Stops working too. */
    void disconnect() throws IOException {
        ask("disconnect");
    }

    @Override
    public void close() {
        Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                .toList()
                .forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    private long ask(String request) throws IOException {
        requests.write(request + "\n");
        requests.flush();
        String answer = answers.readLine();
        if (answer == null) {
            throw new IOException(library + " failed at '" + request + "'; its error is above");
        }
        return Long.parseLong(answer);
    }
}
