package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.routing.KeyHash;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A session's commands on prepared messages, which {@link TopicBatch#prepare} makes: logged, but in no partition until
 * their sender commits them. Each belongs to an owner, a name that senders share, and while it stays unresolved the
 * owner's senders are asked about it. All of it takes the right to write to the topic.
 *
 * <p>They are a sequence of their topic. An entry's deadline is when to ask first, and its tag is 48 bits of the owner's
 * hash followed by the partition.
 */
public final class PreparedMessages {
    /** A sender that can say what became of its owner's transactions. */
    public interface Checker {
        /** Whether it can be asked now. */
        boolean hasRoom();

        /** Asks about a message, for about the given time. The answer comes through {@link #resolve}. */
        void check(TopicMessage message, int attempt);
    }

    record Registration(Session session, Checker checker, long sinceMillis) {}

    private final Session session;
    private final Core core;

    /** By the owner's hash. */
    private final Map<Long, Registration> registered = new HashMap<>();

    PreparedMessages(Session session) {
        this.session = session;
        this.core = session.core;
    }

    static long tagOf(String owner, int partition) {
        return hashOf(owner) << Character.SIZE | partition;
    }

    static long ownerOf(Entry entry) {
        return entry.tag() >>> Character.SIZE;
    }

    static int partitionOf(Entry entry) {
        return (char) entry.tag();
    }

    /** Offers to answer for an owner, unless the session already does. It is soon asked about all that is overdue. */
    public void register(String owner, Checker checker) {
        registered.computeIfAbsent(hashOf(owner), hash -> {
            core.readClock();
            Registration registration = new Registration(session, checker, core.nowMillis);
            session.vhost
                    .checkers
                    .computeIfAbsent(hash, absent -> new ArrayList<>())
                    .add(registration);
            return registration;
        });
    }

    public void unregister(String owner) {
        unregister(hashOf(owner));
    }

    /** Commits a prepared message or rolls it back. The result is false if that had been decided before. */
    public CompletableFuture<Boolean> resolve(long locator, String owner, boolean commit) {
        Locators.Lane lane = core.state.locators.find(locator);
        if (lane == null || lane.lane() != Topic.PREPARED_LANE || lane.topic().vhost != session.vhost) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "no message was prepared at " + locator);
        }
        Topic topic = lane.topic();
        return Errand.start(session, errand -> {
            SequenceReader reader = core.store.reader(lane.sequence(), errand::wake);
            return () -> {
                session.rights.require(Right.WRITE, topic.name);
                long offset = lane.keptOffset(locator);
                return (topic.deleted || offset < 0) ? Boolean.FALSE : resolve(topic, offset, reader, owner, commit);
            };
        });
    }

    void close() {
        List.copyOf(registered.keySet()).forEach(this::unregister);
    }

    private @Nullable Boolean resolve(Topic topic, long offset, SequenceReader reader, String owner, boolean commit)
            throws IOException {
        Entry entry = reader.entry(offset);
        if (entry == null) {
            return null;
        }
        if (ownerOf(entry) != hashOf(owner)) {
            throw Refusal.precondition("that message was not prepared by '" + owner + "'");
        }
        if (commit) {
            SequenceReader.Item item = reader.item(offset, entry);
            if (item == null) {
                return null;
            }
            topic.feed(core)
                    .append(
                            partitionOf(entry),
                            entry,
                            core.blobs.read(entry, item).envelope());
        } else {
            session.countDropped(DropReason.ROLLED_BACK, 1);
        }
        core.record(new PartitionChanges.Resolved(topic, offset, entry.bodyBytes()));
        return true;
    }

    private void unregister(long hash) {
        Registration registration = registered.remove(hash);
        session.vhost.checkers.computeIfPresent(hash, (present, all) -> {
            all.remove(registration);
            return all.isEmpty() ? null : all;
        });
    }

    private static long hashOf(String owner) {
        return KeyHash.of(owner) >>> Character.SIZE;
    }
}
