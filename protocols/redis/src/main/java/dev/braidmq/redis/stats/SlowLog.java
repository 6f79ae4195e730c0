package dev.braidmq.redis.stats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The latest slow commands of one vhost. */
public final class SlowLog {
    private static final int MAX_ARGUMENTS = 32;
    private static final int MAX_ARGUMENT_BYTES = 128;
    private static final int ENTRY_BYTES = 256;
    private static final int ARGUMENT_BYTES = 32;

    /** Bounds the entries of all vhosts together. The oldest make room. */
    public static final class Total {
        private static final long MAX_BYTES = 4 << 20;

        private final Set<Entry> oldestFirst = new LinkedHashSet<>();
        private long sizeBytes;
    }

    /** One command. */
    public final class Entry {
        public final long id = nextId++;
        public final long atMillis;
        public final long micros;
        public final List<byte[]> arguments;
        public final String address;
        public final String clientName;

        private Entry(long atMillis, long micros, List<byte[]> arguments, String address, String clientName) {
            this.atMillis = atMillis;
            this.micros = micros;
            this.arguments = arguments;
            this.address = address;
            this.clientName = clientName;
        }

        private long sizeBytes() {
            long sizeBytes = (long) ENTRY_BYTES + clientName.length();
            for (byte[] argument : arguments) {
                sizeBytes += ARGUMENT_BYTES + argument.length;
            }
            return sizeBytes;
        }

        /** It must be the oldest of its log. */
        private void drop() {
            newestFirst.removeLast();
            total.oldestFirst.remove(this);
            total.sizeBytes -= sizeBytes();
        }
    }

    /** A negative one turns the log off. */
    public long thresholdMicros = 10_000;

    private final Total total;
    private final Deque<Entry> newestFirst = new ArrayDeque<>(1);
    private long maxLength = 128;
    private long nextId;

    SlowLog(Total total) {
        this.total = total;
    }

    public boolean isSlow(long nanos) {
        return thresholdMicros >= 0 && nanos / 1000 >= thresholdMicros;
    }

    /** Adds a command whose passwords have been taken out. */
    public void add(long atMillis, long nanos, byte[][] request, String address, String clientName) {
        Entry entry = new Entry(atMillis, nanos / 1000, shorten(request), address, clientName);
        newestFirst.addFirst(entry);
        total.oldestFirst.add(entry);
        total.sizeBytes += entry.sizeBytes();
        keep(maxLength);
        while (total.sizeBytes > Total.MAX_BYTES) {
            total.oldestFirst.iterator().next().drop();
        }
    }

    public List<Entry> newest(long count) {
        return newestFirst.stream().limit(count).toList();
    }

    public int length() {
        return newestFirst.size();
    }

    public long maxLength() {
        return maxLength;
    }

    public void setMaxLength(long length) {
        maxLength = length;
        keep(length);
    }

    public void clear() {
        keep(0);
    }

    private void keep(long count) {
        while (newestFirst.size() > count) {
            newestFirst.getLast().drop();
        }
    }

    private static List<byte[]> shorten(byte[][] request) {
        int keptCount = request.length > MAX_ARGUMENTS ? MAX_ARGUMENTS - 1 : request.length;
        List<byte[]> kept = new ArrayList<>(keptCount + 1);
        for (int i = 0; i < keptCount; i++) {
            kept.add(shorten(request[i]));
        }
        if (keptCount < request.length) {
            kept.add(more(request.length - keptCount, "arguments"));
        }
        return kept;
    }

    private static byte[] shorten(byte[] argument) {
        if (argument.length <= MAX_ARGUMENT_BYTES) {
            return argument;
        }
        byte[] note = more(argument.length - MAX_ARGUMENT_BYTES, "bytes");
        byte[] shortened = Arrays.copyOf(argument, MAX_ARGUMENT_BYTES + note.length);
        System.arraycopy(note, 0, shortened, MAX_ARGUMENT_BYTES, note.length);
        return shortened;
    }

    private static byte[] more(int count, String things) {
        return ("... (" + count + " more " + things + ")").getBytes(US_ASCII);
    }
}
