package dev.braidmq.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.Layout;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import dev.braidmq.broker.config.SettingsException;
import dev.braidmq.broker.protocol.LogFeed;
import org.slf4j.LoggerFactory;

/** Sends the log to standard error. Logback finds this class as a service, which spares the start an XML parser. */
public final class LogSetup extends ContextAwareBase implements Configurator {
    private static final String OWN_FILE = "logback.configurationFile";

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        if (System.getProperty(OWN_FILE) != null) {
            return ExecutionStatus.INVOKE_NEXT_IF_ANY;
        }

        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.WARN);
        root.addAppender(standardError(context, new LogLayout()));
        context.getLogger("dev.braidmq").setLevel(Level.toLevel(System.getProperty("braid.log.level"), Level.INFO));
        // A quieter log must not end the audit trail.
        context.getLogger("dev.braidmq.audit").setLevel(Level.INFO);
        // Ratis warns, with stack traces, of what the cluster reports in a line.
        context.getLogger("org.apache.ratis")
                .setLevel(Level.toLevel(System.getProperty("ratis.log.level"), Level.ERROR));
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    /** Leaves out what clients do, short of errors. */
    static void passOverClients() {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.getLogger("dev.braidmq.audit").setLevel(Level.WARN);
        context.getLogger("dev.braidmq.connections").setLevel(Level.WARN);
    }

    /** Has all further lines written as JSON. */
    static void useJson() {
        if (System.getProperty(OWN_FILE) != null) {
            throw new SettingsException(
                    "-D" + OWN_FILE + " decides how the log is written; leave out that or log-format = json");
        }
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.detachAndStopAllAppenders();
        root.addAppender(standardError(context, new JsonLogLayout()));
    }

    /** Has all further lines offered to a feed too. */
    static void copyTo(LogFeed feed, boolean asJson) {
        Layout<ILoggingEvent> layout = asJson ? new JsonLogLayout() : new LogLayout();
        AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                feed.offer(nameOf(event.getLevel()), layout.doLayout(event).stripTrailing());
            }
        };
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        appender.setContext(context);
        appender.start();
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    }

    private static String nameOf(Level level) {
        return switch (level.toInt()) {
            case Level.ERROR_INT -> "error";
            case Level.WARN_INT -> "warning";
            case Level.INFO_INT -> "info";
            default -> "debug";
        };
    }

    private static ConsoleAppender<ILoggingEvent> standardError(LoggerContext context, Layout<ILoggingEvent> layout) {
        LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
        encoder.setContext(context);
        encoder.setLayout(layout);
        encoder.start();
        ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
        appender.setContext(context);
        appender.setTarget("System.err");
        appender.setEncoder(encoder);
        appender.start();
        return appender;
    }
}
