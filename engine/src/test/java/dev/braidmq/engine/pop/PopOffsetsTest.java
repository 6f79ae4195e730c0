package dev.braidmq.engine.pop;

import static dev.braidmq.engine.rig.TestBroker.RECLAIM_MILLIS;
import static dev.braidmq.engine.rig.TestBroker.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.braidmq.engine.backlog.OrderKey;
import dev.braidmq.engine.group.ConsumeMode;
import dev.braidmq.engine.group.GroupMember;
import dev.braidmq.engine.group.Offsets;
import dev.braidmq.engine.partition.PartitionReader;
import dev.braidmq.engine.retry.GroupRetries;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.rig.TestPopReader;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.store.format.FileKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** POP and pulling work on the same offsets, as does all that an operator can do to a group or its topic. */
class PopOffsetsTest extends WithPops {
    private static final Offsets.Place PLACE = new Offsets.Place(GROUP, TOPIC, 0);

    private record Member(String clientId, String address, Map<String, String> expressions, boolean sharesWork)
            implements GroupMember {
        @Override
        public void membersChanged() {}
    }

    @Test
    void aGroupChangesBetweenPullingAndPopWithNothingLostOrRepeated() throws IOException {
        send(0, 8);
        broker.session().offsets().commit(PLACE, 1);
        broker.session().offsets().commitSoon(PLACE, 2);
        List<Got> got = pop(5);
        assertThat(idsOf(got)).isEqualTo(ids(2, 7));
        acknowledgeAll(List.of(got.get(0), got.get(2), got.get(4)));
        broker.session().offsets().commit(PLACE, 2);
        assertThat(view().mode()).isEqualTo(ConsumeMode.Kind.POP);

        assertThat(pull()).containsExactly(3, 5, 7);
        assertThat(view().mode()).isEqualTo(ConsumeMode.Kind.PULL);
        assertThat(lag()).isEqualTo(3);
        broker.session().offsets().commit(PLACE, 5);
        assertThat(lag()).isEqualTo(2);

        skip(MINUTE);
        assertThat(drain()).containsExactly(5, 7);
        assertThat(broker.session().offsets().committed(PLACE)).isEqualTo(8);
    }

    @Test
    void pendingRetriesReachThePopsOfTheirOwnTopic() {
        long own = send(TOPIC, 0, "", 1, 0).locator();
        long other = send("news", 0, "", 2, 0).locator();
        broker.session().offsets().commit(PLACE, 1);
        for (long locator : List.of(other, own)) {
            broker.await(broker.session()
                    .retries()
                    .giveBack(
                            GROUP,
                            locator,
                            failed -> new GroupRetries.Retry(TestPopReader.ALL.asDeadLetter(failed, 3), 5000, false)));
        }
        var waiting = poll(ask -> ask.waitMillis = 30_000);
        broker.run(7000);

        assertThat(waiting.getNow(null)).extracting(Got::id, Got::attempt).containsExactly(tuple(1, 4));
        assertThat(lag()).isEqualTo(2);
        skip(MINUTE);
        assertThat(drain()).containsExactly(1);
        assertThat(popAll(ask -> ask.topic = "news"))
                .extracting(Got::id, Got::attempt)
                .containsExactlyInAnyOrder(tuple(2, 1), tuple(2, 4));
    }

    @Test
    void retriesAreLeftToTheMembersOnlyIfAllOfThemPullThem() {
        long locator = send(TOPIC, 0, "", 1, 0).locator();
        broker.session().offsets().commit(PLACE, 1);
        broker.session().groups().join(GROUP, new Member("pulls", "", Map.of(TOPIC, "*", "%RETRY%billing", "*"), true));
        broker.await(broker.session()
                .retries()
                .giveBack(
                        GROUP,
                        locator,
                        failed -> new GroupRetries.Retry(TestPopReader.ALL.asDeadLetter(failed, 1), 0, false)));
        assertThat(popAll()).isEmpty();

        broker.session().groups().join(GROUP, new Member("pops", "", Map.of(TOPIC, "*"), true));

        assertThat(drain()).containsExactly(1);
    }

    @Test
    void aResetEndsLeasesAndTheirReceipts() {
        send(0, 3);
        List<Got> got = pop(3);
        acknowledgeAll(got.subList(2, 3));

        broker.session().offsets().reset(GROUP, TOPIC, Map.of(0, 0L));

        assertThat(popAll()).extracting(Got::id, Got::attempt).containsExactly(tuple(0, 1), tuple(1, 1), tuple(2, 1));
        assertThat(acknowledge(got.get(0))).isEqualTo(Pops.Outcome.STALE);
    }

