package dev.braidmq.engine.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonPointer;
import dev.braidmq.engine.value.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class JsonScalarsTest {
    private static final String EXAMPLE = """
            {"skip": {"id": "inner", "list": [[1], {"id": 2}]}, "id": "a", "id": "second", "": "empty",
             "a/b": 1, "m~n": -2.50, "0": true, "none": null, "list": ["x", {"k": "y"}, [7]], "esc": "\\u00e9\\n"}""";

    @Test
    void followsAPointerToAScalar() throws IOException {
        assertThat(find("/id", EXAMPLE)).isEqualTo("a");
        assertThat(find("/skip/list/1/id", EXAMPLE)).isEqualTo("2");
        assertThat(find("/", EXAMPLE)).isEqualTo("empty");
        assertThat(find("/a~1b", EXAMPLE)).isEqualTo("1");
        assertThat(find("/m~0n", EXAMPLE)).isEqualTo("-2.50");
        assertThat(find("/0", EXAMPLE)).isEqualTo("true");
        assertThat(find("/list/2/0", EXAMPLE)).isEqualTo("7");
        assertThat(find("/esc", EXAMPLE)).isEqualTo("é\n");
        assertThat(find("", "\"whole\"")).isEqualTo("whole");
    }

    @Test
    void findsNothingElse() throws IOException {
        for (String pointer : "/missing /none /skip /list /list/3 /list/-  /list/01 /list/k /id/0".split(" ", -1)) {
            assertThat(find(pointer, EXAMPLE)).as(pointer).isNull();
        }
    }

    @Test
    void aBodyThatIsNotJsonUpToTheValueHasNone() throws IOException {
        String deep = "{\"x\":" + "[".repeat(5000) + "]".repeat(5000) + ",\"k\":1}";
        for (String body : new String[] {"", "k", "{k:1}", "{\"x\":[1,,],\"k\":1}", "{\"k\":\"cut", "{\"x\":[", deep}) {
            assertThat(find("/k", body)).isNull();
        }
    }

    @Test
    void partsMayEndInsideACharacter() throws IOException {
        String value = "é€😀\udcff".repeat(100);
        byte[] body = Text.encode("{\"pad\":\"" + "€".repeat(100) + "\",\"k\":\"" + value + "\"}");
        for (int size = 1; size < 300; size += size < 8 ? 1 : 41) {
            ByteBuffer rest = ByteBuffer.wrap(body);
            int partBytes = size;
            BodyParts parts = () -> {
                ByteBuffer part = rest.slice(rest.position(), Math.min(partBytes, rest.remaining()));
                rest.position(rest.position() + part.remaining());
                return part.hasRemaining() ? part : null;
            };

            assertThat(JsonScalars.find(JsonPointer.compile("/k"), parts)).isEqualTo(value);
        }
    }

    @Test
    void passesOverALongerStringThanItWouldReturn() throws IOException {
        String body = "{\"long\":\"" + "x".repeat(200_000) + "\",\"k\":1}";

        assertThat(find("/k", body)).isEqualTo("1");
        assertThat(find("/long", body)).isNull();
    }

    @Test
    void aFailedReadIsNotTakenForBadJson() {
        assertThatThrownBy(() -> JsonScalars.find(JsonPointer.compile("/k"), () -> {
                    throw new IOException("the disk failed");
                }))
                .hasMessage("the disk failed");
    }

    private static String find(String pointer, String body) throws IOException {
        return JsonScalars.find(JsonPointer.compile(pointer), BodyParts.of(ByteBuffer.wrap(body.getBytes(UTF_8))));
    }
}
