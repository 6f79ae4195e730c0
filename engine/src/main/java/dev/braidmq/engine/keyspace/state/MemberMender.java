package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Payload;
import dev.braidmq.engine.keyspace.data.Scored;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyPages;
import dev.braidmq.engine.keyspace.pages.PagedScores;
import dev.braidmq.engine.keyspace.pages.Prefix;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.paged.Survey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Works out what damaged pages held of a large hash, set or sorted set. A member has an entry by name, one by serial and perhaps
 * one by score, and most of each can be told from the others. The value of a hash's field cannot.
 */
final class MemberMender<V> {
    private final Members<V> kind;
    private final KeyPages pages;
    private final Survey survey;
    private final Prefix byName;
    private final Prefix bySerial;
    private final PagedScores scores;

    // The sums over the entries that can be read.
    private long namedCount;
    private long nameBytes;
    private long valueBytes;
    private long loggedBytes;

    /** The entries by name of the members that may have another in a damaged page. */
    private final Map<Bytes, Bytes> named = new TreeMap<>();

    // What is known of the members whose entries by name are in one.
    private final Map<Bytes, Long> serials = new TreeMap<>();
    private final Map<Bytes, Scored> scored = new TreeMap<>();

    /** A serial of 0 is lost. */
    private final List<ScanTable.Slot<V>> slots = new ArrayList<>();

    /** @param kind an empty value of the same type */
    MemberMender(Members<V> kind, Extent extent, Survey survey) {
        this.kind = kind;
        this.pages = kind.pages;
        this.survey = survey;
        this.byName = extent.byName();
        this.bySerial = extent.bySerial();
        this.scores = new PagedScores(pages, extent);
        survey.read(byName.from(), byName.to(), this::visitByName);
        survey.read(bySerial.from(), bySerial.to(), this::visitBySerial);
        survey.read(extent.byScore().from(), extent.byScore().to(), this::visitByScore);
    }

    /** Returns the members whose values are lost, or null if not even all their names are known. */
    @Nullable
    Map<Bytes, Long> plan(int size) {
        for (Map.Entry<Bytes, Bytes> entry : named.entrySet()) {
            if (!planNamed(entry.getKey().array(), entry.getValue().array())) {
                return null;
            }
        }
        Set<Bytes> others = new TreeSet<>(serials.keySet());
        others.addAll(scored.keySet());
        Map<Bytes, Long> lost = new TreeMap<>();
        for (Bytes name : others) {
            if (kind.type() != KeyType.SET && !scored.containsKey(name)) {
                lost.put(name, 1L);
            }
            V value = valueOf(name);
            slots.add(new ScanTable.Slot<>(name, value, serials.getOrDefault(name, 0L)));
            valueBytes += kind.costOf(value);
            nameBytes += serials.containsKey(name) ? 0 : name.length();
        }
        return namedCount + others.size() == size ? lost : null;
    }

    @Applies
    @SuppressWarnings("unchecked") // It is the value whose type this was made for.
    void mend(KeyValue value) {
        ((Members<V>) value).restore(slots, nameBytes + valueBytes, loggedBytes);
    }

    private void visitByName(byte[] key, byte[] entry, int sign) {
        FieldReader in = KeyPages.reader(entry);
        long serial = in.number();
        Bytes name = byName.nameIn(key);
        V value = kind.read(Objects.requireNonNullElse(name, Bytes.EMPTY), in);
        namedCount += sign;
        valueBytes += sign * kind.costOf(value);
        loggedBytes += sign * kind.loggedBytesOf(value);
        if (survey.isDamaged(bySerial.key(serial))
                || (value instanceof Scored score && scores.mayBeDamaged(score, name != null, survey))) {
            DatabaseMender.keep(named, Bytes.of(key), Bytes.of(entry), sign);
        }
    }

    private void visitBySerial(byte[] key, byte[] name, int sign) {
        nameBytes += (long) sign * name.length;
        if (survey.isDamaged(byName.key(Bytes.of(name)))) {
            DatabaseMender.keep(serials, Bytes.of(name), bySerial.numberIn(key), sign);
        }
    }

    private void visitByScore(byte[] key, byte[] entry, int sign) {
        Scored score = scores.scoredOf(key, entry);
        if (survey.isDamaged(byName.key(score.member()))) {
            DatabaseMender.keep(scored, score.member(), score, sign);
        }
    }

    /** Returns false if the member's name is lost, which happens only to one that is filed by its digest. */
    private boolean planNamed(byte[] key, byte[] entry) {
        FieldReader in = KeyPages.reader(entry);
        long serial = in.number();
        boolean lacksSerial = survey.isDamaged(bySerial.key(serial));
        Bytes name = lacksSerial
                ? byName.nameIn(key)
                : Bytes.of(Objects.requireNonNull(pages.map().get(bySerial.key(serial))));
        if (name == null && valueIn(entry, Bytes.EMPTY) instanceof Scored score) {
            name = scores.findReadable(score.score(), member -> Arrays.equals(byName.key(member), key));
        }
        if (name != null) {
            slots.add(new ScanTable.Slot<>(name, valueIn(entry, name), serial));
            nameBytes += lacksSerial ? name.length() : 0;
        }
        return name != null;
    }

    private V valueIn(byte[] entry, Bytes name) {
        FieldReader in = KeyPages.reader(entry);
        in.number();
        return kind.read(name, in);
    }

    /** Returns what is known of a member's value without its entry by name, or else something to stand in for it. */
    @SuppressWarnings("unchecked") // Each type has values of one class.
    private V valueOf(Bytes name) {
        return (V)
                switch (kind.type()) {
                    case SET -> true;
                    case ZSET -> scored.getOrDefault(name, new Scored(name, 0));
                    default -> Payload.EMPTY;
                };
    }
}
