package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;
import static dev.braidmq.engine.simulation.workload.PartitionUse.RETRIES;
import static dev.braidmq.engine.simulation.workload.PartitionUse.TOPIC;

import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.partition.PartitionReader;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.TestDialect;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.topic.TopicShape;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The part of an {@link Audit} that reveals what {@link PartitionUse} has left. */
final class PartitionAudit {
    private PartitionAudit() {}

    static void begin(Client client) {
        int count = noteCount(client, TOPIC);
        for (int partition = 0; partition < count; partition++) {
            for (String group : PartitionUse.GROUPS) {
                PartitionUse.noteMark(client, new Offsets.Place(group, TOPIC, partition));
            }
        }
        if (count > 0) {
            commitHalves(client);
            searchKeys(client);
        }
        readAll(client, TOPIC);
        readAll(client, RETRIES);
    }

    /** Comes long after the groups were last seen. They still hold their messages, which retention frees once they are gone. */
    static void end(Client client) {
        readAll(client, TOPIC);
        readAll(client, RETRIES);
        client.readBodies();
        for (String group : PartitionUse.GROUPS) {
            client.note(new PartitionEvents.GroupDeleted(group));
            client.session.groups().delete(group);
        }
        client.node.run(0);
        for (String topic : List.of(TOPIC, RETRIES)) {
            for (int partition = noteCount(client, topic) - 1; partition >= 0; partition--) {
                Partitions.Extent extent = client.session.partitions().extent(topic, partition);
                require(extent.startOffset() == extent.endOffset(), "%s still holds %s", topic, extent);
            }
        }
    }

    private static int noteCount(Client client, String topic) {
        int count = client.session
                .partitions()
                .shape(topic)
                .map(TopicShape::partitions)
                .orElse(0);
        client.note(new PartitionEvents.PartitionsCounted(topic, count));
        return count;
    }

    /** One more prepared message gives away the locators of all before it. */
    private static void commitHalves(Client client) {
        TopicBatch.Receipt last = PartitionUse.prepare(client, 0, 1000);
        for (int back = 0; back <= last.offset(); back++) {
            PartitionUse.resolve(client, last.locator(-back), true);
            client.node.run(0);
        }
        client.note(new PartitionEvents.NoHalfLeft());
    }

    private static void searchKeys(Client client) {
        for (int number = 0; number < PartitionUse.KEYS; number++) {
            String key = TestDialect.KEY_PREFIX + number;
            CompletableFuture<List<TopicMessage>> search = client.session
                    .partitions()
                    .search(TOPIC, new Partitions.KeyQuery(key, 0, Long.MAX_VALUE, Integer.MAX_VALUE));
            client.node.run(0);
            require(search.isDone(), "the search for %s never ends", key);
            List<TestMessage> messages = search.join().stream()
                    .map(found -> TestMessage.in(found.message().envelope()))
                    .toList();
            client.note(new PartitionEvents.FoundByKey(key, messages));
        }
    }

    private static void readAll(Client client, String topic) {
        for (int partition = noteCount(client, topic) - 1; partition >= 0; partition--) {
            PartitionReader reader = client.session.partitions().reader(topic, partition, "");
            long offset = reader.startOffset();
            int misses = 0;
            do {
                int count = PartitionUse.read(client, topic, partition, reader, offset, Integer.MAX_VALUE)
                        .size();
                offset += count;
                misses = count == 0 ? misses + 1 : 0;
                require(misses < 10, "offset %d of %s never loads", offset, topic);
                client.node.run(0);
            } while (offset < reader.endOffset());
        }
    }
}
