package dev.braidmq.engine.damage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.PendingEntry;
import dev.braidmq.engine.keyspace.data.StreamId;
import dev.braidmq.engine.rig.TestBroker;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A change that is the first to come near a damaged page neither stops the broker nor loses anything. */
class EditsBesideDamageTest {
    private static final Bytes KEY = Bytes.of("key");
    private static final long MARKED_MILLIS = 0x1234_5678_9ABCL;
    private static final String MARKED_TIME =
            ISO_8859_1.decode(new FieldWriter().number(MARKED_MILLIS).written()).toString();

    private final TestBroker broker = new TestBroker(new SimulatedDisk(1), TestBroker.SMALL.withKeyCache(64 << 10));

    EditsBesideDamageTest() throws IOException {}

    @Test
    void aMemberThatIsAloneInItsPageGetsANewScore() throws IOException {
        each(300, (keys, i) -> keys.sortedSets().put(KEY, longName(i), i));
        damage(";<150>");

        run(keys -> keys.sortedSets().put(KEY, longName(151), 151.5));

        assertThat(run(keys -> keys.sortedSets().range(KEY, 151, 152)).get(0).score())
                .isEqualTo(151.5);
    }

    @Test
    void aPendingEntryThatIsAloneInItsPageIsClaimed() throws IOException {
        fillPending(150);
        damage(MARKED_TIME);
        PendingEntry again = new PendingEntry(new StreamId(1, 151), longName(0), 2, 2);

        each(1, (keys, i) -> keys.streams().groups().setPending(KEY, KEY, again));

        assertThat(run(keys -> keys.streams().groups().pending(KEY, KEY, null).from(again.id(), 1))
                        .get(0))
                .isEqualTo(again);
    }

    @Test
    void aGroupDoesNotPassEntriesThatCannotBecomePending() throws IOException {
        fillPending(499);
        each(1, (keys, i) -> keys.streams().add(KEY, new StreamId(1, 500), List.of(KEY.array(), KEY.array())));
        damage(MARKED_TIME);

        assertThatThrownBy(() -> run(keys -> keys.streams().groups().readNew(KEY, KEY, longName(0), 1, true)))
                .hasMessageContaining(".pgs is damaged");

        assertThat(run(keys -> keys.streams().groups().upcoming(KEY, KEY, 1)).size())
                .isOne();
    }

    @Test
    void aPopOfSeveralMembersTakesAllOrNone() throws IOException {
        each(300, (keys, i) -> keys.sortedSets().put(KEY, longName(i), i));
        damage(";<150>");

        assertThatThrownBy(() ->
                        each(1, (keys, i) -> keys.sortedSets().takeAll(KEY, List.of(longName(100), longName(150)))))
                .hasMessageContaining(".pgs is damaged");

        assertThat((int) run(keys -> keys.sortedSets().size(KEY))).isEqualTo(300);
    }

    private void fillPending(int marked) {
        each(1, (keys, i) -> {
            keys.streams().create(KEY);
            keys.streams().groups().set(KEY, KEY, StreamId.MIN, 0);
        });
        each(500, (keys, i) -> {
            PendingEntry entry = new PendingEntry(new StreamId(1, i), longName(0), i == marked ? MARKED_MILLIS : 1, 1);
            keys.streams().groups().setPending(KEY, KEY, entry);
        });
    }

    /** Damages the pages with some text, once others have pushed them out of the cache and with nobody noticing. */
    private void damage(String text) throws IOException {
        each(300, (keys, i) -> keys.sets().add(Bytes.of("later"), longName(1000 + i)));
        broker.stop();
        broker.start();
        run(keys -> keys.sets().names(Bytes.of("later")));
        for (String name : FileKind.PAGES.among(broker.disk.names())) {
            String all = new String(broker.disk.contents(name), ISO_8859_1);
            broker.disk.overwrite(
                    name, all.replace(text, "=" + text.substring(1)).getBytes(ISO_8859_1));
        }
    }

    private void each(int count, BiConsumer<Keys, Integer> step) {
        run(keys -> {
            IntStream.range(0, count).forEach(number -> step.accept(keys, number));
            return count;
        });
    }

    private <T> T run(Function<Keys, T> command) {
        return broker.withKeys(command);
    }

    /** It fills a page. */
    private static Bytes longName(int number) {
        return Bytes.of("x".repeat(200) + number + "_;<" + number + ">");
    }
}
