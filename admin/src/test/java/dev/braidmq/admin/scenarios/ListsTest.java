package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ListsTest extends WithApi {
    private static final int MANY = 3000;

    @Test
    void aListLongerThanAnySliceComesWholeAndInOrder() throws Exception {
        var names =
                IntStream.range(0, MANY).mapToObj(i -> "q" + (i * 7919 % MANY)).toList();
        api().post(
                        "/api/definitions",
                        Map.of(
                                "queues",
                                names.stream().map(name -> Map.of("name", name)).toList()));
        client.fill("q77", "a", "b");
        client.fill("q2500", "a");

        assertThat(column(api().get("/api/queues/"), "name"))
                .isEqualTo(names.stream().sorted().toList());
        var deepest = own("/queues?sort=backlog&sort_reverse=true&page=1&page_size=3");
        assertThat(column(deepest.get("items"), "name")).containsExactly("q77", "q2500", "q0");
        assertThat(fields(deepest, "total_count", "page_count")).isEqualTo("3000 1000");
        assertThat(api().get("/api/overview").at("/queue_totals/messages").asInt())
                .isEqualTo(3);
    }

    @Test
    void namesAndColumnsNarrowAList() throws Exception {
        client.queue("Orders");
        client.queue("mail");

        assertThat(api().get("/api/queues?name=ORD&columns=name,message_stats.publish,message_stats.ack,absent"))
                .hasToString("[{\"name\":\"Orders\",\"message_stats\":{\"publish\":0,\"ack\":0}}]");
        assertThat(api().get("/api/queues?page=9").get("items")).isEmpty();
    }

    @Test
    void anOldClientGetsAListWithoutChunksAndHeadGetsNoBody() throws Exception {
        client.queue("q");

        assertThat(raw("GET /api/queues?columns=name HTTP/1.0", asGuest())).endsWith("\r\n\r\n[{\"name\":\"q\"}]");
        assertThat(raw("HEAD /api/queues HTTP/1.1", asGuest()))
                .startsWith("HTTP/1.1 200")
                .endsWith("\r\n\r\n")
                .doesNotContain("vhost");
    }

    @Test
    void aNameThatIsNotUtf8CanBeListedAndDeleted() throws Exception {
        api().put("/api/queues/%2F/a%FFb", Map.of());

        assertThat(api().send("GET", "/api/queues?columns=name", null).body())
                .isEqualToIgnoringCase("[{\"name\":\"a\\udcffb\"}]");
        api().delete("/api/queues/%2F/a%FFb");
        assertThat(api().get("/api/queues")).isEmpty();
    }
}
