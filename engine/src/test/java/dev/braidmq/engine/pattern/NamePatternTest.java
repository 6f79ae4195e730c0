package dev.braidmq.engine.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamePatternTest {
    @Test
    void answersAsErlangsPcreDid() throws IOException {
        List<String> lines;
        try (var in = NamePatternTest.class.getResourceAsStream("/pcre-answers.txt")) {
            lines = new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .toList();
        }
        var names = List.of(lines.get(0).translateEscapes().split("\\|"));

        assertThat(lines.subList(1, lines.size())).hasSizeGreaterThan(300).allSatisfy(line -> {
            var parts = line.split(" ", 2);
            assertThat(answers(parts[1], names)).as(parts[1]).isEqualTo(parts[0]);
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "^(a(?1)?b)$",
                "(?R)?a",
                "(a)?(?(1)b|c)",
                "(?|(a)|(b))\\1",
                "(*UTF8)é",
                "a(*SKIP)b",
                "a\\Kb",
                "\\X",
                "\\p{Greek}",
                "(?<=a(?=b))b",
                "(?>(a))\\1",
                "(a|)*\\1",
                "(a?){500}",
                "(a)\\g<1>"
            })
    void refusesWhatPcreTakesAndTheLibraryWouldReadDifferently(String source) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NamePattern.of(source))
                .withMessageStartingWith("invalid pattern '" + source + "': Braid does not support");
    }

    @Test
    void aMatchThatWouldNeverEndDoesNotMatchAndLeavesThePatternUsable() {
        var nested = NamePattern.of("^(a+)+$|c");

        assertThat(nested.matches("a".repeat(60) + "c")).isFalse();
        assertThat(nested.matches("aac")).isTrue();
        assertThat(NamePattern.of("(|)".repeat(60) + "(?!)|^").matches("")).isFalse();
        assertThat(NamePattern.of("a*+\\d|c$").matches("a".repeat(60_000) + "c"))
                .isFalse();
    }

    @Test
    void longNamesAndLongListsOfNamesAreWithinTheBound() {
        var list = IntStream.range(0, 1500).mapToObj(number -> "queue" + number).collect(joining("|", "^(", ")$"));

        assertThat(NamePattern.of(list).matches("queue1499")).isTrue();
        assertThat(NamePattern.of("^(a|b)*$").matches("ab".repeat(32 << 10))).isTrue();
    }

    @Test
    void deepGroupsAreRefusedBeforeTheStackRunsOut() {
        assertThat(NamePattern.of("(".repeat(50) + "a" + ")+".repeat(50)).matches("a"))
                .isTrue();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> NamePattern.of("(".repeat(8000) + ")".repeat(8000)))
                .withMessageContaining("more than 50 deep");
    }

    private static String answers(String source, List<String> names) {
        try {
            var pattern = NamePattern.of(source);
            return names.stream().map(name -> pattern.matches(name) ? "1" : "0").collect(joining());
        } catch (IllegalArgumentException invalid) {
            return "invalid";
        }
    }
}
