package dev.braidmq.engine.scenarios.retries;

import dev.braidmq.engine.catalog.Backlog;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.rig.Inbox;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Value;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A broker whose queue {@code q}, or channel {@code c} of topic {@code t}, delays retries. */
abstract class WithRetries {
    static final long HOUR = 3_600_000;

    TestBroker broker;

    @BeforeEach
    void start() throws IOException {
        broker = new TestBroker();
    }

    @AfterEach
    void checkInvariants() {
        broker.commit();
        broker.engine().invariantsHold();
    }

    /** Returns the arguments for retries of a type, and more as names and values in turn. */
    static Map<String, Value> retries(String type, long minMillis, Object... more) {
        Map<String, Value> arguments = new HashMap<>();
        arguments.put("x-delayed-retry-type", new Value.Chars(type));
        arguments.put("x-delayed-retry-min", new Value.Whole(minMillis));
        for (int i = 0; i < more.length; i += 2) {
            arguments.put(
                    (String) more[i],
                    more[i + 1] instanceof Number number
                            ? new Value.Whole(number.longValue())
                            : new Value.Chars((String) more[i + 1]));
        }
        return arguments;
    }

    /** Takes all that the queue has ready, and gives it back. */
    Inbox giveBack(Verdict verdict) {
        Inbox inbox = broker.hold("q");
        broker.leases().settle(0, true, verdict);
        broker.commit();
        return inbox;
    }

    Backlog backlog() {
        return broker.engine().catalog().queue("/", "q").backlog();
    }

    Inbox subscribeToChannel() {
        Inbox inbox = new Inbox(broker.engine());
        broker.session()
                .topics()
                .subscribe(broker.leases(), new Topics.Name("t", false), new Topics.Name("c", false), 0, inbox)
                .setWindow(100);
        broker.run(0);
        return inbox;
    }

    long deferredInChannel() {
        return broker.session()
                .topics()
                .status("t")
                .orElseThrow()
                .channels()
                .get(0)
                .deferred();
    }

    /** Lets much time pass quickly. */
    void skip(long millis) {
        broker.node().jump(millis);
        broker.run(200);
    }
}
