package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Item;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.NewerRecordException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Every type of edit, with its number in the log. A number keeps its meaning for good. */
@SuppressWarnings("ImmutableEnumChecker")
enum EditType {
    MADE(1, KeyEdits.Made::read),
    REMOVED(2, in -> new KeyEdits.Removed()),
    EXPIRES(3, in -> new KeyEdits.Expires(in.number())),
    MOVED(4, in -> new KeyEdits.Moved(in.integer(), Bytes.read(in))),
    FLUSHED(5, in -> new KeyEdits.Flushed()),
    STRING_SET(6, in -> new KeyEdits.StringSet(Payload.read(in))),
    COUNTED(7, CheckpointEdits.Counted::read),
    UNFILED(8, CheckpointEdits.Unfiled::read),
    ONLY_KEPT(9, LossEdits.OnlyKept::read),

    FIELDS_SET(10, MemberEdits.FieldsSet::read),
    MEMBERS_ADDED(11, MemberEdits.MembersAdded::read),
    SCORES_SET(12, MemberEdits.ScoresSet::read),
    MEMBER_REMOVED(13, in -> new MemberEdits.MemberRemoved(Bytes.read(in))),

    INSERTED(20, in -> new ChunkedListEdits.Inserted(in.number(), in.list(Item::read))),
    CUT(21, in -> new ChunkedListEdits.Cut(in.number(), in.number())),
    PLACED(22, in -> ChunkedListEdits.Placed.read(in, false)),
    PLACED_WITH_LINKS(23, in -> ChunkedListEdits.Placed.read(in, true)),

    METADATA_SET(30, StreamEdits.MetadataSet::read),
    GROUP_SET(31, in -> new StreamEdits.GroupSet(Bytes.read(in), StreamId.read(in), in.number())),
    GROUP_REMOVED(32, in -> new StreamEdits.GroupRemoved(Bytes.read(in))),
    CONSUMER_SEEN(33, in -> new StreamEdits.ConsumerSeen(Bytes.read(in), Bytes.read(in), in.number())),
    CONSUMER_REMOVED(34, in -> new StreamEdits.ConsumerRemoved(Bytes.read(in), Bytes.read(in))),
    PENDING_SET(35, StreamEdits.PendingSet::read),
    PENDING_REMOVED(36, in -> new StreamEdits.PendingRemoved(Bytes.read(in), StreamId.read(in)));

    private static final Map<Integer, EditType> BY_NUMBER =
            Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(type -> type.number, type -> type));

    final int number;

    private final Function<FieldReader, Edit> reader;

    EditType(int number, Function<FieldReader, Edit> reader) {
        this.number = number;
        this.reader = reader;
    }

    static Edit read(FieldReader in) {
        int number = in.integer();
        EditType type = BY_NUMBER.get(number);
        if (type == null) {
            throw new NewerRecordException("a key's edit of type " + number);
        }
        return type.reader.apply(in);
    }
}
