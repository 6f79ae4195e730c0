package dev.braidmq.engine;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.NewerRecordException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Every type of record, with its number in the log. A number keeps its meaning for good. */
@SuppressWarnings("ImmutableEnumChecker")
enum ChangeType {
    EPOCH_STARTED(1, BrokerChanges.EpochStarted::read),
    IDS_USED(2, BrokerChanges.IdsUsed::read),
    PINNED(3, BrokerChanges.Pinned::read),
    UNPINNED(4, BrokerChanges.Unpinned::read),

    VHOST_ADDED(10, AccessChanges.VhostAdded::read),
    VHOST_DELETED(11, AccessChanges.VhostDeleted::read),
    USER_SET(12, AccessChanges.UserSet::read),
    USER_DELETED(13, AccessChanges.UserDeleted::read),
    GRANTED(14, AccessChanges.Granted::read),
    REVOKED(15, AccessChanges.Revoked::read),

    EXCHANGE_DECLARED(20, TopologyChanges.ExchangeDeclared::read),
    MAILBOX_DECLARED(21, TopologyChanges.MailboxDeclared::read),
    DELETED(22, TopologyChanges.Deleted::read),
    BOUND(23, TopologyChanges.Bound::read),
    UNBOUND(24, TopologyChanges.Unbound::read),
    POLICY_SET(25, TopologyChanges.PolicySet::read),
    POLICY_DELETED(26, TopologyChanges.PolicyDeleted::read),
    JAVA_GRANTED(120, AccessChanges.Granted::readJava),
    JAVA_POLICY_SET(121, TopologyChanges.PolicySet::readJava),
    VHOST_SET(122, AccessChanges.VhostSet::read),
    STREAM_ROLE_SET(123, TopicChanges.RoleSet::read),

    APPENDED(30, MessageChanges.Appended::read),
    TRIMMED(31, MessageChanges.Trimmed::read),

    ADVANCED(40, CursorChanges.Advanced::read),
    RETURNED(41, CursorChanges.Returned::read),
    REJECTED(42, CursorChanges.Rejected::read),
    BURIED(43, CursorChanges.Buried::read),
    CURSOR_RESTORED(44, CursorChanges.Restored::read),
    REWOUND(45, CursorChanges.Rewound::read),
    FORGOTTEN(46, CursorChanges.Forgotten::read),

    BUCKET_ADDED(50, TimerChanges.BucketAdded::read),
    TIMER_SET(51, TimerChanges.TimerSet::read),
    TIMER_TAKEN(52, TimerChanges.TimerTaken::read),
    DELAYS_COUNTED(53, TimerChanges.DelaysCounted::read),

    TOPIC_MADE(60, TopicChanges.TopicMade::read),
    CHANNEL_MADE(61, TopicChanges.ChannelMade::read),
    PAUSED(62, TopicChanges.Paused::read),
    TOPIC_EMPTIED(63, TopicChanges.TopicEmptied::read),
    TIMERS_DISOWNED(64, TopicChanges.TimersDisowned::read),
    HANDED(65, TopicChanges.Handed::read),
    SHAPED(66, PartitionChanges.Shaped::read),
    NUMBERED(67, PartitionChanges.Numbered::read),
    SERIALS_USED(68, PartitionChanges.SerialsUsed::read),
    KEYED(69, PartitionChanges.Keyed::read),
    KEYS_TRIMMED(70, PartitionChanges.KeysTrimmed::read),
    PREPARED(71, PartitionChanges.Prepared::read),
    RESOLVED(72, PartitionChanges.Resolved::read),
    GROUP_SET(73, GroupChanges.GroupSet::read),
    GROUP_DELETED(74, GroupChanges.GroupDeleted::read),
    COMMITTED(75, GroupChanges.Committed::read),
    GROUP_SEEN(76, GroupChanges.Seen::read),
    SECRET_SET(77, AccessChanges.SecretSet::read),

    KEY_CHANGED(80, KeyspaceHost.KeyChanged::read),

    LINK_ADDED(90, LinkChanges.LinkAdded::read),
    LINK_REMOVED(91, LinkChanges.LinkRemoved::read),

    SPREAD_STAGED(100, SpreadChanges.Staged::read),
    SPREAD_ABANDONED(101, SpreadChanges.Abandoned::read),
    SPREAD_FINISHED(102, SpreadChanges.Finished::read),
    SPREAD_RESERVED(103, SpreadChanges.Reserved::read),
    BARRIER_SET(104, SpreadChanges.BarrierSet::read),

    UPGRADE_PENDING(110, UpgradeChanges.Pending::read),
    UPGRADE_FINISHED(111, UpgradeChanges.Finished::read),

    STREAM_DECLARED(130, TopicChanges.StreamDeclared::read),
    POSITION_RESTORED(131, GroupChanges.PositionRestored::read),
    POSITION_DELETED(132, GroupChanges.PositionDeleted::read),
    UNORDERED_TIMES(133, UpgradeChanges.UnorderedTimes::read),
    FENCE_SET(134, FenceChanges.FenceSet::read),
    TOPIC_ATTRIBUTES_SET(135, AttributeChanges.TopicAttributesSet::read),
    GROUP_ATTRIBUTES_SET(136, AttributeChanges.GroupAttributesSet::read),

    DEAD_LETTER_HELD(150, DeadLetterChanges.Held::read),
    DEAD_LETTER_SENT(151, DeadLetterChanges.Sent::read),
    DELETED_OWING(152, DeadLetterChanges.DeletedOwing::read),
    UNDELIVERABLE_OPENED(153, UndeliverableStore.Opened::read),
    DELAYS_ORPHANED(154, OrphanedDelays.Restored::read);

    private static final Map<Integer, ChangeType> BY_NUMBER =
            Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(type -> type.number, type -> type));

    final int number;
    private final BiFunction<FieldReader, State, Change> reader;

    ChangeType(int number, BiFunction<FieldReader, State, Change> reader) {
        this.number = number;
        this.reader = reader;
    }

    static ChangeType of(int number) {
        ChangeType type = BY_NUMBER.get(number);
        if (type == null) {
            throw new NewerRecordException("a record of type " + number);
        }
        return type;
    }

    Change read(FieldReader in, State state) {
        return reader.apply(in, state);
    }
}
