package dev.braidmq.engine.session;

import dev.braidmq.engine.access.Rights;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.audit.Origin;
import dev.braidmq.engine.backlog.Backlogs;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Consumers;
import dev.braidmq.engine.delivery.ReplyAddress;
import dev.braidmq.engine.group.Groups;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.link.Links;
import dev.braidmq.engine.partition.Partitions;
import dev.braidmq.engine.pop.Pops;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.Firehose;
import dev.braidmq.engine.publish.Publisher;
import dev.braidmq.engine.publish.TopicBatches;
import dev.braidmq.engine.queue.Queues;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.runtime.MemoryAccount;
import dev.braidmq.engine.stats.SessionTraffic;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A client's authenticated session in one vhost. It hands out each feature's commands, and ends them all when it
 * closes.
 */
public final class Session {

    /** Hears that the engine is ending a session. */
    public interface Listener {
        /** The client must be told and sent away. The session closes when this returns. */
        void terminated(String reason);
    }

    private final Sessions sessions;
    final SessionParts parts;
    private final Listener listener;
    final long sinceMillis;

    @Nullable
    Peer peer;

    /** Takes it out of the count of connections. */
    Runnable uncount = () -> {};

    @Nullable
    TokenExpiry expiry;

    Session(Sessions sessions, SessionParts parts, Listener listener, long sinceMillis) {
        this.sessions = sessions;
        this.parts = parts;
        this.listener = listener;
        this.sinceMillis = sinceMillis;
    }

    /** Says who the client is, which lists it among the {@link Connections}. Say it again when that changes. */
    public void identify(Peer client) {
        if (peer == null) {
            parts.traffic().countOpened();
        }
        peer = client;
        cameFrom(new Origin(client.protocol(), client.remote()));
    }

    /** Says where its commands come from, for the counters and the audit trail. That is enough for a single request. */
    public void cameFrom(Origin origin) {
        parts.rights().setOrigin(origin);
        parts.traffic().countAs(origin.protocol());
    }

    /** Replaces the token that it was opened with, or refuses. Consumers that the new one does not allow are cancelled. */
    public void renew(Token next) {
        rights().renew(next);
        Objects.requireNonNull(expiry).follow(next);
        consumers().cancelDisallowed();
    }

    public String vhostName() {
        return parts.rights().vhost().name();
    }

    /** Returns the name that it is listed under, or nothing if it has not been identified. */
    public String connectionName() {
        return peer == null ? "" : peer.name();
    }

    /** Returns one of its channels as a trace names it. */
    public Firehose.Client tracedAs(int channel) {
        return new Firehose.Client(rights(), publisher(), connectionName(), channel);
    }

    /** Names its user and vhost, as text that is safe in a log. */
    public String describeUser() {
        return Text.printable("'" + rights().principal().name() + "' in vhost '" + vhostName() + "'");
    }

    public Rights rights() {
        return parts.rights();
    }

    /** Returns the account for what its protocol keeps of it, beyond channels and consumers. */
    public MemoryAccount memory() {
        return parts.memory();
    }

    public SessionTraffic traffic() {
        return parts.traffic();
    }
    /** Says whether the client's next piece of work may go on. */
    public Admission admit(Admission.Work work) {
        return parts.admission().admit(work);
    }

    public Publisher publisher() {
        return parts.publisher();
    }

    public TopicBatches batches() {
        return parts.batches();
    }

    public Consumers consumers() {
        return parts.consumers();
    }

    public Exchanges exchanges() {
        return parts.exchanges();
    }

    public Queues queues() {
        return parts.queues();
    }

    public Topics topics() {
        return parts.topics();
    }

    public Partitions partitions() {
        return parts.partitions();
    }

    public Groups groups() {
        return parts.groups();
    }

    public Offsets offsets() {
        return parts.offsets();
    }

    public GroupRetries retries() {
        return parts.retries();
    }

    public Pops pops() {
        return parts.pops();
    }

    public PreparedMessages prepared() {
        return parts.prepared();
    }

    public Links links() {
        return parts.links();
    }

    public Backlogs backlogs() {
        return parts.backlogs();
    }
    /** Opens a way to the vhost's keys, which the caller closes. */
    public Keys keys() {
        return parts.keys().get();
    }
    /** Opens an address that messages can be sent to without being stored. */
    public ReplyAddress openReplyAddress(String prefix, Consumer consumer) {
        return parts.replyAddresses().open(parts.rights().vhost(), parts.memory(), prefix, consumer);
    }
    /** Returns what its consumers hold, and deletes its exclusive queues. */
    public void close() {
        if (sessions.remove(this)) {
            if (peer != null) {
                parts.traffic().countClosed();
            }
            parts.close();
        }
    }

    void terminate(String reason) {
        if (sessions.isOpen(this)) {
            listener.terminated(reason);
            close();
        }
    }
}
