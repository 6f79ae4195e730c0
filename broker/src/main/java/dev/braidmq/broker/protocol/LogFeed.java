package dev.braidmq.broker.protocol;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Takes the lines of the process's log to the protocols that publish them. Any thread may call it. */
public final class LogFeed {
    /** Hears of a line on the thread that logged it, and so must neither wait nor log. */
    public interface Reader {
        /** Takes a line whose level is {@code debug}, {@code info}, {@code warning} or {@code error}. */
        void logged(String level, String line);
    }

    private final List<Reader> readers = new CopyOnWriteArrayList<>();

    /** Adds a reader, and returns what removes it. */
    public Runnable add(Reader reader) {
        readers.add(reader);
        return () -> readers.remove(reader);
    }

    public void offer(String level, String line) {
        readers.forEach(reader -> reader.logged(level, line));
    }
}
