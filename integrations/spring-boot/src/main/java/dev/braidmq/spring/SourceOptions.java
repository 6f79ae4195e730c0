package dev.braidmq.spring;

import dev.braidmq.Braid;
import dev.braidmq.Destination;
import dev.braidmq.QueueOptions;
import dev.braidmq.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.springframework.boot.convert.DurationStyle;

/** What a {@link BraidHandler} says of its source's keys and retries. */
final class SourceOptions {
    private final UnaryOperator<String> resolver;
    private final String topic;
    private final List<UnaryOperator<QueueOptions>> ofSource = new ArrayList<>();

    /** A channel stores nothing, so its topic gets these. */
    private final List<UnaryOperator<QueueOptions>> ofTopic = new ArrayList<>();

    SourceOptions(BraidHandler given, UnaryOperator<String> resolver) {
        this.resolver = resolver;
        this.topic = resolver.apply(given.topic());
        List<UnaryOperator<QueueOptions>> ofStore = topic.isEmpty() ? ofSource : ofTopic;
        add(ofSource, given.orderBy(), QueueOptions::withOrderBy);
        add(ofSource, given.fairBy(), QueueOptions::withFairBy);
        add(ofSource, given.fairMaxInFlight(), (options, text) -> options.withFairMaxInFlight(Integer.parseInt(text)));
        add(ofStore, given.dedupWindow(), (options, text) -> options.withDedupWindow(duration(text)));
        add(ofStore, given.dedupBy(), QueueOptions::withDedupBy);
        add(ofStore, given.messageDeduplication(), (options, text) -> options.withMessageDeduplication(flag(text)));
        String type = resolver.apply(given.delayedRetryType());
        String min = resolver.apply(given.delayedRetryMin());
        String max = resolver.apply(given.delayedRetryMax());
        if (type.isEmpty() != min.isEmpty() || type.isEmpty() != max.isEmpty()) {
            throw new IllegalArgumentException("give delayedRetryType, delayedRetryMin and delayedRetryMax together");
        } else if (!type.isEmpty()) {
            ofSource.add(options -> options.withDelayedRetry(type, duration(min), duration(max)));
        }
        add(
                ofSource,
                given.delayedRetryFactor(),
                (options, text) -> options.withDelayedRetryFactor(Double.parseDouble(text)));
    }

    void applyTo(Braid braid, Source source) {
        if (!ofTopic.isEmpty()) {
            braid.configure(Destination.topic(topic), combined(ofTopic));
        }
        if (!ofSource.isEmpty()) {
            braid.configure(source, combined(ofSource));
        }
    }

    private void add(
            List<UnaryOperator<QueueOptions>> steps,
            String attribute,
            BiFunction<QueueOptions, String, QueueOptions> step) {
        String text = resolver.apply(attribute);
        if (!text.isEmpty()) {
            steps.add(options -> step.apply(options, text));
        }
    }

    private static QueueOptions combined(List<UnaryOperator<QueueOptions>> steps) {
        QueueOptions options = QueueOptions.keepingOthers();
        for (UnaryOperator<QueueOptions> step : steps) {
            options = step.apply(options);
        }
        return options;
    }

    private static Duration duration(String text) {
        return DurationStyle.detectAndParse(text);
    }

    private static boolean flag(String text) {
        if (!text.equals("true") && !text.equals("false")) {
            throw new IllegalArgumentException("messageDeduplication is '" + text + "'; give true or false");
        }
        return text.equals("true");
    }
}
