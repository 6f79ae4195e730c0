package dev.braidmq.engine.rig;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Takes what one logger writes from INFO up during a test, on any thread, and keeps it from the console. */
public final class LoggedLines extends AppenderBase<ILoggingEvent> implements BeforeEachCallback, AfterEachCallback {
    private final Logger logger;
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();

    public LoggedLines(String loggerName) {
        logger = (Logger) LoggerFactory.getLogger(loggerName);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        start();
        logger.addAppender(this);
        logger.setAdditive(false);
        logger.setLevel(Level.INFO);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        logger.setLevel(null);
        logger.setAdditive(true);
        logger.detachAppender(this);
    }

    /** Returns the lines since the last {@link #take}, with PORT for the port of each client on loopback. */
    public List<String> all() {
        return List.copyOf(lines);
    }

    public List<String> take() {
        return Stream.generate(lines::poll).takeWhile(line -> line != null).toList();
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(event.getFormattedMessage().replaceAll("127\\.0\\.0\\.1:\\d+", "127.0.0.1:PORT"));
    }
}
