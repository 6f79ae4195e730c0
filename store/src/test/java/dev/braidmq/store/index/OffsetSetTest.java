package dev.braidmq.store.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class OffsetSetTest {
    private static final int LIMIT = 400;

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
        for (int range = 0; range < set.rangeCount(); range++) {
            assertThat(set.from(range)).isLessThan(set.to(range)).isGreaterThan(range == 0 ? -1 : set.to(range - 1));
            bits.set((int) set.from(range), (int) set.to(range));
        }
        return bits;
    }
}
