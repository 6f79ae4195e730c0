package dev.braidmq.nsq.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.broker.fixture.Partitioned;
import java.time.Duration;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

/** What a channel serves to a consumer that takes one message at a time. */
class FairnessTest extends WithNsq {
    @Test
    void partitionsTakeTurnsWhetherInMemoryOrOnDisk() throws Exception {
        var client = broker.client();
        Partitioned.declare(client);
        post("/channel/create?topic=t&channel=hot");
        post("/channel/create?topic=t&channel=cold");
        Partitioned.fill(client, 10);

        assertThat(subscribe("hot", 1).finish(6)).containsExactly("p0/1", "p1/1", "p0/1", "p1/1", "p0/1", "p1/1");
        restart();
        assertThat(subscribe("cold", 1).finish(6)).containsExactly("p0/1", "p1/1", "p0/1", "p1/1", "p0/1", "p1/1");
    }

    @Test
    void aMessageThatKeepsComingBackDoesNotHoldUpTheOthers() throws Exception {
        var failing = subscribe("c", 1);
        publish("poison", "a", "b");
        var seen = new ArrayList<String>();

        for (int i = 0; i < 7; i++) {
            var message = failing.next();
            seen.add(message.mark());
            failing.send(message.mark().startsWith("poison") ? "REQ " + message.id() + " 0" : "FIN " + message.id());
        }

        assertThat(seen).containsExactly("poison/1", "poison/2", "poison/3", "poison/4", "a/1", "poison/5", "b/1");
    }

    @Test
    void deferredRequeuesAndNewMessagesTakeTurns() throws Exception {
        var failing = subscribe("c", 3);
        publish("a", "b", "c");
        for (int i = 0; i < 3; i++) {
            failing.send("REQ " + failing.next().id() + " 1000");
        }
        failing.drain();
        publish("x", "y", "z");
        broker.advance(Duration.ofSeconds(2));
        awaitStat("c", "depth", 6);

        assertThat(subscribe("c", 1).finish(6)).containsExactly("a/2", "x/1", "b/2", "y/1", "c/2", "z/1");
    }
}
