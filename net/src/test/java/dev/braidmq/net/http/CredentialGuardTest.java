package dev.braidmq.net.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The calls are made up, since every socket of a test is on loopback. */
class CredentialGuardTest {
    private final HttpService service = new HttpService() {
        @Override
        public int maxBodyBytes() {
            return 0;
        }

        @Override
        public CompletableFuture<HttpAnswer> answer(HttpCall call) {
            boolean isLetIn = call.uri().equals("/health") || call.credentials().isPresent();
            return CompletableFuture.completedFuture(refusal(isLetIn ? 200 : 401, "served"));
        }

        @Override
        public HttpAnswer refusal(int status, String reason) {
            return new HttpAnswer(status, Map.of(), reason.getBytes(UTF_8));
        }
    };

    @ParameterizedTest
    @CsvSource({
        "192.0.2.1, false, /api, Basic YTpi, 403",
        "192.0.2.1, false, /health, Bearer token, 403",
        "192.0.2.1, false, /api, , 403",
        "192.0.2.1, false, /health, , 200",
        "192.0.2.1, true, /api, Basic YTpi, 200",
        "192.0.2.1, true, /api, , 401",
        "127.0.0.1, false, /api, Basic YTpi, 200",
        "::1, false, /api, , 401"
    })
    void credentialsAreNeitherTakenNorAskedForInTheClear(
            String host, boolean isHttps, String path, String authorization, int status) throws Exception {
        var address = new InetSocketAddress(InetAddress.getByName(host), 1);
        var headers = new DefaultHttpHeaders();
        if (authorization != null) {
            headers.add("authorization", authorization);
        }

        HttpAnswer answer = new CredentialGuard(service, "--https-port", () -> 15671)
                .answer(new HttpCall("GET", path, headers, new byte[0], address, address, isHttps))
                .join();

        assertThat(answer.status()).isEqualTo(status);
        assertThat(new String(answer.body(), UTF_8))
                .endsWith(status == 403 ? "port 15671, or start the broker with --https-port off" : "served");
    }
}
