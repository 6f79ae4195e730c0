package dev.braidmq.rocketmq.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.pop.Receipt;
import dev.braidmq.rocketmq.connection.Json;
import dev.braidmq.rocketmq.connection.Request;
import dev.braidmq.rocketmq.connection.Requests;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.rocketmq.wire.Result;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;

/** What a consumer does with messages that it has popped: it acknowledges them, or changes how long they are invisible. */
public final class ReceiptRequests {
    private static final int MAX_BATCH = 4096;

    // The words of a client's "extraInfo".
    private static final int POP_TIME = 1;
    private static final int REVIVE_QUEUE = 3;
    private static final int RETRY_MARK = 4;
    private static final int WORDS = 6;
    private static final String NOT_A_RETRY = "0";

    private record Lease(String group, String topic, Receipt receipt) {
        /** Clients mark a message by the topic that it lies in, even if that is the one that they popped. */
        static Lease of(String group, String topic, String retryMark, int queue, long offset, long popMillis) {
            boolean isRetry = !retryMark.equals(NOT_A_RETRY) && !topic.startsWith(OwnTopics.NAMES.retryPrefix());
            return new Lease(group, topic, new Receipt(isRetry, queue, offset, popMillis));
        }

        boolean acknowledge(Request request) {
            return request.session().pops().acknowledge(group, topic, receipt) != Pops.Outcome.STALE;
        }
    }

    private ReceiptRequests() {}

    public static void addTo(Requests table) {
        table.add(200051, ReceiptRequests::acknowledge);
        table.add(200053, ReceiptRequests::changeInvisibility);
        table.add(200151, ReceiptRequests::acknowledgeBatch);
    }

    private static void acknowledge(Request request) {
        if (!leaseOf(request.frame()).acknowledge(request)) {
            throw ended("that message");
        }
        request.answerOk();
    }

    /** A lease that has ended does not keep the others from being acknowledged. */
    private static void acknowledgeBatch(Request request) {
        List<Lease> leases = new ArrayList<>();
        for (JsonNode ack : Json.bodyOf(request.frame()).path("acks")) {
            BitSet offsets = bitsOf(field(ack, "b", "bitSet"));
            if (leases.size() + offsets.cardinality() > MAX_BATCH) {
                throw Rejection.error("a batch may acknowledge at most " + MAX_BATCH + " messages");
            }
            offsets.stream()
                    .forEach(bit -> leases.add(Lease.of(
                            field(ack, "c", "consumerGroup").asText(),
                            field(ack, "t", "topic").asText(),
                            field(ack, "r", "retry").asText(),
                            field(ack, "q", "queueId").asInt(),
                            field(ack, "so", "startOffset").asLong() + bit,
                            field(ack, "pt", "popTime").asLong())));
        }
        int ended = 0;
        for (Lease lease : leases) {
            ended += lease.acknowledge(request) ? 0 : 1;
        }
        if (ended > 0) {
            throw ended(ended + " of those messages");
        }
        request.answerOk();
    }

    private static void changeInvisibility(Request request) {
        Frame frame = request.frame();
        if (frame.flag("suspend", false)) {
            throw new Rejection(Result.UNSUPPORTED, "every delivery counts as an attempt; leave out 'suspend'");
        }
        Lease lease = leaseOf(frame);
        long millis = frame.number("invisibleTime");
        Receipt changed = request.session().pops().changeInvisibility(lease.group, lease.topic, lease.receipt, millis);
        if (changed == null) {
            throw ended("that message");
        }
        boolean inOrder = wordsOf(frame)[REVIVE_QUEUE].equals(String.valueOf(Pop.IN_ORDER));
        request.answer(Frame.ok()
                .with("popTime", changed.popMillis())
                .with("invisibleTime", millis)
                .with("reviveQid", inOrder ? Pop.IN_ORDER : 0));
    }

    private static Lease leaseOf(Frame frame) {
        String[] words = wordsOf(frame);
        String group = frame.text("consumerGroup");
        String topic = frame.text("topic");
        try {
            return Lease.of(
                    group,
                    words[RETRY_MARK].equals(NOT_A_RETRY) ? topic : OwnTopics.poppedTopicOf(group, topic),
                    words[RETRY_MARK],
                    frame.integer("queueId"),
                    frame.number("offset"),
                    Long.parseLong(words[POP_TIME]));
        } catch (NumberFormatException e) {
            throw new Rejection(Result.BAD_MESSAGE, "the second word of extraInfo must be the time of the pop", e);
        }
    }

    private static String[] wordsOf(Frame frame) {
        String[] words = frame.text("extraInfo").split(" ", WORDS);
        if (words.length < WORDS) {
            throw Rejection.badMessage("extraInfo must be the POP_CK property of a message that was popped");
        }
        return words;
    }

    private static JsonNode field(JsonNode ack, String shortName, String name) {
        JsonNode value = ack.has(shortName) ? ack.path(shortName) : ack.path(name);
        if (value.isMissingNode()) {
            throw Rejection.error("an acknowledgement lacks '" + name + "'");
        }
        return value;
    }

    private static BitSet bitsOf(JsonNode text) {
        try {
            if (text.isTextual()) {
                return BitSet.valueOf(Base64.getDecoder().decode(text.asText()));
            }
        } catch (IllegalArgumentException e) {
            throw new Rejection(Result.ERROR, "an acknowledgement's bitSet is not Base64", e);
        }
        throw Rejection.error("an acknowledgement's bitSet must be text");
    }

    private static Rejection ended(String what) {
        return new Rejection(
                Result.NO_MESSAGE, "the invisibility time of " + what + " has ended, or has been changed since");
    }
}
