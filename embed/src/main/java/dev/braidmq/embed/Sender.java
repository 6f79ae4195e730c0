package dev.braidmq.embed;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.stats.Traffic;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Gives the outbox's publishes to the engine, in order, and no faster than the disk takes them. Owned by the engine thread. */
final class Sender {
    /** A step is a message, or a part of a large one. */
    private static final int SLICE = 1024;

    private final Bridge bridge;
    private final Outbox outbox;
    private final int maxBodyBytes;
    private @Nullable Session session;
    private @Nullable PendingPublish current;
    private @Nullable Upload upload;
    private boolean awaitsProgress;

    Sender(Bridge bridge, Outbox outbox, int maxBodyBytes) {
        this.bridge = bridge;
        this.outbox = outbox;
        this.maxBodyBytes = maxBodyBytes;
    }

    void send() {
        int finished = 0;
        int steps = 0;
        for (; steps < SLICE; steps++) {
            current = current != null ? current : outbox.next();
            PendingPublish publish = current;
            if (publish == null || mustWait()) {
                break;
            }
            if (step(publish)) {
                finished++;
                current = null;
                closeUpload();
            }
        }
        if (finished > 0) {
            int count = finished;
            bridge.afterCommit(() -> outbox.finish(count));
        }
        if (steps == SLICE) {
            bridge.execute(this::send);
        }
    }

    private boolean mustWait() {
        // A close waits for the disk to catch up, but neither for a rate nor for space.
        boolean waits = outbox.isClosing()
                ? bridge.engine.admit(Admission.Work.PUBLISH).waits()
                : (session == null
                                ? bridge.engine.admit(Admission.Work.PUBLISH)
                                : session.admit(Admission.Work.PUBLISH))
                        != Admission.GO;
        if (waits && !awaitsProgress) {
            awaitsProgress = true;
            bridge.onProgress(() -> {
                awaitsProgress = false;
                send();
            });
        }
        return waits;
    }

    /** Returns whether the publish is done with, taken or refused. */
    private boolean step(PendingPublish publish) {
        byte[] body = publish.data.body;
        try {
            if (bridge.engine.admit(Admission.Work.PUBLISH).refuses()) {
                throw Refusal.precondition("the broker closed while its disk was full");
            }
            if (body.length > maxBodyBytes) {
                throw Refusal.precondition(
                        "the body has " + body.length + " bytes, and max-message-size is " + maxBodyBytes);
            }
            if (publish.address.kind() == Address.Kind.LIST) {
                push(session(), publish);
            } else if (body.length <= bridge.engine.maxWholeBodyBytes()) {
                publish(session(), publish, Message.of(Envelopes.of(session(), publish), ByteBuffer.wrap(body)));
            } else {
                return uploadPart(publish);
            }
        } catch (Refusal | KeyspaceException e) {
            publish.refusal = e.getMessage();
        }
        return true;
    }

    private boolean uploadPart(PendingPublish publish) {
        byte[] body = publish.data.body;
        Upload parts = upload != null ? upload : bridge.engine.upload(body.length);
        upload = parts;
        int count = Math.min(parts.missingBytes(), bridge.engine.maxWholeBodyBytes());
        parts.append(ByteBuffer.wrap(body, body.length - parts.missingBytes(), count));
        if (parts.missingBytes() > 0) {
            return false;
        }
        publish(session(), publish, parts.toMessage(Envelopes.of(session(), publish)));
        return true;
    }

    private static void publish(Session session, PendingPublish publish, Message message) {
        if (publish.address.kind() == Address.Kind.TOPIC) {
            try (TopicBatch batch = session.batches().begin(new Topics.Name(publish.address.name(), false))) {
                batch.add(message);
                batch.commit(0);
            }
            return;
        }
        if (publish.address.kind() == Address.Kind.QUEUE) {
            session.queues().open(publish.address.name());
        }
        Publisher.Outcome outcome = session.publisher().publish(message);
        if (outcome == Publisher.Outcome.UNROUTED) {
            throw Refusal.precondition("no binding takes the routing key '" + publish.routingKey + "'");
        } else if (outcome == Publisher.Outcome.REJECTED) {
            throw Refusal.precondition("a queue is full, and rejects publishes");
        } else if (outcome == Publisher.Outcome.DUPLICATE) {
            throw Refusal.precondition("a queue already has a message with this x-deduplication-header");
        }
    }

    private static void push(Session session, PendingPublish publish) {
        if (!publish.data.headers.isEmpty() || !publish.data.id.isEmpty()) {
            throw Refusal.precondition(
                    "a list's item cannot hold headers or an id; publish Message.of(message.body())");
        }
        try (Keys keys = session.keys()) {
            keys.run(false, () -> keys.lists().push(Bytes.of(publish.address.name()), Side.RIGHT, publish.data.body));
            session.traffic().count(Traffic.Event.PUBLISHED, 1);
        }
    }

    /** A session ends with its vhost, which may be made again. */
    private Session session() {
        if (session == null) {
            session = bridge.openSession(reason -> session = null);
        }
        return session;
    }

    private void closeUpload() {
        if (upload != null) {
            upload.close();
            upload = null;
        }
    }
}
