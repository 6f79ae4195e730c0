package dev.braidmq.engine.link.job;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.random.RandomGenerator;

/** Adds a task of Celery's protocol 2, in the envelope in which Kombu keeps a message in a list. */
final class CeleryQueue extends JobQueue {
    /** Kombu decodes an object that has this field as a Python value, and Celery drops a task for which that fails. */
    private static final String RESERVED_FIELD = "__value__";

    /** The arguments are followed by no keyword arguments, and by no tasks to run afterwards. */
    private static final String AFTER_ARGUMENT =
            "],{},{\"callbacks\":null,\"errbacks\":null,\"chain\":null,\"chord\":null}]";

    private final Bytes list;
    private final String queue;
    private final String task;
    private final RandomGenerator random;

    CeleryQueue(Keys keys, String list, String task, RandomGenerator random) {
        super(keys);
        this.list = Bytes.of(list);
        this.queue = JobData.quote(list);
        this.task = JobData.quote(task);
        this.random = random;
    }

    @Override
    public long prepare() {
        return lengthOf(list);
    }

    @Override
    public void add(ByteBuffer body) {
        String id = quotedUuid();
        // A retry, or a task that its worker gave back, goes to the queue that the routing key names.
        String head = "{\"content-type\":\"application/json\",\"content-encoding\":\"utf-8\","
                + "\"headers\":{\"lang\":\"py\",\"task\":" + task + ",\"id\":" + id + ",\"root_id\":" + id
                + ",\"parent_id\":null,\"group\":null,\"eta\":null,\"expires\":null,\"retries\":0,"
                + "\"timelimit\":[null,null],\"argsrepr\":\"(...,)\",\"kwargsrepr\":\"{}\",\"origin\":\"braid\"},"
                + "\"properties\":{\"correlation_id\":" + id + ",\"reply_to\":\"\",\"delivery_mode\":2,\"priority\":0,"
                + "\"delivery_info\":{\"exchange\":\"\",\"routing_key\":" + queue + "},\"delivery_tag\":" + quotedUuid()
                + ",\"body_encoding\":\"base64\"},\"body\":\"";
        JobData call = JobData.of(body, RESERVED_FIELD).between("[[", AFTER_ARGUMENT);
        push(list, call.inBase64().between(head, "\"}").toBytes());
    }

    /** Returns one of version 4. */
    private String quotedUuid() {
        long high = (random.nextLong() & ~0xF000L) | 0x4000L;
        long low = (random.nextLong() >>> 2) | Long.MIN_VALUE;
        return "\"" + new UUID(high, low) + "\"";
    }
}
