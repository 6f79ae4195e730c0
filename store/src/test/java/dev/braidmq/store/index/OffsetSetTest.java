package dev.braidmq.store.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class OffsetSetTest {
    private static final int LIMIT = 400;
    private static final int WIDE = 12_000;

    record Stroke(int from, int to, boolean in) {}

    @Property(seed = "1", tries = 300)
    void agreesWithABitSet(@ForAll("strokes") List<Stroke> strokes) {
        OffsetSet set = new OffsetSet();
        BitSet bits = new BitSet();
        for (Stroke stroke : strokes) {
            paint(set, stroke);
            bits.set(stroke.from, stroke.to, stroke.in);
            assertThat(set.size()).isEqualTo(bits.cardinality());
            assertThat(set.containsAll(stroke.from, stroke.to + 3L))
                    .isEqualTo(bits.nextClearBit(stroke.from) >= stroke.to + 3);
        }

        assertThat(bitsOf(set)).isEqualTo(bits);
        assertThat(set.isEmpty()).isEqualTo(bits.isEmpty());
        assertThat(IntStream.range(0, LIMIT))
                .allMatch(offset -> set.contains(offset) == bits.get(offset)
                        && set.nextAbsent(offset) == bits.nextClearBit(offset));
        BitSet absent = bits.get(0, LIMIT / 2);
        absent.flip(0, LIMIT / 2);
        assertThat(bitsOf(set.absentBelow(LIMIT / 2))).isEqualTo(absent);
    }

    @Property(seed = "1", tries = 300)
    void copiesAndEncodingsKeepWhatTheSetHeld(@ForAll("strokes") List<Stroke> strokes) {
        OffsetSet set = new OffsetSet();
        strokes.forEach(stroke -> paint(set, stroke));
        BitSet before = bitsOf(set);
        OffsetSet copy = set.copy();
        FieldWriter encoded = new FieldWriter();
        set.writeTo(encoded);

        set.add(0, LIMIT);

        assertThat(bitsOf(copy)).isEqualTo(before);
        assertThat(bitsOf(OffsetSet.read(new FieldReader(encoded.written())))).isEqualTo(before);
    }

    @Property(seed = "1", tries = 300)
    void combinesWholeSetsAsBitSetsDo(
            @ForAll("strokes") List<Stroke> mine, @ForAll("strokes") List<Stroke> theirs, @ForAll boolean in) {
        OffsetSet set = new OffsetSet();
        OffsetSet other = new OffsetSet();
        mine.forEach(stroke -> paint(set, stroke));
        theirs.forEach(stroke -> paint(other, stroke));
        BitSet bits = bitsOf(set);

        if (in) {
            set.addAll(other);
            bits.or(bitsOf(other));
        } else {
            set.removeAll(other);
            bits.andNot(bitsOf(other));
        }

        assertThat(bitsOf(set)).isEqualTo(bits);
        assertThat(set.size()).isEqualTo(bits.cardinality());
        assertThat(IntStream.range(0, LIMIT))
                .allMatch(from ->
                        set.nextPresent(from) == (bits.nextSetBit(from) < 0 ? Long.MAX_VALUE : bits.nextSetBit(from)));
    }

    @Property(seed = "1", tries = 100)
    void agreesWithABitSetThroughManyHoles(@ForAll long seed) {
        Random random = new Random(seed);
        OffsetSet set = new OffsetSet();
        BitSet bits = new BitSet();
        for (int round = 0; round < 12; round++) {
            OffsetSet copy = set.copy();
            BitSet copied = (BitSet) bits.clone();
            OffsetSet other = new OffsetSet();
            BitSet otherBits = new BitSet();
            scribble(random, set, bits);
            scribble(random, other, otherBits);
            scribble(random, other, otherBits);
            if (random.nextBoolean()) {
                set.addAll(other);
                bits.or(otherBits);
            } else {
                set.removeAll(other);
                bits.andNot(otherBits);
            }
            if (random.nextInt(8) == 0) {
                int end = random.nextInt(WIDE);
                set.removeAll(OffsetSet.of(end, Long.MAX_VALUE));
                bits.clear(end, 2 * WIDE);
            }
            FieldWriter encoded = new FieldWriter();
            set.writeTo(encoded);
            OffsetSet read = OffsetSet.read(new FieldReader(encoded.written()));

            assertThat(bitsOf(set)).isEqualTo(bits);
            assertThat(bitsOf(read)).isEqualTo(bits);
            assertThat(bitsOf(copy)).isEqualTo(copied);
            assertThat(bitsOf(other)).isEqualTo(otherBits);
            assertThat(set.size()).isEqualTo(read.size()).isEqualTo(bits.cardinality());
            assertThat(set.absentBelow(WIDE).size())
                    .isEqualTo(WIDE - bits.get(0, WIDE).cardinality());
            assertThat(random.ints(100, 0, 2 * WIDE))
                    .allMatch(offset -> set.contains(offset) == bits.get(offset)
                            && set.nextAbsent(offset) == bits.nextClearBit(offset)
                            && set.nextPresent(offset)
                                    == (bits.nextSetBit(offset) < 0 ? Long.MAX_VALUE : bits.nextSetBit(offset)));
        }
    }

    @Example
    void aHoleAtEveryOtherOffsetTakesAboutABitAndNothingOnceClosed() {
        int count = 2 << 20;
        OffsetSet set = new OffsetSet();
        for (int offset = 1; offset < count; offset += 2) {
            set.add(offset);
        }
        assertThat(encodedBytes(set)).isLessThan(count / 7);

        for (long head = set.nextAbsent(0); head < count; head = set.nextAbsent(0)) {
            set.add(head);
        }
        assertThat(set.size()).isEqualTo(count);
        assertThat(encodedBytes(set)).isLessThan(8);
    }

    @Example
    void fullTilesMayHaveManyHolesThemselves() {
        OffsetSet set = new OffsetSet();
        for (long tile = 0; tile < 4000; tile += 2) {
            set.add(tile << 10, (tile + 1) << 10);
        }
        FieldWriter encoded = new FieldWriter();
        set.writeTo(encoded);
        OffsetSet read = OffsetSet.read(new FieldReader(encoded.written()));

        assertThat(read.size()).isEqualTo(2000 << 10);
        assertThat(read.nextPresent(3001 << 10)).isEqualTo(3002 << 10);
        assertThat(read.nextAbsent(3002 << 10)).isEqualTo(3003 << 10);
        assertThat(read.end()).isEqualTo(3999 << 10);
    }

    private static int encodedBytes(OffsetSet set) {
        FieldWriter encoded = new FieldWriter();
        set.writeTo(encoded);
        return encoded.sizeBytes();
    }

    @Provide
    Arbitrary<List<Stroke>> strokes() {
        Arbitrary<Integer> lengths = Arbitraries.of(0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 5, 40);
        return Combinators.combine(Arbitraries.integers().between(0, LIMIT), lengths, Arbitraries.of(true, false))
                .as((from, length, in) -> new Stroke(from, from + length, in))
                .list()
                .ofMaxSize(300);
    }

    private static void paint(OffsetSet set, Stroke stroke) {
        boolean single = stroke.to == stroke.from + 1;
        if (single && stroke.in) {
            set.add(stroke.from);
        } else if (single) {
            set.remove(stroke.from);
        } else if (stroke.in) {
            set.addAll(OffsetSet.of(stroke.from, stroke.to));
        } else {
            set.removeAll(OffsetSet.of(stroke.from, stroke.to));
        }
    }

    /** Also checks that the ranges are as few as they can be. */
    private static BitSet bitsOf(OffsetSet set) {
        BitSet bits = new BitSet();
        set.forEachRange((from, to) -> {
            if (from >= to || (!bits.isEmpty() && from <= bits.length())) {
                throw new AssertionError("a needless range at " + from);
            }
            bits.set((int) from, (int) to);
        });
        assertThat(set.end()).isEqualTo(bits.length());
        return bits;
    }

    /** Paints a set and its model alike, with strokes that make holes by the thousand and close them again. */
    private static void scribble(Random random, OffsetSet set, BitSet bits) {
        int from = random.nextInt(WIDE);
        int to = from + random.nextInt(random.nextBoolean() ? 3000 : WIDE);
        int step = List.of(0, 0, 2, 3, 700).get(random.nextInt(5));
        boolean in = random.nextBoolean();
        for (int at = from; at < to; at = step == 0 ? to : at + step) {
            paint(set, new Stroke(at, step == 0 ? to : at + 1, in));
            bits.set(at, step == 0 ? to : at + 1, in);
        }
    }
}
