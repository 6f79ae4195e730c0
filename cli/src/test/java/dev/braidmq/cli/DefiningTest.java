package dev.braidmq.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.braidmq.broker.Broker;
import dev.braidmq.cli.terminal.Shell;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The commands that list, create and delete. */
class DefiningTest extends WithCommands {

    @Test
    void settingsForKeysAndRetries() throws Exception {
        ok("queue create q fair-by=header:t fair-max-in-flight=2 message-deduplication=true");
        ok("topic create t dedup-window=5m dedup-by=json:/id");
        ok("channel create t c");
        ok("policy set p ^t$ order-by=json:/k delayed-retry-type=all delayed-retry-min=2s delayed-retry-factor=1.5");

        assertThat(ok("queue show q")).contains("fair-by=header:t fair-max-in-flight=2 x-message-deduplication=true");
        assertThat(ok("topic show t")).contains("dedup-by=json:/id", "dedup-window=300000");
        assertThat(ok("channel show t c"))
                .contains("order-by=json:/k", "delayed-retry-min=2000", "delayed-retry-factor=1.5")
                .doesNotContain("dedup");
        assertThat(fails("topic create u max-length=1")).contains("only arguments for keys");
        assertThat(fails("queue create r order-by=customer")).contains("header:NAME");
    }

    @Test
    void aQueueShowsItsKeysAsText() throws Exception {
        ok("queue create q order-by=json:/k dedup-window=1h dedup-by=json:/n");
        var channel = channel();
        for (int number : new int[] {1, 2, 3, 3}) {
            channel.basicPublish("", "q", null, ("{\"k\":\"\\u001b[2Jann\",\"n\":" + number + "}").getBytes(UTF_8));
        }
        channel.basicPublish("", "q", null, "{\"k\":\"bob\"}".getBytes(UTF_8));
        channel.basicGet("q", false);

        assertThat(ok("queue show q"))
                .contains("[2Jann: 2 messages behind one that is unacknowledged", "1 not stored")
                .containsPattern("ORDER KEY .*\n.*ann +2 +1.*\nbob +1 +0")
                .doesNotContain("\u001b");
        assertThat(json("queue show q").at("/keys/by_order/1/key").asText()).isEqualTo("bob");
    }

    @Test
    void queues() throws Exception {
        assertThat(ok("queue create orders message-ttl=10m max-length-bytes=512MB x-own=7 --quorum"))
                .isEqualTo("Created queue 'orders'.\n");
        assertThat(ok("queue create mail")).startsWith("Created");
        assertThat(json("queue create mail").get("created").asBoolean()).isFalse();
        ok("publish queue:orders hello");

        assertThat(rows("queues --sort ready -n 1"))
                .singleElement()
                .asString()
                .startsWith("orders quorum 1 0 5 B")
                .endsWith("no consumers");
        assertThat(json("queue list --match AI").findValuesAsText("name")).containsExactly("mail");
        assertThat(ok("queue show orders"))
                .contains("1 ready", "x-max-length-bytes=512000000 x-message-ttl=600000 x-own=7");
        assertThat(fails("queue create mail max-length=1")).startsWith("1 inequivalent arg 'x-max-length'");
        assertThat(fails("queue delete orders --if-empty")).endsWith("not empty");

        ok("queue delete orders");
        ok("queue remove mail");
        assertThat(json("queues")).isEmpty();
        assertThat(run("queues")).isEqualTo(new Run(0, "", "There are no queues.\n"));
    }

    @Test
    void namesInAnyScriptLineUpAndControlCharactersAreSpelledOut() throws Exception {
        for (String name : List.of("注文", "e\u0301", "a\u001b[2J", "b\u009b\u202e")) {
            ok("queue create " + name);
        }

        assertThat(ok("queues")
                        .lines()
                        .map(line -> line.substring(38, line.indexOf(line.startsWith("VHOST") ? "READY" : "    0"))
                                .replaceFirst(" +$", "")))
                .containsExactly("NAME", "a\\u001b[2J", "b\\u009b\\u202e", "e\u0301", "注文");
        assertThat(ok("queues"))
                .contains(
                        "注文" + " ".repeat(15) + "0", "e\u0301" + " ".repeat(18) + "0", "\\u202e" + " ".repeat(6) + "0");
        assertThat(ok("queues --json")
                        + ok("export")
                        + run("queue show x\u001b").err())
                .doesNotContain("\u001b", "\u009b", "\u202e");
        assertThat(json("queues").findValuesAsText("name")).contains("a\u001b[2J", "b\u009b\u202e");
    }

