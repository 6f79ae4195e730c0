package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.CustomizedBackoff;
import apache.rocketmq.v2.ExponentialBackoff;
import apache.rocketmq.v2.Metric;
import apache.rocketmq.v2.RetryPolicy;
import apache.rocketmq.v2.Settings;
import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.connection.GroupAttributes;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.message.Delays;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The settings that a client takes from the broker. A consumer's are its group's, as {@code updateSubGroup} sets them. */
final class ClientSettings {
    private static final RetryPolicy OF_PRODUCERS = RetryPolicy.newBuilder()
            .setMaxAttempts(3)
            .setExponentialBackoff(backOff(10, 1000, 2))
            .build();

    /** A FIFO consumer works through a batch in one thread, so its batches are smaller. */
    private static final int FIFO_BATCH = 32;

    private static final int BATCH = 128;
    private static final Value ON = new Value.Chars("true");

    private ClientSettings() {}

    /** Returns a client's own settings with the broker's added. No client is asked to export metrics. */
    static Settings answerTo(Call call, Settings own) {
        Settings.Builder settings =
                own.toBuilder().setMetric(Metric.newBuilder().setOn(false));
        if (own.hasPublishing()) {
            settings.setBackoffPolicy(OF_PRODUCERS)
                    .getPublishingBuilder()
                    .setValidateMessageType(true)
                    .setMaxBodySize(call.server().options.maxBodyBytes());
        } else {
            String group = own.getSubscription().getGroup().getName();
            boolean isFifo = isFifo(call.session(), group);
            settings.setBackoffPolicy(retriesOf(call.session(), group))
                    .getSubscriptionBuilder()
                    .setFifo(isFifo)
                    .setReceiveBatchSize(isFifo ? FIFO_BATCH : BATCH)
                    .setLongPollingTimeout(Times.duration(Receives.MAX_WAIT_MILLIS));
        }
        return settings.build();
    }

    static boolean isFifo(Session session, String group) {
        return ON.equals(session.groups().attributes(group).get("consumeMessageOrderly"));
    }

    private static RetryPolicy retriesOf(Session session, String group) {
        RetryPolicy.Builder retries = RetryPolicy.newBuilder()
                .setMaxAttempts((int) Math.min(session.groups().settings(group).maxRetries() + 1L, Integer.MAX_VALUE));
        JsonNode policy = GroupAttributes.read(session, group, "groupRetryPolicy");
        if (policy.path("type").asText().equals("EXPONENTIAL")) {
            JsonNode given = policy.path("exponentialRetryPolicy");
            return retries.setExponentialBackoff(backOff(
                            given.path("initial").asLong(5000),
                            given.path("max").asLong(Duration.ofHours(2).toMillis()),
                            (float) given.path("multiplier").asDouble(2)))
                    .build();
        }
        List<Long> waits = new ArrayList<>();
        policy.path("customizedRetryPolicy").path("next").forEach(millis -> waits.add(millis.asLong()));
        CustomizedBackoff.Builder steps = CustomizedBackoff.newBuilder();
        (waits.isEmpty() ? Delays.fromLevel(1) : waits).forEach(millis -> steps.addNext(waitOf(millis)));
        return retries.setCustomizedBackoff(steps).build();
    }

    private static ExponentialBackoff backOff(long firstMillis, long maxMillis, float multiplier) {
        return ExponentialBackoff.newBuilder()
                .setInitial(waitOf(firstMillis))
                .setMax(waitOf(maxMillis))
                .setMultiplier(multiplier)
                .build();
    }

    /** A consumer makes a failed message invisible for that long, and would ask for ever if it were refused. */
    private static com.google.protobuf.Duration waitOf(long millis) {
        return Times.duration(Math.max(0, Math.min(millis, Pops.MAX_INVISIBLE_MILLIS)));
    }
}