    @Test
    void retentionSparesWhatIsNotAcknowledgedAndAPurgeCountsJustThatAsLost() {
        send(0, 4);
        List<Got> got = pop(3);
        acknowledgeAll(List.of(got.get(0), got.get(2)));
        skip(100 * HOUR);
        broker.run(6000);
        assertThat(broker.session().partitions().extent(TOPIC, 0).startOffset()).isOne();
        Got held = pop(1).get(0);

        broker.session().topics().purge(TOPIC);

        assertThat(view().lost()).isEqualTo(2);
        assertThat(view().backlog().unfinished()).isZero();
        assertThat(acknowledge(held)).isEqualTo(Pops.Outcome.FINISHED_BEFORE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"drain", "reset", "purge", "offsets", "group", "topic"})
    void pagesGoWithTheLeases(String how) {
        send(0, 1500);
        popAll(ask -> ask.invisibleMillis = HOUR);
        broker.run(RECLAIM_MILLIS);
        assertThat(FileKind.PAGES.among(broker.disk.names())).isNotEmpty();

        switch (how) {
            case "reset" -> broker.session().offsets().reset(GROUP, TOPIC, Map.of(0, 0L));
            case "purge" -> broker.session().topics().purge(TOPIC);
            case "offsets" -> broker.session().groups().deleteOffsets(GROUP, TOPIC);
            case "group" -> broker.session().groups().delete(GROUP);
            case "topic" -> broker.session().topics().delete(TOPIC);
            default -> {
                skip(HOUR);
                assertThat(drain()).isEqualTo(ids(0, 1500));
            }
        }
        broker.run(2 * RECLAIM_MILLIS);

        assertThat(FileKind.PAGES.among(broker.disk.names())).isEmpty();
    }

    @Test
    void aDeletionEndsTheWaitsAtOnce() {
        var ofGroup = poll(ask -> ask.waitMillis = 30_000);
        var ofOther = poll(ask -> {
            ask.group = "other";
            ask.waitMillis = 30_000;
        });
        broker.commit();

        broker.session().groups().delete(GROUP);
        broker.commit();
        assertThat(ofGroup.getNow(null)).isEmpty();
        broker.session().topics().delete(TOPIC);
        broker.commit();
        assertThat(ofOther).isCompletedExceptionally();
    }

    @Test
    void aSpreadIsRefusedUnderPopButOneFromBeforeIsFinishedByIt() {
        send(0, 4);
        broker.session().offsets().commit(PLACE, 1);
        broker.await(broker.session().backlogs().spread(TOPIC, GROUP, 4, new OrderKey(null, true)));
        send(4, 5);

        assertThat(drain()).containsExactlyInAnyOrder(1, 2, 3, 4).endsWith(4);
        assertThatThrownBy(() -> broker.session().backlogs().spread(TOPIC, GROUP, 8, new OrderKey(null, true)))
                .hasMessageContaining("add consumers");
    }

    @ParameterizedTest
    @ValueSource(longs = {0, RECLAIM_MILLIS})
    void aModeIsKept(long idleMillis) throws IOException {
        ConsumeMode mode = new ConsumeMode(ConsumeMode.Kind.POP, -1);
        broker.session().groups().setMode(GROUP, TOPIC, mode);
        broker.commit();
        broker.run(idleMillis);

        broker.cutPowerAndStart();

        assertThat(broker.session().groups().mode(GROUP, TOPIC)).isEqualTo(mode);
        assertThat(broker.session().groups().mode(GROUP, "news")).isEqualTo(ConsumeMode.DEFAULT);
    }

    private List<Integer> pull() throws IOException {
        List<Integer> ids = new ArrayList<>();
        long from = broker.session().offsets().committed(PLACE);
        broker.session().offsets().redirect(PLACE, from);
        PartitionReader reader = broker.session().partitions().reader(TOPIC, 0, GROUP);
        reader.moveTo(from, PartitionReader.Progress.COMMITS);
        reader.read(from, new PartitionReader.Taker() {
            @Override
            public boolean mayWant(int keyHash) {
                return true;
            }

            @Override
            public boolean offer(TopicMessage message) {
                return ids.add(TestMessage.in(message.message().envelope()).id());
            }
        });
        return ids;
    }
}