    @Test
    void exchangesAndBindings() {
        ok("exchange create events --type headers");
        ok("queue create q");
        ok("binding add events queue:q --key a/b x-match=all n=1");
        ok("binding add amq.topic exchange:events --key #");

        ok("publish exchange:amq.topic hello --key k -H n=1");

        assertThat(rows("exchanges --match events")).singleElement().asString().startsWith("events headers 1 1 1");
        assertThat(rows("bindings"))
                .containsExactly("amq.topic exchange:events #", "events queue:q a/b n=1 x-match=all");
        assertThat(bodies("queue:q")).containsExactly("hello");
        assertThat(fails("binding delete events queue:q --key a/b")).contains("cannot find the binding");
        ok("binding delete events queue:q --key a/b x-match=all n=1");
        ok("exchange delete events");
        assertThat(rows("bindings")).isEmpty();
    }

    @Test
    void topicsAndChannels() {
        ok("topic create t --partitions 2 --max-age 2h --max-size 1GiB");
        ok("channel create t audit");
        ok("publish topic:t hello");

        assertThat(rows("topics")).singleElement().asString().startsWith("t 2 1 5 B 2h 1 1");
        assertThat(rows("groups")).singleElement().asString().startsWith("t audit channel 1 0");
        assertThat(ok("topic show t")).contains("1 message, 5 B", "PARTITION", "audit");
        assertThat(ok("groups show t audit")).contains("channel:t/audit", "1 ready");

        ok("channel delete t audit");
        assertThat(rows("groups")).isEmpty();
        ok("topic delete t");
        assertThat(fails("topic show t")).startsWith("1 no topic 't'");
    }

    @Test
    void linksAndLists() throws Exception {
        String id = json("link add exchange:amq.topic list@2:jobs --key order.# --old-end right")
                .get("id")
                .asText();
        ok("publish exchange:amq.topic --key order.new --lines", "first\r\n\nsecond");

        await().untilAsserted(() -> assertThat(bodies("list@2:jobs")).containsExactly("second", "first"));
        assertThat(rows("links"))
                .singleElement()
                .asString()
                .startsWith(id + " exchange:amq.topic list@2:jobs order.# 0 2");
        assertThat(rows("lists")).containsExactly("2 jobs 2");
        assertThat(fails("link add list@2:jobs exchange:amq.topic")).startsWith("1 ");

        ok("link remove " + id);
        assertThat(rows("links")).isEmpty();
    }

    @Test
    void aLinkForJobs() throws Exception {
        assertThat(fails("link add queue:mail list:bull:mail:wait"))
                .startsWith("1 ")
                .contains("--as bullmq:NAME");

        assertThat(ok("link add queue:mail list:bull:mail:wait --as bullmq:send"))
                .contains("as bullmq:send.");

        assertThat(rows("links"))
                .singleElement()
                .asString()
                .contains("list:bull:mail:wait bullmq:send 0")
                .doesNotContain("old end");
    }

    @Test
    void policies() throws Exception {
        ok("queue create orders");
        ok("policy set slow ^ord retention=90m max-publish-rate=500 --apply-to queues --priority 2");

        assertThat(rows("policies")).containsExactly("slow ^ord queues 2 max-publish-rate=500 retention=90m");
        assertThat(json("queue show orders").get("policy").asText()).isEqualTo("slow");
        assertThat(ok("policy set slow ^ord max-length=1")).startsWith("Updated");
        ok("policy delete slow");
        assertThat(rows("policies")).isEmpty();
    }

    @Test
    void usersPermissionsAndVhosts() {
        ok("user create ann --tags management", "s3cret@1\n");
        ok("permission set ann --configure ^mine --read .*");
        assertThat(rows("users")).contains("ann management");
        assertThat(ok("users --json")).doesNotContain("password");
        assertThat(rows("permissions")).contains("ann ^mine - .*");
        assertThat(fails("user create ann")).contains("already");

        assertThat(fails("queues --user ann")).contains("set BRAID_PASSWORD");
        String asAnn = " --url http://ann:s3cret@1@127.0.0.1:" + variables.get("BRAID_HTTP_PORT");
        ok("queue create mine" + asAnn);
        assertThat(fails("queue create theirs" + asAnn)).startsWith("1 configure access");
        assertThat(fails("users" + asAnn)).contains("needs the tag 'administrator'");
        assertThat(fails("queues" + asAnn.replace("@1@", "@")))
                .contains("refused the login of user 'ann'")
                .doesNotContain("s3cret");
        ok("user update ann --tags administrator");
        ok("user update ann --secret-key", "key");
        ok("users" + asAnn);

        ok("permission delete ann");
        ok("user delete ann");
        assertThat(rows("users")).containsExactly("guest administrator");
        assertThat(ok("vhosts")).contains(vhost());
        ok("vhost delete " + vhost());
        assertThat(ok("vhosts")).doesNotContain(vhost());
    }

