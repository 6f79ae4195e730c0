package dev.braidmq.engine.state;

import dev.braidmq.engine.access.UserTable;
import dev.braidmq.engine.damage.DamageTable;
import dev.braidmq.engine.deadletter.DeadLetterTable;
import dev.braidmq.engine.dedup.DedupTable;
import dev.braidmq.engine.delay.DelayTable;
import dev.braidmq.engine.group.GroupTable;
import dev.braidmq.engine.keyed.ScratchTable;
import dev.braidmq.engine.keyspace.events.NotificationTable;
import dev.braidmq.engine.keyspace.state.KeyspaceTable;
import dev.braidmq.engine.link.LinkTable;
import dev.braidmq.engine.mailbox.MailboxTable;
import dev.braidmq.engine.message.Pins;
import dev.braidmq.engine.policy.PolicyTable;
import dev.braidmq.engine.prepared.PreparedTable;
import dev.braidmq.engine.queue.QueueTable;
import dev.braidmq.engine.routing.ExchangeTable;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.DurableState;
import dev.braidmq.engine.runtime.FormatLevel;
import dev.braidmq.engine.runtime.Invariants;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.runtime.Snapshot;
import dev.braidmq.engine.topic.TopicTable;
import dev.braidmq.engine.undeliverable.UndeliverableTable;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.VhostTable;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FormatRange;
import dev.braidmq.store.index.Index;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** All durable state: each feature's share, and the registry of the records that change it. */
@Durable
public final class BrokerState {
    /** The broker has started, so no session is left, nor anything that lives only as long as one. */
    public record EpochStarted(BrokerState state) implements Change {
        static final int TYPE = 1;

        static EpochStarted read(FieldReader in, BrokerState state) {
            return new EpochStarted(state);
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {}

        @Override
        public void apply() {
            for (DurableState share : state.shares) {
                share.startEpoch();
            }
        }
    }

    private final VhostTable vhosts = new VhostTable();
    private final DestinationTable destinations;
    private final UpgradeState upgrade;
    private final UserTable users;
    private final TopicTable topics;
    private final UndeliverableTable undeliverable;
    private final GroupTable groups;
    private final ExchangeTable exchanges;
    private final PolicyTable policies;
    private final LinkTable links;
    private final DelayTable delays;
    private final DedupTable dedup;
    private final KeyspaceTable keys;
    private final NotificationTable notifications;
    private final ScratchTable scratch;
    private final RecordTypes types;
    private final FormatLevel formatLevel;

    /** In the order of a checkpoint: each after those that it refers to. */
    private final List<DurableState> shares;

    /** Makes the empty state of this release. */
    public BrokerState(Index index) {
        this(index, FormatRange.CURRENT, List.of());
    }

    public BrokerState(Index index, FormatRange formats, List<? extends DurableState> extras) {
        types = new RecordTypes(formats);
        formatLevel = new FormatLevel(types, formats);
        destinations = new DestinationTable(vhosts, index);
        upgrade = new UpgradeState(destinations);
        users = new UserTable(vhosts);
        topics = new TopicTable(destinations);
        undeliverable = new UndeliverableTable(destinations);
        groups = new GroupTable(destinations);
        exchanges = new ExchangeTable(destinations);
        policies = new PolicyTable(destinations);
        links = new LinkTable(destinations);
        delays = new DelayTable(destinations);
        dedup = new DedupTable(destinations);
        keys = new KeyspaceTable(vhosts, index);
        notifications = new NotificationTable(vhosts);
        scratch = new ScratchTable(index);
        shares = new ArrayList<>(List.of(
                formatLevel,
                new Pins(index),
                destinations,
                upgrade,
                vhosts,
                users,
                new MailboxTable(destinations),
                new QueueTable(destinations),
                new DeadLetterTable(destinations),
                undeliverable,
                topics,
                new PreparedTable(destinations),
                groups,
                exchanges,
                policies,
                links,
                delays,
                dedup,
                notifications,
                new DamageTable(index),
                scratch,
                keys));
        shares.addAll(extras);
        types.add(EpochStarted.TYPE, in -> EpochStarted.read(in, this));
        shares.forEach(share -> share.register(types));
    }

    public VhostTable vhosts() {
        return vhosts;
    }

    public DestinationTable destinations() {
        return destinations;
    }

    public UpgradeState upgrade() {
        return upgrade;
    }

    public UserTable users() {
        return users;
    }

    public TopicTable topics() {
        return topics;
    }

    public UndeliverableTable undeliverable() {
        return undeliverable;
    }

    public GroupTable groups() {
        return groups;
    }

    public ExchangeTable exchanges() {
        return exchanges;
    }

    public PolicyTable policies() {
        return policies;
    }

    public LinkTable links() {
        return links;
    }

    public DelayTable delays() {
        return delays;
    }

    public DedupTable dedup() {
        return dedup;
    }

    public KeyspaceTable keys() {
        return keys;
    }

    public NotificationTable notifications() {
        return notifications;
    }

    public ScratchTable scratch() {
        return scratch;
    }

    public FormatLevel formatLevel() {
        return formatLevel;
    }

    public RecordTypes types() {
        return types;
    }
    /** Lists the changes that would rebuild it. */
    public List<Change> snapshot() {
        Snapshot changes = new Snapshot();
        shares.forEach(share -> share.snapshot(changes));
        changes.representatives().forEach(formatLevel::check);
        return changes;
    }

    public void checkInvariants() {
        shares.forEach(DurableState::checkInvariants);
        Map<MemoryLedger.Kind, Long> counted = new EnumMap<>(MemoryLedger.Kind.class);
        shares.forEach(share -> share.countMemory((kind, bytes) -> counted.merge(kind, bytes, Long::sum)));
        for (MemoryLedger.Kind kind : MemoryLedger.Kind.values()) {
            long bytes = counted.getOrDefault(kind, 0L);
            Invariants.require(
                    vhosts.ledger().bytesOf(kind) == bytes,
                    "the memory ledger has the price of all that exists",
                    () -> kind.label() + ", where it has " + vhosts.ledger().bytesOf(kind) + " bytes of " + bytes);
        }
    }
}
