package dev.braidmq.cli;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.StackTraceElementProxy;
import ch.qos.logback.core.LayoutBase;
import dev.braidmq.broker.config.Printable;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;

/** One line for each event, with any stack trace indented below it. Messages are escaped, an exception's included. */
final class LogLayout extends LayoutBase<ILoggingEvent> {
    static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    @Override
    public String doLayout(ILoggingEvent event) {
        // No format string, since an import may write thousands of lines while every client waits.
        StringBuilder out = new StringBuilder();
        String level = event.getLevel().toString();
        TIME.formatTo(event.getInstant(), out);
        out.append(' ').append(level).append(level.length() < 5 ? "  " : " ");
        out.append(sourceOf(event)).append(": ");
        out.append(Printable.escape(String.valueOf(event.getFormattedMessage())))
                .append('\n');
        if (event.getThrowableProxy() != null) {
            appendTrace(out, "", event.getThrowableProxy());
        }
        return out.toString();
    }

    static String sourceOf(ILoggingEvent event) {
        String logger = event.getLoggerName();
        return logger.substring(logger.lastIndexOf('.') + 1);
    }

    static void appendTrace(StringBuilder out, String relation, IThrowableProxy thrown) {
        out.append("  ").append(relation).append(thrown.getClassName());
        if (thrown.getMessage() != null) {
            out.append(": ").append(Printable.escape(thrown.getMessage()));
        }
        out.append('\n');
        StackTraceElementProxy[] frames = thrown.getStackTraceElementProxyArray();
        for (int i = 0; i < frames.length - thrown.getCommonFrames(); i++) {
            out.append("    ").append(frames[i]).append('\n');
        }
        for (IThrowableProxy suppressed : thrown.getSuppressed()) {
            appendTrace(out, "Suppressed: ", suppressed);
        }
        if (thrown.getCause() != null) {
            appendTrace(out, "Caused by: ", thrown.getCause());
        }
    }
}