    @Test
    void connectionsConsumersAndStatus() throws Exception {
        ok("queue create q");
        var channel = channel();
        channel.basicQos(5);
        channel.basicConsume("q", false, "tag", (tag, delivery) -> {}, tag -> {});
        ok("publish queue:q hello");

        String client = rows("connections").get(0).split(" ", 2)[0];
        assertThat(rows("connections"))
                .singleElement()
                .asString()
                .contains("AMQP guest")
                .endsWith("worker");
        assertThat(rows("consumers")).containsExactly("q " + client + " guest 1 5 tag");
        assertThat(ok("status"))
                .contains(
                        "is healthy",
                        "1 unacknowledged",
                        "queue:q",
                        "127.0.0.1:" + broker.addresses().get("amqp").getPort());

        ok("connection close " + client);
        await().until(() -> !channel.isOpen());
        assertThat(json("status").at("/messages/unacknowledged").asInt()).isZero();

        ok("publish list:jobs hello");
        assertThat(ok("status")).contains("LARGEST IN REDIS").containsPattern("jobs +list +0 +1 +0");
    }

    @Test
    void exportAndImport() throws Exception {
        ok("queue create q");
        ok("link add exchange:amq.fanout queue:q");
        Path file = folder.resolve("definitions.json");
        ok("export " + file);
        ok("vhost create copy");

        assertThat(ok("import " + file + " --vhost copy --dry-run"))
                .isEqualTo("Would import 1 queue, 1 link; found 1 as defined.\n");
        assertThat(ok("import " + file + " --vhost copy")).isEqualTo("Imported 1 queue, 1 link; found 1 as defined.\n");
        assertThat(ok("export --vhost copy")).isEqualTo(Files.readString(file));
        assertThat(ok("import -", "{\"queues\": [{\"name\": \"q\"}, {\"name\": \"amq.q\"}]}"))
                .startsWith("Imported nothing new; found 1 as defined.\nSkipped queue 'amq.q'");
        Files.writeString(file, "{\"braid_links\": [{\"source\": \"queue:q\", \"destination\": \"queue:q\"}]}");
        assertThat(fails("import " + file)).contains("was imported: the link from queue:q to queue:q");
        assertThat(fails("import " + Files.writeString(file, "{\"queues\": [{}]}")))
                .endsWith("was imported: queues[0]: 'name' is missing");
        assertThat(fails("import " + folder.resolve("none"))).endsWith("no such file or folder");
    }

    @Test
    void anExportIsItsOwnersAloneEvenOverAnOpenFileOrThroughALink() throws Exception {
        Path file = Files.createFile(folder.resolve("open.json"));
        for (Path target : List.of(file, Files.createSymbolicLink(folder.resolve("link.json"), file))) {
            Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));

