package dev.braidmq.redis.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import party.iroiro.luajava.lua51.Lua51;

class AnswersTest extends WithScripts {
    private static final String[] PATTERN_PARTS =
            "a b 1 . %a %D %s %p %w %% [ab] [^a] [a-c1] [%d-] []] * + - ? ( ) () ^ $ %1 %b() %f[a] [ %".split(" ", -1);

    @TestFactory
    Stream<DynamicTest> scriptsAnswerAsOnRedis() throws IOException {
        List<String> lines;
        try (InputStream in = getClass().getResourceAsStream("answers.txt")) {
            lines = new String(in.readAllBytes(), ISO_8859_1)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .toList();
        }
        return IntStream.range(0, lines.size() / 2).mapToObj(i -> {
            String script = lines.get(2 * i);
            String answer = lines.get(2 * i + 1).strip();
            return dynamicTest(
                    script, () -> assertThat(spell(run(script))).as(script).isEqualTo(answer));
        });
    }

    @Test
    void everyByteSurvivesEachCrossing() {
        Random random = new Random(1);
        for (int length : new int[] {0, 1, 300, 65_536, 65_537, 400_000}) {
            byte[] value = new byte[length];
            random.nextBytes(value);
            String script =
                    "return cjson.decode(cjson.encode(cmsgpack.unpack(cmsgpack.pack(redis.call('x', ARGV[1])))))";
            String expected = "$" + length + "\r\n" + new String(value, ISO_8859_1) + "\r\n";

            assertThat(run(script, value)).isEqualTo(expected.replace("\r\n", "|"));
        }
    }

    @Test
    void aNumberKeepsEveryDigitAsAnArgument() {
        assertThat(run("return {redis.call('x', 7365320765091841), redis.call('x', 0.1), redis.call('x', -1/0)}"))
                .isEqualTo("*3|$16|7365320765091841|$19|0.10000000000000001|$4|-inf|");
    }

    @Test
    void patternsMatchAsInLuaItself() {
        Random random = new Random(2);
        try (Lua51 lua = NativeLibrary.newState()) {
            lua.openLibraries();
            for (int round = 0; round < 3000; round++) {
                StringBuilder pattern = new StringBuilder();
                random.ints(random.nextInt(6), 0, PATTERN_PARTS.length).forEach(i -> pattern.append(PATTERN_PARTS[i]));
                StringBuilder subject = new StringBuilder();
                random.ints(random.nextInt(9), 0, 10).forEach(i -> subject.append("aaabb1( )^".charAt(i)));
                String script = """
                        local s, p, out = '%s', '%s', ''
                        local function show(ok, ...) out = out .. (ok and table.concat({...}, ',') or 'error') .. ';' end
                        show(pcall(string.find, s, p, %d))
                        show(pcall(string.match, s, p))
                        show(pcall(string.gsub, s, p, '<%%0%%1>'))
                        show(pcall(function() for a, b in string.gmatch(s, p) do show(true, a, b) end end))
                        return out""".formatted(subject, pattern, random.nextInt(8) - 3);
                lua.run(script);
                String expected = lua.toString(-1);
                lua.setTop(0);

                assertThat(run(script)).as(script).isEqualTo("$" + expected.length() + "|" + expected + "|");
            }
        }
    }

    @Test
    void eachVhostHasItsOwnScripts() {
        String sha = scripts.load("a", bytes("return 1")).sha();
        assertThat(scripts.find("b", sha)).isNull();

        scripts.load("b", bytes("return 1"));
        scripts.flush("b");

        assertThat(scripts.find("b", sha)).isNull();
        assertThat(scripts.find("a", sha)).isNotNull();
    }

    @Test
    void theCacheForgetsTheLeastRecentlyUsed() {
        String unused = scripts.load("/", bytes("return 1")).sha();
        String used = scripts.load("/", bytes("return 2")).sha();

        for (int i = 0; i < 20; i++) {
            scripts.load("/", bytes("--" + i + " ".repeat(500_000)));
            assertThat(scripts.find("/", used)).isNotNull();
        }

        assertThat(scripts.find("/", unused)).isNull();
        assertThat(run("return 1")).isEqualTo(":1|");
    }

    @Test
    void aScriptCannotHideAFailureOfTheBroker() {
        caller = (request, reply) -> {
            throw new IllegalStateException("broken");
        };

        assertThatThrownBy(() -> run("pcall(redis.pcall, 'x') return 1")).hasMessage("broken");
        assertThat(run("return 1")).isEqualTo(":1|");
    }

    private static String spell(String answer) {
        return answer.chars()
                .mapToObj(c -> c >= ' ' && c < 127 ? Character.toString(c) : "\\%02x".formatted(c))
                .collect(Collectors.joining());
    }
}
