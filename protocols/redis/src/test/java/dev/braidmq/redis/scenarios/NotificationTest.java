package dev.braidmq.redis.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Keyspace notifications. The comparison with Redis in compat/ checks the events of each command. */
class NotificationTest extends WithRedis {
    private static final String SET = "CONFIG SET notify-keyspace-events";
    private static final String GET = "CONFIG GET notify-keyspace-events";

    @Test
    void keyThatNobodyTouchesIsAnnouncedAsItExpiresAlsoAfterARestart() throws Exception {
        connect()
                .expect(GET, "[notify-keyspace-events ]")
                .ok(SET + " Egx")
                .ok("SELECT 2")
                .ok("SET session 1 EX 3600");
        restart();
        var client = connect().expect(GET, "[notify-keyspace-events gxE]");
        var listener = listen(connect(), "__keyevent@*__:*");

        broker.advance(Duration.ofMinutes(61));

        assertThat(listener.read()).isEqualTo("[pmessage __keyevent@*__:* __keyevent@2__:expired session]");
        client.ok(SET + " ").ok("SET k v").expect("DEL k", ":1").expect("PUBLISH __keyevent@0__:end -", ":1");
        assertThat(listener.read()).contains(":end");
    }

    @Test
    void definitionsCarryTheSetting() throws Exception {
        var client = connect().ok(SET + " Egx");
        var exported = broker.http().get("/api/definitions");
        assertThat(exported.get("braid_redis")).hasToString("[{\"vhost\":\"/\",\"notify_keyspace_events\":\"gxE\"}]");
        var ofVhost = broker.http().get("/api/definitions/%2F");
        client.ok(SET + " ");

        broker.http().post("/api/definitions", exported);
        client.expect(GET, "[notify-keyspace-events gxE]");

        broker.http().vhost("shop");
        broker.http().post("/api/definitions/shop", ofVhost);
        assertThat(broker.http().get("/api/definitions").findValuesAsText("notify_keyspace_events"))
                .containsExactly("gxE", "gxE");
        var wrong = Map.of("braid_redis", List.of(Map.of("vhost", "/", "notify_keyspace_events", "E?")));
        assertThat(broker.http().send("POST", "/api/definitions", wrong).body()).contains("letters among");
    }

    @Test
    void subscriberHearsOnlyOfTheKeysThatItMayReadInItsOwnVhost() throws Exception {
        broker.http().user("app", "secret");
        broker.http().permit("app", "/", "^own", ".*", "^own");
        broker.http().user("other", "secret");
        broker.http().vhost("shop");
        broker.http().permit("other", "shop", ".*", ".*", ".*");
        broker.http().delete("/api/permissions/%2F/other");
        var app = connect().ok("AUTH app secret");
        assertThat(app.ask(SET + " KE$")).startsWith("-NOPERM");
        var client = connect().ok(SET + " KE$");
        app.ok(SET + " $EK").expect("SUBSCRIBE __keyevent@0__:set", "[subscribe __keyevent@0__:set :1]");
        app.expect("PSUBSCRIBE __keyspace*", "[psubscribe __keyspace* :2]");

        var other = connect().ok("AUTH other secret").expect(GET, "[notify-keyspace-events ]");
        other.ok(SET + " KEA").ok("SET own-elsewhere 1");
        client.ok("SET hidden 1")
                .expect("PUBLISH __keyevent@0__:set own-forged", ":0")
                .ok("SET own 1");

        assertThat(app.read()).isEqualTo("[pmessage __keyspace* __keyspace@0__:own set]");
        assertThat(app.read()).isEqualTo("[message __keyevent@0__:set own]");
    }

    /** The commands are those that each library sends, or that its script runs, for a job without options. */
    @Test
    void linkThatMakesJobsNotifiesAsTheLibrarysOwnCommandsDo() throws Exception {
        var client = connect().ok(SET + " EAn");
        var libraries = Map.of(
                "bullmq:send bull:q:wait",
                "INCR bull:q:id, HSETNX bull:q:meta opts.maxLenEvents 10000, HMSET bull:q:# name send,"
                        + " XADD bull:q:events * event added, LPUSH bull:q:wait #, ZADD bull:q:marker 0 0,"
                        + " XADD bull:q:events MAXLEN ~ 10000 * event waiting",
                "sidekiq:Job queue:default",
                "SADD queues default, LPUSH queue:default job",
                "celery:task celery",
                "LPUSH celery task");
        var ofLink = listen(connect(), "__keyevent@1__:*");
        var ofLibrary = listen(connect(), "__keyevent@2__:*");
        for (var library : libraries.entrySet()) {
            var format = library.getKey().split(" ", -1)[0];
            var list = library.getKey().split(" ", -1)[1];
            broker.http()
                    .post(
                            "/api/braid/v1/links/%2F",
                            Map.of("source", "list:" + format, "destination", "list@1:" + list, "as", format));
            client.ok("SELECT 0").expect("RPUSH " + format + " a b", ":2").ok("SELECT 1");
            eventually(() -> client.expect("LLEN " + list, ":2"));
            client.ok("SELECT 2");
            for (var id : List.of("1", "2")) {
                for (var command : library.getValue().replace("#", id).split(", ", -1)) {
                    assertThat(client.ask(command)).doesNotStartWith("-");
                }
            }

            assertThat(heard(ofLink, client, 1)).contains("lpush " + list + "]").isEqualTo(heard(ofLibrary, client, 2));
        }
    }

    /** Returns the events and keys that a listener to a database has been sent so far. */
    private static List<String> heard(RespSocket listener, RespSocket client, int database) throws IOException {
        client.expect("PUBLISH __keyevent@" + database + "__:end -", ":1");
        List<String> events = new ArrayList<>();
        for (var message = listener.read(); !message.contains("__:end"); message = listener.read()) {
            events.add(message.substring(message.lastIndexOf("__:") + 3));
        }
        return events;
    }

    @Test
    void settingKeepsItsClassesOnAndLinksNotifyToo() throws Exception {
        broker.set("redis-notify-keyspace-events", "Klg");
        var client = connect().expect(GET, "[notify-keyspace-events glK]");
        assertThat(client.ask(SET + " Ex")).contains("--redis-notify-keyspace-events keeps 'glK' on");
        assertThat(client.ask(SET + " Klg?")).contains("Invalid event class character");
        broker.http().post("/api/braid/v1/links/%2F", Map.of("source", "list:a", "destination", "list:b"));
        var listener = listen(connect(), "*");

        client.ok(SET + " Klgm").expect("GET none", "nil").expect("RPUSH a job", ":1");

        for (var event : new String[] {"none keymiss", "a rpush", "b rpush", "a lpop", "a del"}) {
            assertThat(listener.read()).isEqualTo("[pmessage * __keyspace@0__:" + event + "]");
        }
    }

    private static RespSocket listen(RespSocket client, String pattern) throws IOException {
        return client.expect("PSUBSCRIBE " + pattern, "[psubscribe " + pattern + " :1]");
    }
}
