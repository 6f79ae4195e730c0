package dev.braidmq.engine.format1;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.pattern.NamePattern;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Format1PatternsTest {
    private static final List<String> PIECES =
            List.of(("a a b 1 é . . ^ $ * + ? {2} | ( ) (?: (?! (?<= (?i) (?U) (?x) [ [ [^ ] ] ] - &&"
                            + " [:digit:] \\d \\D \\w \\W \\s \\S \\b \\h \\v \\pL \\. \\1 \\0141 \\ca \\x61 \\xe9 \\Q \\E #")
                    .split(" "));
    private static final List<String> LETTERS =
            List.of("a", "a", "a", "b", "A", "1", ":", "]", "&", "-", " ", "!", "é", "ê");

    @ParameterizedTest
    @ValueSource(
            strings = {".*", "", "^orders\\.", "^(?!amq\\.).*", "^[a-z]+-\\d{2}$", "^café", "^[^.]+\\.dead$", "\\[\\["})
    void theUsualPatternsAreNotReported(String source) {
        assertThat(Format1Patterns.changeIn(NamePattern.of(source), List.of("orders.new", "café")))
                .isNull();
    }

    @Test
    void whateverMatchesOtherNamesNowIsReportedThoughNoneOfThemExists() {
        var random = new Random(1);
        var names = Stream.generate(() -> draw(random, LETTERS, 3)).limit(80).toList();
        int changed = 0;
        for (int round = 0; round < Integer.getInteger("patterns.rounds", 10_000); round++) {
            var source = draw(random, PIECES, 6);
            NamePattern before;
            NamePattern now;
            try {
                before = NamePattern.inJava(source);
                now = NamePattern.of(source);
            } catch (IllegalArgumentException invalid) {
                continue;
            }
            if (names.stream().anyMatch(name -> before.matches(name) != now.matches(name))) {
                changed++;
                assertThat(Format1Patterns.changeIn(now, List.of()))
                        .as(() -> source + " " + Format1Patterns.changeIn(now, names))
                        .isNotNull();
            }
        }
        assertThat(changed).isGreaterThan(100);
    }

    private static String draw(Random random, List<String> from, int most) {
        return random.ints(1 + random.nextInt(most), 0, from.size())
                .mapToObj(from::get)
                .collect(Collectors.joining());
    }
}