            ok("export " + target);

            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
            assertThat(file).content().isEqualTo(ok("export"));
        }
    }

    @Test
    void settingsWithoutEffectAreNamedAndUnknownOnesRefused() {
        assertThat(run("policy set p ^q ha-mode=all max-length=1").err()).endsWith("no effect here: ha-mode.\n");
        assertThat(run("queue create q x-queue-mode=lazy").err()).endsWith("no effect here: x-queue-mode.\n");

        assertThat(rows("policies")).singleElement().asString().endsWith("ha-mode has no effect");
        assertThat(ok("queue show q")).containsPattern("No effect:? +x-queue-mode");
        assertThat(fails("policy set p ^q max-lenght=1")).endsWith("did you mean max-length?");
    }

    @Test
    void anAddressSaysWhetherAQueueOrATopicIsBound() {
        ok("topic create t");

        assertThat(fails("binding add amq.fanout queue:t")).endsWith("but a topic has that name");
        assertThat(fails("queue delete t")).endsWith("but a topic has that name");
        ok("queue create q");
        ok("topic create q");
        ok("binding add amq.fanout topic:q");

        assertThat(rows("bindings")).containsExactly("amq.fanout topic:q");
        assertThat(fails("binding delete amq.fanout queue:q")).contains("cannot find the binding");
        ok("binding delete amq.fanout topic:q");
    }

    @Test
    void aVhostsDefaultQueueTypeGivesWayToAFlag() throws Exception {
        assertThat(ok("vhost set " + vhost() + " --default-queue-type quorum")).startsWith("Updated");
        ok("queue create a");
        ok("queue create b --classic");

        assertThat(json("queues").findValuesAsText("type")).containsExactly("quorum", "classic");
    }

    @Test
    void aTenantIsGivenLimitsAnOperatorPolicyAndATopicPermission() throws Exception {
        ok("vhost limit " + vhost() + " max-queues=1 max-connections=5");
        ok("vhost limit " + vhost() + " max-connections=none");
        ok("vhost set " + vhost() + " --protected");
        ok("vhost set " + vhost() + " --tracing");
        ok("operator-policy set cap ^q max-length=3");
        ok("topic-permission set guest amq.topic --write ^{username}");
        ok("user limit guest max-channels=5000");
        ok("queue create q");

        assertThat(fails("queue create r")).contains("queue limit");
        assertThat(fails("vhost delete " + vhost())).contains("protected from deletion");
        assertThat(fails("vhost limit " + vhost() + " max-queues=9 max-channels=1"))
                .contains("no limit 'max-channels'");
        assertThat(rows("vhosts")).anyMatch(row -> row.matches(".* max-queues=1 .*protected.*tracing"));
        assertThat(rows("users")).anyMatch(row -> row.endsWith("max-channels=5000"));
        assertThat(rows("queues")).singleElement().asString().endsWith("operator policy cap");
        assertThat(ok("queue show q")).contains("cap", "max-length=3");
        assertThat(rows("topic-permissions")).singleElement().asString().endsWith("guest amq.topic ^{username} -");

        ok("user limit guest max-channels=none");
        ok("topic-permission delete guest amq.topic");
        ok("operator-policy delete cap");
        ok("vhost set " + vhost() + " --no-protected");
        assertThat(json("operator-policies")).isEmpty();
        assertThat(json("topic-permissions")).isEmpty();
    }

    @Test
    void aMistakeGivesOneLine() {
        assertThat(fails("queue crate q")).isEqualTo("2 crate is not a command of braid queue; did you mean create?");
        assertThat(fails("queue create q mesage-ttl=1m")).endsWith("did you mean message-ttl?");
        assertThat(fails("queue create q message-ttl=soon")).startsWith("2 'soon' is no length of time");
        assertThat(fails("queues --sort colour")).startsWith("2 there is no column 'colour'; sort by vhost, name");
        assertThat(fails("peek orders")).startsWith("2 'orders' does not say what it is");
        assertThat(fails("pause list:l")).startsWith("2 this does not work on list:l");
        assertThat(fails("queue delete ")).isEqualTo("1 a name cannot be empty");
        assertThat(fails("redrive queue:q --text ")).contains("cannot be empty");
        assertThat(fails("status --url ftp://guest:s3cret@127.0.0.1:" + variables.get("BRAID_HTTP_PORT")))
                .contains("not valid")
                .doesNotContain("s3cret");
        assertThat(fails("status --url 127.0.0.1:"
                        + broker.addresses().get("nsq-http").getPort()))
                .contains("is not Braid's HTTP port");
    }

    @Test
    void aBrokerThatHasStoppedIsReported(@TempDir Path dataDir) throws Exception {
        String url;
        try (Broker other = start(dataDir)) {
            url = "http://127.0.0.1:" + other.addresses().get("http").getPort();
        }

        assertThat(fails("status --url " + url)).startsWith("1 no broker answers at " + url);
    }

    @Test
    void everyCommandHasHelpAndCompletion() {
        CommandLine root = Braid.commandLine(() -> new Shell(Map.of(), InputStream.nullInputStream(), null));

        root.getSubcommands().values().stream().distinct().forEach(command -> {
            assertThat(root.getUsageMessage()).contains("\n  " + command.getCommandName() + " ");
            Stream.concat(Stream.of(command), command.getSubcommands().values().stream())
                    .forEach(each ->
                            assertThat(each.getUsageMessage()).doesNotContain("%n", "%%", "A message broker on"));
        });
        assertThat(ok("completion")).contains("complete -F _complete_braid", "_picocli_braid_topic_spread", "--since");
    }
}
