package dev.braidmq.engine.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.store.index.Entry;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeldLeasesTest {
    /** Tags count by one on an AMQP channel, and by a message's size on an NSQ channel. */
    @ParameterizedTest
    @ValueSource(ints = {1, 241, 256, 1 << 16})
    void agreesWithASortedMap(int stride) {
        Random random = new Random(stride);
        HeldLeases held = new HeldLeases();
        TreeMap<Long, Lease> model = new TreeMap<>();
        List<Lease> out = new ArrayList<>();
        for (long tag = stride; tag < 3000L * stride; tag += stride) {
            Lease lease = new Lease(tag, null, 0, 0, new Entry(new BlobRef(0, 1), false, 0, 0, 0, 0), 0, 0);
            held.add(lease);
            model.put(tag, lease);
            Lease some = model.ceilingEntry(random.nextLong(tag)).getValue();
            int dice = random.nextInt(100);
            if (dice < 30) {
                held.remove(some);
                out.add(model.remove(some.tag));
            } else if (dice == 30) {
                List<Lease> earlier = List.copyOf(model.headMap(some.tag, true).values());
                assertThat(held.removeUpTo(some)).isEqualTo(earlier);
                model.headMap(some.tag, true).clear();
                out.addAll(earlier);
            } else if (dice == 31) {
                Collections.shuffle(out, random);
                held.restore(out);
                out.forEach(back -> model.put(back.tag, back));
                out.clear();
            }
            assertThat(held.get(some.tag)).isSameAs(model.get(some.tag));
        }

        assertThat(model).allSatisfy((tag, lease) -> assertThat(held.get(tag)).isSameAs(lease));
        assertThat(Stream.iterate(held.oldest(), Objects::nonNull, lease -> lease.newer))
                .containsExactlyElementsOf(model.values());
        assertThat(held.removeUpTo(null)).containsExactlyElementsOf(model.values());
        held.shrinkIfEmpty();
        assertThat(held.get(stride)).isNull();
    }
}
