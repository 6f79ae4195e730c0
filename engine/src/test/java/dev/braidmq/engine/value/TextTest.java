package dev.braidmq.engine.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class TextTest {
    @Property(seed = "1")
    void anyBytesComeBackUnchanged(@ForAll("nearlyUtf8") byte[] bytes) {
        assertThat(Text.encode(Text.decode(bytes))).isEqualTo(bytes);
    }

    @Property(seed = "1")
    void wellFormedTextIsPlainUtf8(@ForAll("wellFormed") String text) {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);

        assertThat(Text.encode(text)).isEqualTo(utf8);
        assertThat(Text.decode(utf8)).isEqualTo(text);
    }

    @Property(seed = "1")
    void printableTextCannotMoveATerminalOrSplitALine(@ForAll("nearlyUtf8") byte[] bytes) {
        String text = Text.decode(bytes);

        String printable = Text.printable(text);

        assertThat(printable).doesNotContainPattern("[\\p{Cc}\\p{Cs}\\u2028\\u2029]");
        assertThat(printable.equals(text)).isEqualTo(text.matches("[^\\p{Cc}\\p{Cs}\\u2028\\u2029]*"));
    }

    /** Whole characters and stray bytes, since bytes at random are seldom UTF-8 at all. */
    @Provide
    Arbitrary<byte[]> nearlyUtf8() {
        Arbitrary<String> stray = Arbitraries.integers().between(0, 255).map(Character::toString);
        Arbitrary<String> encodedSurrogate = Arbitraries.just("\u00ed\u00b2\u0080");
        Arbitrary<String> whole = wellFormed()
                .map(text -> new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1));
        return Arbitraries.oneOf(List.of(stray, stray, encodedSurrogate, whole))
                .list()
                .ofMaxSize(8)
                .map(pieces -> String.join("", pieces).getBytes(StandardCharsets.ISO_8859_1));
    }

    /** Among the rest: the replacement character, and one whose low surrogate is in the range of the escapes. */
    @Provide
    Arbitrary<String> wellFormed() {
        return Arbitraries.oneOf(List.of(
                        Arbitraries.of(0xFFFD, 0x1F480, 0x2028, 0x85, 0x1B, 0x0A),
                        Arbitraries.integers().between(0, Character.MAX_CODE_POINT)))
                .filter(point -> Character.getType(point) != Character.SURROGATE)
                .map(Character::toString)
                .list()
                .ofMaxSize(4)
                .map(characters -> String.join("", characters));
    }
}
