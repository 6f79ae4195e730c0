package dev.braidmq.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.net.http.HttpAnswer;
import dev.braidmq.net.http.HttpCall;
import dev.braidmq.net.http.HttpProtocol;
import dev.braidmq.net.http.HttpService;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A service that logs a record for each request, and answers with its path. */
class HttpTest extends WithNetwork implements HttpService {
    @Test
    void anAnswerWaitsForTheCommit() throws Exception {
        Socket client = connect(Duration.ofMinutes(1));

        send(client, "GET /a HTTP/1.1\r\nConnection: close\r\n\r\n");
        awaitTurnAt(1);
        assertThat(arrived(client)).isEmpty();

        commitUpTo(1);
        assertThat(rest(client)).startsWith("HTTP/1.1 200").endsWith("/a");
    }

    @Test
    void oneThatIsMarkedAtOnceDoesNot() throws Exception {
        Socket client = connect(Duration.ofMinutes(1));

        send(client, "GET /health HTTP/1.1\r\nConnection: close\r\n\r\n");

        assertThat(rest(client)).startsWith("HTTP/1.1 200").endsWith("/health");
    }

    @Test
    void pipelinedRequestsAreHandledOneAtATimeAndAnsweredInOrder() throws Exception {
        Socket client = connect(Duration.ofMinutes(1));
        send(client, "GET /a HTTP/1.1\r\n\r\nGET /health HTTP/1.1\r\nConnection: close\r\n\r\n");
        awaitTurnAt(1);
        assertThat(log.end).hasValue(1);

        commitUpTo(1);

        assertThat(rest(client)).containsSubsequence("/a", "HTTP/1.1 200", "/health");
    }

    @Test
    void aBodyThatIsTooLargeNeverReachesTheService() throws Exception {
        Socket client = connect(Duration.ofMinutes(1));

        send(client, "POST /a HTTP/1.1\r\nContent-Length: 9\r\n\r\n123456789");

        assertThat(rest(client)).startsWith("HTTP/1.1 413").endsWith("at most 8 bytes");
        assertThat(log.end).hasValue(0);
    }

    @Test
    void aClientThatSendsNoRequestInTimeIsClosed() throws Exception {
        Socket client = connect(Duration.ofMillis(200));

        assertThat(rest(client)).isEmpty();
    }

    @Override
    public int maxBodyBytes() {
        return 8;
    }

    @Override
    public CompletableFuture<HttpAnswer> answer(HttpCall call) {
        log.end.incrementAndGet();
        HttpAnswer answer = new HttpAnswer(200, Map.of(), call.uri().getBytes(US_ASCII));
        return CompletableFuture.completedFuture(call.uri().equals("/health") ? answer.atOnce() : answer);
    }

    @Override
    public HttpAnswer refusal(int status, String reason) {
        return new HttpAnswer(status, Map.of(), reason.getBytes(US_ASCII)).atOnce();
    }

    private Socket connect(Duration requestTimeout) throws IOException {
        return connect(listen(1, new HttpProtocol(this, gate, requestTimeout)));
    }

    private static String rest(Socket client) throws IOException {
        return read(client, Integer.MAX_VALUE);
    }
}
