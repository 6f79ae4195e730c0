package dev.braidmq.engine.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.rig.TestDialect;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MessageRulesTest {
    private static final String ALL = "order-by=header:a fair-by=json:/t fair-max-in-flight=3 dedup-window=9"
            + " dedup-by=routing-key x-message-deduplication=true delayed-retry-type=failed delayed-retry-min=5"
            + " delayed-retry-max=50 delayed-retry-factor=1.5";

    @Test
    void aPolicyGivesThemAllAndTheirRecordKeepsThem() {
        Policy policy = policy(Policy.Kind.REGULAR, ALL);
        PolicyKeys.validate(policy);
        QueueSettings settings = QueueSettings.of(QueueSpec.PLAIN, policy);
        FieldWriter out = new FieldWriter();
        settings.writeTo(out);

        assertThat(settings.rules().toTable()).isEqualTo(table(ALL));
        assertThat(QueueSettings.read(new FieldReader(out.written()))).isEqualTo(settings);
        assertThat(policy.ignoredKeys()).isEmpty();
    }

    @Test
    void queuesWithoutThemShareOneValue() {
        assertThat(rules("x-max-length=1 x-message-deduplication=false", "", ""))
                .isSameAs(MessageRules.NONE);
    }

    @Test
    void anArgumentBeatsAPolicyButOfTwoCapsTheLowerWins() {
        MessageRules rules = rules(
                "x-fair-by=message-id x-fair-max-in-flight=9 x-dedup-window=100",
                "order-by=routing-key fair-by=header:t fair-max-in-flight=2 dedup-window=5",
                "");

        assertThat(rules.ordering()).isEqualTo(new Ordering(KeySelector.ROUTING_KEY, KeySelector.MESSAGE_ID, 2));
        assertThat(rules.deduplication()).isEqualTo(new Deduplication(100, KeySelector.MESSAGE_ID, false));
    }

    @Test
    void retriesAreWeighedAsInRabbitMq() {
        String arguments = "x-delayed-retry-type=all x-delayed-retry-min=40";
        String policy = "delayed-retry-type=failed delayed-retry-min=10 delayed-retry-max=90";

        assertThat(rules(arguments, "", "").delayedRetry())
                .isEqualTo(new DelayedRetry(DelayedRetry.Type.ALL, 40, 40, 0));
        assertThat(rules(arguments, policy, "delayed-retry-min=20 delayed-retry-max=80")
                        .delayedRetry())
                .isEqualTo(new DelayedRetry(DelayedRetry.Type.FAILED, 20, 80, 0));
        assertThat(rules(arguments + " x-delayed-retry-factor=2", "", "").delayedRetry())
                .isEqualTo(new DelayedRetry(DelayedRetry.Type.ALL, 40, 3_600_000, 2));
        assertThat(rules(arguments, "delayed-retry-type=disabled", "").delayedRetry())
                .isNull();
    }

    @Test
    void whatCouldDoNothingIsRefusedOrNamed() {
        for (String arguments : List.of(
                "x-order-by=customer",
                "x-order-by=header:",
                "x-order-by=json:id",
                "x-order-by=json:/a~2",
                "x-order-by=routing-keys",
                "x-fair-max-in-flight=1",
                "x-dedup-by=message-id",
                "x-dedup-window=0",
                "x-delayed-retry-type=all x-delayed-retry-factor=0.5",
                "x-queue-type=stream x-message-deduplication=true")) {
            assertThatThrownBy(() -> spec(arguments).validate("q"), arguments).hasMessageContaining("invalid arg");
        }
        for (String keys :
                List.of("fair-max-in-flight=1", "delayed-retry-type=all", "delayed-retry-min=5 delayed-retry-max=4")) {
            assertThatThrownBy(() -> PolicyKeys.validate(policy(Policy.Kind.REGULAR, keys)), keys)
                    .hasMessageContaining("invalid policy key");
        }
        QueueSpec incomplete = spec("x-delayed-retry-type=all");
        assertThat(incomplete.ignoredArguments()).containsExactly("x-delayed-retry-type");
        assertThat(incomplete.ignoredArguments(rules("x-delayed-retry-type=all", "delayed-retry-min=5", "")))
                .isEmpty();
    }

    @Test
    void aStoredArgumentThatWouldBeRefusedHasNoEffectAndIsNamed() {
        assertThat(rules("x-order-by=customer", "", "")).isSameAs(MessageRules.NONE);
        assertThat(spec("x-order-by=customer").ignoredArguments()).containsExactly("x-order-by");
    }

    @Test
    void aDeclarationMayLeaveThemOutButNotChangeThem() {
        QueueSpec current = spec("x-order-by=message-id x-dedup-window=5");

        Redeclaration.requireEquivalent(Map.of(), current, "q");
        assertThatThrownBy(() -> Redeclaration.requireEquivalent(table("x-order-by=routing-key"), current, "q"))
                .hasMessageContaining("inequivalent arg 'x-order-by'");
    }

    @Test
    void longKeysAreShortenedAndStayApart() {
        String start = "k".repeat(200);

        assertThat(routingKey(start + "a")).hasSize(KeySelector.MAX_KEY_BYTES).isNotEqualTo(routingKey(start + "b"));
        assertThat(Text.decode(routingKey("short"))).isEqualTo("short");
        assertThat(routingKey("")).isNull();
    }

    private static byte[] routingKey(String key) {
        return KeySelector.ROUTING_KEY.keyOf(TestMessage.of(1, 1).envelope("", key), new TestDialect(envelope -> {}));
    }

    private static MessageRules rules(String arguments, String policy, String operator) {
        return QueueSettings.of(
                        spec(arguments), policy(Policy.Kind.REGULAR, policy), policy(Policy.Kind.OPERATOR, operator))
                .rules();
    }

    private static QueueSpec spec(String arguments) {
        return QueueSpec.PLAIN.with(table(arguments));
    }

    private static Policy policy(Policy.Kind kind, String keys) {
        return new Policy(kind, "p", NamePattern.of(""), Policy.Scope.ALL, 0, table(keys));
    }

    private static Map<String, Value> table(String pairs) {
        Map<String, Value> table = new LinkedHashMap<>();
        for (String pair : pairs.isEmpty() ? new String[0] : pairs.split(" ", -1)) {
            table.put(pair.substring(0, pair.indexOf('=')), valueOf(pair.substring(pair.indexOf('=') + 1)));
        }
        return table;
    }

    private static Value valueOf(String text) {
        if (text.matches("[\\d.]+")) {
            return text.contains(".")
                    ? new Value.Real(Double.parseDouble(text))
                    : new Value.Whole(Long.parseLong(text));
        }
        return text.matches("true|false") ? new Value.Flag(text.equals("true")) : new Value.Chars(text);
    }
}
