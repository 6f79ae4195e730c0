package dev.braidmq.bench.soak;

import dev.braidmq.bench.harness.BrokerProcess;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;

/** An operator's login, with two tabs that ask what the console's pages ask: one on the overview, one on tour. */
final class Console {
    private static final String OWN = "/api/braid/v1/";
    private static final Duration PAGE_PERIOD = Duration.ofMillis(2500);
    private static final Duration SESSION_PERIOD = Duration.ofSeconds(5);
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(20);
    private static final Duration HISTORY_OVERLAP = Duration.ofSeconds(15);
    private static final int POLLS_PER_PAGE = 4;
    private static final String TABLE = "&sort_reverse=true&page=1&page_size=50";
    private static final List<String> OVERVIEW = List.of(OWN + "status", OWN + "attention", OWN + "history?since=");
    private static final List<List<String>> TOUR = List.of(
            OVERVIEW,
            List.of(OWN + "flow/%2F"),
            List.of(OWN + "queues?sort=backlog" + TABLE),
            List.of(
                    OWN + "queues/%2F/" + Amqp.QUEUE,
                    OWN + "attention/%2F?id=queue:" + Amqp.QUEUE,
                    OWN + "consumers/%2F?address=queue:" + Amqp.QUEUE,
                    OWN + "history/%2F/queue?name=" + Amqp.QUEUE + "&since="),
            List.of(OWN + "topics?sort=max_lag" + TABLE),
            List.of(OWN + "groups?sort=backlog" + TABLE),
            List.of(OWN + "lists?sort=length" + TABLE),
            List.of("/api/exchanges?sort=bindings" + TABLE),
            List.of("/api/connections?sort=protocol" + TABLE));

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String origin;
    private String cookie = "";
    private int tourPolls;

    Console(BrokerProcess broker) {
        origin = "http://127.0.0.1:" + broker.address("http").getPort();
    }

    void logIn() throws IOException, InterruptedException {
        cookie = send("POST", OWN + "session", "{\"username\": \"guest\", \"password\": \"guest\"}")
                .headers()
                .firstValue("set-cookie")
                .orElseThrow(() -> new IOException("the login set no cookie"))
                .replaceFirst(";.*", "");
    }

    void limitRetention(int seconds) throws IOException, InterruptedException {
        String definition = "{\"max-age\": \"" + seconds + "s\"}";
        send(
                "PUT",
                "/api/policies/%2F/soak",
                "{\"pattern\": \"^soak-\", \"apply-to\": \"streams\", \"definition\": " + definition + "}");
    }

    void start(ClientThreads threads) {
        threads.repeat("the console's overview", Duration.ZERO, PAGE_PERIOD, () -> poll(OVERVIEW, false));
        threads.repeat("the console's tour", Duration.ZERO, PAGE_PERIOD, this::tour);
        threads.repeat("the console's session", Duration.ZERO, SESSION_PERIOD, () -> send("GET", OWN + "session", ""));
    }

    private void tour() throws IOException, InterruptedException {
        poll(TOUR.get(tourPolls / POLLS_PER_PAGE % TOUR.size()), tourPolls % POLLS_PER_PAGE == 0);
        tourPolls++;
    }

    /** A page asks for all of a history as it opens, and then only for the newest steps. */
    private void poll(List<String> routes, boolean isOpening) throws IOException, InterruptedException {
        long sinceMillis = isOpening ? 0 : System.currentTimeMillis() - HISTORY_OVERLAP.toMillis();
        for (String route : routes) {
            send("GET", route.endsWith("since=") ? route + sinceMillis : route, "");
        }
    }

    private HttpResponse<String> send(String method, String route, String json)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(origin + route))
                .method(method, HttpRequest.BodyPublishers.ofString(json))
                .headers("x-braid-console", "1", "content-type", "application/json", "cookie", cookie)
                .timeout(ANSWER_LIMIT)
                .build();
        HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() >= 300) {
            throw new IOException(method + " " + route + " got " + response.statusCode() + ": " + response.body());
        }
        return response;
    }
}
