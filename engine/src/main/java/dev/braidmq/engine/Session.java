package dev.braidmq.engine;

import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.view.DropReason;
import dev.braidmq.engine.view.Peer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One client's stay in one vhost. Everything that a client does goes through it, and is checked against its rights. */
public final class Session {
    static final String SHUTDOWN = "broker forced connection closure with reason 'shutdown'";

    /** Hears that the engine is ending a session. */
    public interface Listener {
        /** The client must be told and sent away. The session closes when this returns. */
        void terminated(String reason);
    }

    final Core core;
    final Vhost vhost;
    final Set<Leases> leases = new LinkedHashSet<>();
    final TopicRights rights = new TopicRights(this);

    final SharedCredit credit;

    /** What this session's open transactions hold in memory. */
    long stagedBytes;

    final Principal principal;
    final long sinceMillis;

    @Nullable
    Peer peer;

    /** What its client has sent and received, once it has said who that is. */
    @Nullable
    Traffic traffic;

    private @Nullable Traffic protocolTraffic;
    private final Listener listener;
    private final Exchanges exchanges = new Exchanges(this);
    private final Queues queues = new Queues(this);
    private final Topics topics;
    private final Partitions partitions;
    private final Groups groups;
    private final Offsets offsets;
    private final PreparedMessages prepared;
    private final Publisher publisher = new Publisher(this);
    private final Set<Mailbox> owned = new LinkedHashSet<>();

    private @Nullable Mailbox overRate;

    /** Its turn at that mailbox. Those who published later wait longer, so they cannot keep it waiting. */
    private double waitsForMillis;

    private Session(Core core, Principal principal, Vhost vhost, Listener listener) {
        this.core = core;
        this.principal = principal;
        this.vhost = vhost;
        this.listener = listener;
        this.credit = new SharedCredit(core.agenda);
        this.topics = new Topics(this);
        this.partitions = new Partitions(this);
        this.groups = new Groups(this);
        this.offsets = new Offsets(this);
        this.prepared = new PreparedMessages(this);
        this.sinceMillis = core.environment.clock().millis();
    }

