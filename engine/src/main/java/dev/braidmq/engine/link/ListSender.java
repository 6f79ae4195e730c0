package dev.braidmq.engine.link;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.NotLoaded;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.ListItems;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.link.job.JobQueue;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.message.BodyReader;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.routing.MovesInReserve;
import dev.braidmq.engine.value.Address;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The part of a {@link LinkSender} that adds to a list, as an item or a job. It works within a command on the keys. */
final class ListSender {
    private final LinkSender.Services services;
    private final Keys keys;
    private final Address destination;
    private final Bytes list;
    private final Side newEnd;
    private final @Nullable String misfit;
    private final @Nullable JobQueue jobs;
    private final BodyReader bodies;

    /** That of the job which has been prepared. */
    private @Nullable ByteBuffer body;

    ListSender(LinkSender.Services services, LinkSpec spec, Keys keys, Runnable onLoaded) {
        this.services = services;
        this.keys = keys;
        this.destination = spec.destination();
        this.list = Bytes.of(destination.name());
        this.newEnd = spec.oldEnd() == Side.LEFT ? Side.RIGHT : Side.LEFT;
        this.misfit = spec.problemWithBodies();
        ListFormat format = spec.format();
        this.jobs = format == null ? null : JobQueue.of(format, destination.name(), keys, services.random());
        this.bodies = services.blobs().bodyReader(onLoaded);
    }

    /** Returns what is in a message's way, or null. It may throw {@link NotLoaded}, or refuse as the keys do. */
    @Nullable
    String obstacleTo(Message message) {
        body = null;
        int maxBytes = jobs == null ? Keys.MAX_VALUE_BYTES : JobQueue.MAX_BODY_BYTES;
        if (misfit != null) {
            return misfit;
        } else if (message.bodyBytes() > maxBytes) {
            return "a message is larger than the " + maxBytes + " bytes that "
                    + (jobs == null ? "an item of a list" : "the data of a job") + " may have";
        }
        keys.select(destination.database());
        KeyType type = keys.type(list);
        if (type != null && type != KeyType.LIST) {
            return destination + " is a " + type.label();
        }
        if (!hasDiskFor(message, jobs == null ? keys.lists().size(list) : jobs.prepare())) {
            return MovesInReserve.obstacleAt(destination.toString());
        }
        return keys.whyCannotGrow(list);
    }

    /** Reads the body that a job needs. It returns false if that is on its way from the disk, and then calls back. */
    boolean load(Message message) throws IOException {
        // A message that stands for its size alone is prepared again before it is sent.
        if (jobs == null || (message.body() == null && !message.isLogged())) {
            return true;
        }
        body = bodies.whole(message);
        return body != null;
    }

    void add(Message message) {
        if (jobs == null) {
            keys.lists().push(list, newEnd, ListItems.itemOf(message, services.blobs()));
            keys.events().emit(KeyEvent.pushAt(newEnd), list);
        } else {
            jobs.add(Objects.requireNonNull(body));
            body = null;
        }
    }

    /** A job is a copy of its body, so on a low disk jobs are made only as fast as workers take them. */
    private boolean hasDiskFor(Message message, long waiting) {
        boolean isBackedUp = waiting >= MovesInReserve.MAX_WAITING;
        if (jobs != null && keys.disk().isLow()) {
            return !isBackedUp && keys.disk().hasRoomToWork(JobQueue.mostBytesFor(message.bodyBytes()));
        }
        return !keys.disk().beganOvergrown()
                && !(isBackedUp && services.enqueuer().reserve().applies());
    }
}
