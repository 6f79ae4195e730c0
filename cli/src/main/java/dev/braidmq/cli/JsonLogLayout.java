package dev.braidmq.cli;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.LayoutBase;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.broker.config.Printable;
import java.util.TreeMap;

/**
 * One JSON object on one line for each event, with the MDC's pairs as fields. Text is escaped as in {@link LogLayout} first,
 * so it is still safe in a terminal once a tool has decoded the JSON.
 */
final class JsonLogLayout extends LayoutBase<ILoggingEvent> {

    @Override
    public String doLayout(ILoggingEvent event) {
        ObjectNode line = JsonNodeFactory.instance
                .objectNode()
                .put("time", LogLayout.TIME.format(event.getInstant()))
                .put("level", event.getLevel().toString())
                .put("logger", LogLayout.sourceOf(event))
                .put("message", Printable.escape(String.valueOf(event.getFormattedMessage())));
        new TreeMap<>(event.getMDCPropertyMap())
                .forEach((name, value) ->
                        line.putIfAbsent(name, line.textNode(Printable.escape(String.valueOf(value)))));
        if (event.getThrowableProxy() != null) {
            StringBuilder trace = new StringBuilder();
            LogLayout.appendTrace(trace, "", event.getThrowableProxy());
            line.put("exception", trace.toString().strip());
        }
        return line + "\n";
    }
}
