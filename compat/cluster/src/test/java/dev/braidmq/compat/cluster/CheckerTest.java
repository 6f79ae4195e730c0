package dev.braidmq.compat.cluster;

import static dev.braidmq.compat.cluster.Operation.Kind.INCREMENT;
import static dev.braidmq.compat.cluster.Operation.Kind.LEASE;
import static dev.braidmq.compat.cluster.Operation.Kind.READ;
import static dev.braidmq.compat.cluster.Operation.Kind.RECEIVE;
import static dev.braidmq.compat.cluster.Operation.Kind.SEND;
import static dev.braidmq.compat.cluster.Protocol.AMQP;
import static dev.braidmq.compat.cluster.Protocol.KEYED;
import static dev.braidmq.compat.cluster.Protocol.REDIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.compat.cluster.Checker.Anomaly;
import dev.braidmq.compat.cluster.Operation.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckerTest {
    private final List<Operation> history = new ArrayList<>();
    private final List<Isolation> isolations = new ArrayList<>();
    private long now;

    @ParameterizedTest
    @EnumSource
    void anUnansweredSendMayBeKeptOrNot(Protocol protocol) {
        pass(protocol, "a");
        unanswered(SEND, protocol, "b");
        unanswered(SEND, protocol, "c");

        assertThat(check(everywhere(protocol, "a", "c"))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void findsALossThoughTheMessageWasDelivered(Protocol protocol) {
        pass(protocol, "a");
        pass(protocol, "b");

        assertThat(Checker.check(history, isolations, everywhere(protocol, "a")))
                .isEqualTo(Map.of(Anomaly.LOST, List.of("b is not on n1", "b is not on n2", "b is not on n3")));
    }

    @Test
    void findsAnAcknowledgedMessageThatIsNowhere() {
        answered(SEND, REDIS, "a");

        assertThat(check(everywhere(REDIS))).containsExactly(Anomaly.LOST);
    }

    @Test
    void findsADeliveryThatWasNeverCommitted() {
        unanswered(SEND, AMQP, "a");
        answered(RECEIVE, AMQP, "a");

        assertThat(check(everywhere(AMQP))).containsExactly(Anomaly.LOST);
    }

    @Test
    void findsAMessageThatTheConsumersNeverGot() {
        answered(SEND, AMQP, "a");

        assertThat(check(everywhere(AMQP, "a"))).containsExactly(Anomaly.UNDELIVERED);
    }

    @ParameterizedTest
    @EnumSource
    void findsInventions(Protocol protocol) {
        pass(protocol, "a");
        String[] tooMany = Collections.nCopies(protocol.maxCopies + 1, "a").toArray(String[]::new);

        assertThat(check(everywhere(protocol, "a", "b"))).containsExactly(Anomaly.INVENTED);
        assertThat(check(everywhere(protocol, tooMany))).containsExactly(Anomaly.INVENTED);
        answered(RECEIVE, protocol, "b");
        assertThat(check(everywhere(protocol, "a"))).containsExactly(Anomaly.INVENTED);
    }

    @Test
    void aChangedBodyLosesItsName() {
        byte[] body = Bodies.of("a");
        assertThat(Bodies.nameOf(body)).isEqualTo("a");

        body[body.length - 1]++;
        assertThat(Bodies.nameOf(body)).isEqualTo("garbled:a");
    }

    @Test
    void findsADoublePopButAllowsARedelivery() {
        pass(AMQP, "a");
        answered(RECEIVE, AMQP, "a");
        assertThat(check(everywhere(AMQP, "a"))).isEmpty();

        history.clear();
        pass(REDIS, "a");
        answered(RECEIVE, REDIS, "a");
        assertThat(check(everywhere(REDIS, "a"))).containsExactly(Anomaly.POPPED_TWICE);
    }

    @Test
    void findsAStaleReadButAllowsOneThatOverlapsTheWrite() {
        answered(INCREMENT, REDIS, "1");
        history.add(new Operation(READ, REDIS, "n2", "1", now + 1, now + 100, true));
        answered(INCREMENT, REDIS, "2");
        assertThat(check(counters(2, 2))).isEmpty();

        answered(READ, REDIS, "1");
        assertThat(check(counters(2, 2))).containsExactly(Anomaly.STALE);
    }

    @Test
    void findsAnIncrementThatWasUndone() {
        answered(INCREMENT, REDIS, "1");
        assertThat(check(counters(0, 0))).containsExactly(Anomaly.LOST);

        answered(INCREMENT, REDIS, "1");
        assertThat(check(counters(1, 1))).containsExactly(Anomaly.LOST, Anomaly.STALE);
    }

    @Test
    void findsACounterAheadOfItsIncrements() {
        assertThat(check(counters(1, 1))).containsExactly(Anomaly.INVENTED);

        answered(READ, REDIS, "1");
        unanswered(INCREMENT, REDIS, "");
        assertThat(check(counters(1, 1))).containsExactly(Anomaly.INVENTED);
    }

    @Test
    void findsAnAnswerFromANodeThatWasCutOff() {
        pass(AMQP, "a");
        isolations.add(new Isolation("n2", 0, now + 1));
        assertThat(check(everywhere(AMQP, "a"))).isEmpty();

        isolations.add(new Isolation("n1", 0, now + 1));
        assertThat(check(everywhere(AMQP, "a"))).containsExactly(Anomaly.ANSWERED_IN_ISOLATION);
    }

    @Test
    void findsNodesThatDifferInOrderInTheCounterOrInTheLog() {
        pass(AMQP, "a");
        pass(AMQP, "b");
        Holdings first = everywhere(AMQP, "a", "b").get(0);
        assertThat(check(List.of(first, everywhere(AMQP, "b", "a").get(1)))).containsExactly(Anomaly.DIVERGED);
        assertThat(check(List.of(first, new Holdings("n2", "other", first.messages(), 0))))
                .containsExactly(Anomaly.DIVERGED);

        history.clear();
        unanswered(INCREMENT, REDIS, "");
        assertThat(check(counters(0, 1))).containsExactly(Anomaly.DIVERGED);
    }

    @Test
    void findsARetryThatIsStoredAgain() {
        unanswered(SEND, KEYED, "a-1");
        pass(KEYED, "a-1");

        assertThat(check(everywhere(KEYED, "a-1"))).isEmpty();
        assertThat(check(everywhere(KEYED, "a-1", "a-1"))).containsExactly(Anomaly.INVENTED);
    }

    @Test
    void findsAKeyThatIsStoredOutOfOrder() {
        List.of("a-1", "a-2", "b-1").forEach(name -> pass(KEYED, name));

        assertThat(check(everywhere(KEYED, "a-1", "b-1", "a-2"))).isEmpty();
        assertThat(check(everywhere(KEYED, "a-2", "b-1", "a-1"))).containsExactly(Anomaly.REORDERED);
    }

    @Test
    void findsADeliveryBeforeTheOneBeforeItWasHandled() {
        answered(LEASE, KEYED, "a-1");
        answered(LEASE, KEYED, "a-2");
        pass(KEYED, "a-1");
        pass(KEYED, "a-2");

        assertThat(check(everywhere(KEYED, "a-1", "a-2"))).containsExactly(Anomaly.REORDERED);
    }

    @Test
    void findsAKeyThatGoesBackUnlessAnOldConnectionBringsThat() {
        for (String name : List.of("a-1", "a-2")) {
            answered(LEASE, KEYED, name);
            pass(KEYED, name);
        }
        history.add(new Operation(LEASE, KEYED, "n2", "a-1", 0, ++now, true));
        assertThat(check(everywhere(KEYED, "a-1", "a-2"))).isEmpty();

        answered(LEASE, KEYED, "a-1");
        assertThat(check(everywhere(KEYED, "a-1", "a-2"))).containsExactly(Anomaly.REORDERED);
    }

    private void pass(Protocol protocol, String name) {
        answered(SEND, protocol, name);
        answered(RECEIVE, protocol, name);
    }

    private void answered(Kind kind, Protocol protocol, String value) {
        history.add(new Operation(kind, protocol, "n1", value, ++now, ++now, true));
    }

    private void unanswered(Kind kind, Protocol protocol, String value) {
        history.add(new Operation(kind, protocol, "n1", value, ++now, ++now, false));
    }

    private Set<Anomaly> check(List<Holdings> nodes) {
        return Checker.check(history, isolations, nodes).keySet();
    }

    private static List<Holdings> everywhere(Protocol protocol, String... names) {
        return Stream.of("n1", "n2", "n3")
                .map(node -> new Holdings(node, "log", Map.of(protocol, List.of(names)), 0))
                .toList();
    }

    private static List<Holdings> counters(long first, long second) {
        return List.of(new Holdings("n1", "log", Map.of(), first), new Holdings("n2", "log", Map.of(), second));
    }
}
