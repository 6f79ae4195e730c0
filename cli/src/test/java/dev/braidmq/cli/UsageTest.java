package dev.braidmq.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.cli.terminal.Shell;
import dev.braidmq.server.Server;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void helpListsEverySetting() {
        assertThat(run("serve", "--help")).isZero();

        assertThat(Server.SETTINGS.all())
                .allSatisfy(setting -> assertThat(out.toString()).contains(setting.flag()));
    }

    @Test
    void noCommandPointsToServe() {
        assertThat(run()).isEqualTo(2);

        assertThat(err.toString()).hasLineCount(1).contains("run braid serve");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sevre                                     | sevre is not a command; did you mean serve?
            serve --ampq-port 1                       | flag --ampq-port is unknown to braid serve; did you mean --amqp-port?
            serve --amqp-port                         | flag --amqp-port has no value; write --amqp-port=PORT
            serve --amqp-port x                       | flag --amqp-port: 'x' is not valid; give a port
            serve --allow-anonymous=maybe             | flag --allow-anonymous: 'maybe' is not valid
            serve --allow-anonymous --tls-key k       | flag --tls-key needs --tls-cert
            serve --default-pas=s3cret                | did you mean --default-pass?
            serve --default-pas s3cret                | did you mean --default-pass?
            serve --default-pass my s3cret            | argument 4 is unexpected
            serve --default-pass @s3cret              | flag --default-pass needs --default-user
            serve --default-pass -hs3cret             | flag --default-pass has no value; write --default-pass=PASSWORD
            serve --default-pass=-hs3cret             | flag --default-pass needs --default-user
            serve --bind= --tls-key k                 | flag --bind: the value is empty
            serve --bind --default-pass=s3cret        | flag --bind has no value
            serve --default-pass s3cret --default-pass s3cret | should be specified only once
            --default-pass s3cret serve               | flag --default-pass is unknown to braid;
            check                                     | Missing required parameter: 'DIR'; see braid check --help
            """)
    void aMistakeGivesOneLineWithoutThePassword(String arguments, String line) {
        assertThat(run(arguments.split(" ", -1))).isEqualTo(2);

        assertThat(err.toString())
                .hasLineCount(1)
                .startsWith("braid: ")
                .contains(line)
                .doesNotContain("s3cret");
        assertThat(out.toString()).isEmpty();
    }

    private int run(String... arguments) {
        return Braid.commandLine(() -> new Shell(Map.of(), InputStream.nullInputStream(), null), arguments)
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
    }
}
