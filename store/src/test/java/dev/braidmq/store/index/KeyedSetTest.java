package dev.braidmq.store.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedSetTest {
    private record Item(String key, int serial) {}

    @ParameterizedTest
    @ValueSource(ints = {3, 12, 2000})
    void behavesAsALinkedHashMapWhileItGrowsAndShrinks(int keyCount) {
        Random random = new Random(keyCount);
        KeyedSet<String, Item> set = new KeyedSet<>(Item::key);
        Map<String, Item> model = new LinkedHashMap<>();
        for (int step = 0; step < 40_000; step++) {
            Item item = new Item("k" + random.nextInt(keyCount), step);
            boolean isGrowing = step / 10_000 % 2 == 0;
            if (random.nextInt(20) < (isGrowing ? 18 : 1)) {
                assertThat(set.add(item)).isEqualTo(model.putIfAbsent(item.key, item) == null);
            } else {
                assertThat(set.removeKey(item.key)).isEqualTo(model.remove(item.key));
            }
            assertThat(set.get("k1")).isEqualTo(model.get("k1"));
            if (step % 1000 == 0) {
                assertThat(List.copyOf(set)).isEqualTo(List.copyOf(model.values()));
            }
        }
    }
}
