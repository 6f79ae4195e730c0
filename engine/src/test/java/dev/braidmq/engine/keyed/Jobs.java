package dev.braidmq.engine.keyed;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.delivery.ConsumeOptions;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.rig.Node;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** A broker with a queue, or a topic with a channel, whose messages have an order key and a tenant in their bodies. */
final class Jobs {
    static final String NAME = "jobs";
    static final Topics.Name TOPIC = new Topics.Name(NAME, false);
    static final Topics.Name CHANNEL = new Topics.Name("work", false);
    static final Map<String, Value> ORDER = Map.of("order-by", new Value.Chars("json:/key"));
    static final Map<String, Value> FAIR = Map.of("fair-by", new Value.Chars("json:/tenant"));

    /** A consumer, or a get. */
    static final class Worker implements Consumer {
        final List<Integer> ids = new ArrayList<>();
        final Map<Integer, Long> tags = new HashMap<>();
        final List<String> failures = new ArrayList<>();
        final Leases leases;
        boolean hasEnded;
        boolean lastWaitsForCommit;

        Worker(Leases leases) {
            this.leases = leases;
        }

        void settle(int id, Verdict verdict) {
            leases.settle(tags.remove(id), false, verdict);
        }

        @Override
        public boolean hasRoom() {
            return true;
        }

        @Override
        public void deliver(Delivery delivery, long tag) {
            int id = TestMessage.in(delivery.message().envelope()).id();
            ids.add(id);
            tags.put(id, tag);
            lastWaitsForCommit = delivery.waitsForCommit();
        }

        @Override
        public void ended() {
            hasEnded = true;
        }

        @Override
        public void refused(Refusal refusal) {
            throw refusal;
        }

        @Override
        public void failed(String reason) {
            failures.add(reason);
        }
    }

    final TestBroker broker;
    private int nextId;

    Jobs() throws IOException {
        this(TestBroker.SMALL);
    }

    Jobs(Node.Options options) throws IOException {
        broker = new TestBroker(new SimulatedDisk(1), options);
    }

    static Map<String, Value> with(Map<String, Value> settings, String name, long value) {
        return with(settings, Map.of(name, new Value.Whole(value)));
    }

    static Map<String, Value> with(Map<String, Value> settings, Map<String, Value> more) {
        Map<String, Value> all = new HashMap<>(settings);
        all.putAll(more);
        return all;
    }

    /** Declares the queue, with settings that are named as in a policy. */
    void declare(Map<String, Value> settings) {
        Map<String, Value> arguments = new HashMap<>();
        settings.forEach((name, value) -> arguments.put("x-" + name, value));
        broker.declare(NAME, arguments);
    }

    void declareChannel() {
        broker.session().topics().create(TOPIC);
        broker.session().topics().createChannel(NAME, CHANNEL);
    }

    void setPolicy(Map<String, Value> settings) {
        Policy policy = new Policy("p", NamePattern.of("^" + NAME + "$"), Policy.Scope.ALL, 0, settings);
        broker.await(broker.engine().policies().set("/", policy, Actor.BROKER));
    }

    void deletePolicy() {
        broker.await(broker.engine().policies().delete("/", Policy.Kind.REGULAR, "p", Actor.BROKER));
    }

    /** Publishes one message for each key, which is also its tenant. Ids count from 0. */
    void publish(String... keys) {
        for (String key : keys) {
            publish(key, key, 0, 0);
        }
    }

    void publish(int count, IntFunction<String> key) {
        for (int i = 0; i < count; i++) {
            publish(key.apply(i));
        }
    }

    /** An empty key or tenant is none. Returns the message's id. */
    int publish(String key, String tenant, int priority, int padBytes) {
        if (broker.engine().admit(Admission.Work.FINISH_PUBLISH).waits()) {
            broker.commit();
        }
        ByteBuffer body = bodyOf(nextId, key, tenant, padBytes);
        TestMessage message = new TestMessage(nextId, body.remaining(), priority, true, Envelope.NO_TTL, 0);
        try (Upload upload = broker.engine().upload(body.remaining())) {
            upload.append(body);
            broker.session().publisher().publish(upload.toMessage(message.envelope("", NAME)));
        }
        return nextId++;
    }

    void send(int partition, String key) {
        ByteBuffer body = bodyOf(nextId, key, key, 0);
        try (TopicBatch batch = broker.session().batches().begin(NAME, 2)) {
            batch.add(TestMessage.of(nextId++, body.remaining()).envelope("", ""), body);
            batch.commitTo(partition, 0);
        }
    }

    Worker consume(int prefetch, boolean autoAck) {
        Worker worker = newWorker();
        broker.session()
                .queues()
                .subscribe(worker.leases, NAME, new ConsumeOptions(prefetch, autoAck, false, Map.of()), worker);
        broker.run(0);
        return worker;
    }

    Worker consumeChannel() {
        Worker worker = newWorker();
        broker.session()
                .topics()
                .subscribe(worker.leases, TOPIC, CHANNEL, 0, worker)
                .setWindow(100);
        broker.run(0);
        return worker;
    }

    Worker get() {
        Worker worker = newWorker();
        broker.session().queues().get(worker.leases, NAME, false, worker);
        broker.run(0);
        return worker;
    }

    /** Passes a verdict, and lets the broker act on it. */
    void settle(Worker worker, int id, Verdict verdict) {
        worker.settle(id, verdict);
        broker.run(0);
        broker.engine().invariantsHold();
    }

    KeyReport report() {
        return broker.await(broker.session().backlogs().keys(Address.parse("queue:" + NAME)));
    }

    /** Changes a byte of a message in the log. Doing so again mends it. */
    void flip(int id) {
        for (String name : FileKind.SEGMENT.among(broker.disk.names())) {
            byte[] bytes = broker.disk.contents(name);
            int position = new String(bytes, StandardCharsets.ISO_8859_1).indexOf("{\"id\":" + id + ",");
            if (position >= 0) {
                bytes[position + 14] ^= 1;
                broker.disk.overwrite(name, bytes);
            }
        }
    }

    private Worker newWorker() {
        return new Worker(broker.session().consumers().open((tag, timeoutMillis) -> {}));
    }

    private static ByteBuffer bodyOf(int id, String key, String tenant, int padBytes) {
        return ByteBuffer.wrap(Text.encode("{\"id\":" + id + ",\"padding\":\"" + "x".repeat(padBytes) + "\",\"key\":\""
                + key + "\",\"tenant\":\"" + tenant + "\"}"));
    }
}
