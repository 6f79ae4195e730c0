package dev.braidmq.engine.link.job;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/** Adds a job as Sidekiq's client does when it is given the name of a class: JSON in a list, whose name is in a set. */
final class SidekiqQueue extends JobQueue {
    static final String ALL_QUEUES = "queues";

    private static final Bytes ALL = Bytes.of(ALL_QUEUES);
    private static final String PREFIX = "queue:";
    private static final int ID_BYTES = 12;

    private final Bytes list;
    private final String queue;
    private final String className;
    private final RandomGenerator random;

    private boolean isListed;

    SidekiqQueue(Keys keys, String list, String className, RandomGenerator random) {
        super(keys);
        this.list = Bytes.of(list);
        this.queue = list.substring(PREFIX.length());
        this.className = className;
        this.random = random;
    }

    static boolean isQueue(String list) {
        return list.startsWith(PREFIX) && list.length() > PREFIX.length();
    }

    @Override
    public long prepare() {
        isListed = has(ALL, KeyType.SET) && keys.sets().contains(ALL, Bytes.of(queue));
        return lengthOf(list);
    }

    @Override
    public void add(ByteBuffer body) {
        byte[] id = new byte[ID_BYTES];
        random.nextBytes(id);
        // Every version reads a fraction as seconds. Version 8 reads a whole number as milliseconds.
        String now = BigDecimal.valueOf(keys.nowMillis(), 3).toPlainString();
        // Without "retry", a worker that does not have the class yet would drop the job.
        String head = "{\"class\":" + JobData.quote(className) + ",\"queue\":" + JobData.quote(queue) + ",\"jid\":\""
                + HexFormat.of().formatHex(id) + "\",\"retry\":true,\"created_at\":" + now + ",\"enqueued_at\":" + now
                + ",\"args\":[";
        if (!isListed) {
            keys.sets().add(ALL, Bytes.of(queue));
            keys.events().emit(KeyEvent.SADD, ALL);
        }
        push(list, JobData.of(body).between(head, "]}").toBytes());
    }
}