    static Session open(Core core, Principal principal, String vhostName, Listener listener) {
        Vhost vhost = core.state.vhosts.get(vhostName);
        if (vhost == null) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "vhost " + vhostName + " not found");
        }
        Session session = new Session(core, principal, vhost, listener);
        if (core.stopping || session.permission() == null) {
            throw new Refusal(Refusal.Kind.ACCESS_REFUSED, core.stopping ? SHUTDOWN : session.vhostRefusal());
        }
        core.sessions.add(session);
        return session;
    }

    static boolean hasTag(Core core, Principal principal, String tag) {
        User user = principal.isAnonymous() ? null : core.state.users.get(principal.name());
        return user != null && user.tags().contains(tag);
    }

    /** Says who the client is, which lists it among the {@link Connections}. Say it again when that changes. */
    public void identify(Peer client) {
        peer = client;
        traffic = traffic == null ? new Traffic() : traffic;
        countAs(client.protocol());
    }

    /** Counts its messages as a protocol's, without listing it as a connection. */
    public void countAs(String protocol) {
        protocolTraffic = vhost.protocolTraffic.computeIfAbsent(protocol, absent -> new Traffic());
    }

    /** Counts messages for the connection and its protocol. Publishers and leases do so themselves. */
    public void count(Traffic.Event event, long messages) {
        if (traffic != null) {
            traffic.count(event, messages, core.nowMillis);
        }
        if (protocolTraffic != null) {
            protocolTraffic.count(event, messages, core.nowMillis);
        }
    }

    /** Counts messages that were dropped because its client asked for that. */
    public void countDropped(DropReason reason, long messages) {
        vhost.drops.count(reason, messages);
    }

    public String vhostName() {
        return vhost.name;
    }

    public Exchanges exchanges() {
        return exchanges;
    }

    public Queues queues() {
        return queues;
    }

    public Topics topics() {
        return topics;
    }

    /** Opens a way to the vhost's Redis keys, which the caller closes. */
    public Keys keys() {
        return core.keys.open(this);
    }

    public Partitions partitions() {
        return partitions;
    }

    public Groups groups() {
        return groups;
    }

    public Offsets offsets() {
        return offsets;
    }

    public PreparedMessages prepared() {
        return prepared;
    }

    public Links links() {
        return new Links(this);
    }

    public Backlogs backlogs() {
        return new Backlogs(this);
    }

    /** Whether its next publish must wait, as its last took a queue or topic beyond its rate. Ask again at each progress. */
    public boolean isOverRate() {
        if (overRate != null && !overRate.isOverRate(core.environment.clock().millis(), waitsForMillis)) {
            overRate = null;
        }
        return overRate != null;
    }

    public Publisher publisher() {
        return publisher;
    }

    /** Opens a set of consumers that number their deliveries together. The callback says why one has timed out. */
    public Leases openLeases(Leases.Listener onTimeout) {
        return openLeases(leases.size() + 1, onTimeout);
    }

    /** Opens such a set under the number that its client knows it by. */
    public Leases openLeases(int number, Leases.Listener onTimeout) {
        Leases opened = new Leases(this, number, onTimeout);
        leases.add(opened);
        return opened;
    }

    /** Begins a transaction over publishes, and over the given leases. */
    public Transaction openTransaction(Leases over) {
        return new Transaction(this, over);
    }

    /** Opens an address that messages can be sent to without being stored. */
    public ReplyAddress openReplyAddress(String prefix, Consumer consumer) {
        return new ReplyAddress(vhost, Engine.randomName(core, prefix), consumer);
    }

    /** Refuses a message that claims to be from another user, unless this one may impersonate. */
    public void requireSender(String claimedName) {
        if (!claimedName.equals(principal.name()) && !hasTag(core, principal, User.IMPERSONATOR)) {
            throw Refusal.precondition("user_id property set to '" + claimedName + "' but authenticated user was '"
                    + principal.name() + "'");
        }
    }

    /** Returns what its consumers hold, and deletes its exclusive queues. */
    public void close() {
        if (core.sessions.remove(this)) {
            List.copyOf(leases).forEach(Leases::close);
            offsets.close();
            groups.close();
            prepared.close();
            for (Mailbox mailbox : List.copyOf(owned)) {
                if (!mailbox.deleted && !core.stopping) {
                    core.delete(mailbox);
                }
            }
        }
    }

    /** Counts a message that it has just published against a mailbox's rate. */
    void publishedTo(Mailbox mailbox) {
        mailbox.takeTurn(core.nowMillis);
        if (mailbox.isOverRate(core.nowMillis) && (overRate == null || mailbox.nextTurnMillis > waitsForMillis)) {
            overRate = mailbox;
            waitsForMillis = mailbox.nextTurnMillis;
        }
    }

    void require(Right right, Address address) {
        switch (address.kind()) {
            case EXCHANGE -> requireOnExchange(right, address.name());
            case QUEUE -> requireOnQueue(right, address.name());
            case TOPIC, CHANNEL, GROUP -> rights.require(right, address.name());
            case UNDELIVERABLE -> {
                // Each of its messages is checked against its own source.
            }
            case LIST -> {
                if (!may(right, address.name())) {
                    throw refused(right, "list '" + address.name() + "' in vhost '" + vhost.name + "'");
                }
            }
        }
    }

    void own(Mailbox mailbox) {
        mailbox.owner = this;
        owned.add(mailbox);
    }

    void disown(Mailbox mailbox) {
        owned.remove(mailbox);
    }

    void terminate(String reason) {
        if (core.sessions.contains(this)) {
            listener.terminated(reason);
            close();
        }
    }

    /** Ends the session, or some of its consumers, if what allowed them has been taken away. */
    void reviewAccess() {
        if (!vhost.equals(core.state.vhosts.get(vhost.name))) {
            terminate("vhost '" + vhost.name + "' is deleted");
        } else if (!principal.isAnonymous() && !core.state.users.containsKey(principal.name())) {
            terminate("user '" + principal.name() + "' is deleted");
        } else if (permission() == null) {
            terminate(vhostRefusal());
        } else {
            List.copyOf(leases).forEach(Leases::reviewAccess);
        }
    }

    void requireOnQueue(Right right, String name) {
        if (!may(right, name)) {
            throw refused(right, vhost.describeQueue(name));
        }
    }

    void requireOnTopic(Right right, String name) {
        if (!may(right, name)) {
            throw refused(right, vhost.describeTopic(name));
        }
    }

    void requireOnExchange(Right right, String name) {
        String checked = name.isEmpty() ? "amq.default" : name;
        if (!may(right, checked)) {
            throw refused(right, vhost.describeExchange(checked));
        }
    }

    boolean may(Right right, String name) {
        Permission permission = permission();
        return permission != null && permission.grants(right, name);
    }

    boolean mayOnAll(Right right) {
        Permission permission = permission();
        return permission != null && permission.grantsAll(right);
    }

    private @Nullable Permission permission() {
        if (principal.isAnonymous()) {
            return vhost.name.equals(Vhost.DEFAULT) || principal.equals(Principal.BROKER) ? Permission.ALL : null;
        }
        return vhost.permissions.get(principal.name());
    }

    Refusal refused(Right right, String subject) {
        return new Refusal(
                Refusal.Kind.ACCESS_REFUSED,
                right.name().toLowerCase(Locale.ROOT) + " access to " + subject + " refused for user '"
                        + principal.name() + "'");
    }

    private String vhostRefusal() {
        return "access to vhost '" + vhost.name + "' refused for user '" + principal.name() + "'";
    }
}
