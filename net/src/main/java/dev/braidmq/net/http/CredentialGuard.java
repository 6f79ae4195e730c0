package dev.braidmq.net.http;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;

/**
 * Keeps credentials off the network, for a service that has an HTTPS port. Its plain port neither takes them from beyond
 * loopback nor asks for them, since a browser would then have its user type a password.
 */
public final class CredentialGuard implements HttpService {
    private final HttpService service;
    private final String portFlag;
    private final IntSupplier httpsPort;

    public CredentialGuard(HttpService service, String portFlag, IntSupplier httpsPort) {
        this.service = service;
        this.portFlag = portFlag;
        this.httpsPort = httpsPort;
    }

    @Override
    public int maxBodyBytes() {
        return service.maxBodyBytes();
    }

    @Override
    public int maxBodyBytes(String method, String uri) {
        return service.maxBodyBytes(method, uri);
    }

    @Override
    public CompletableFuture<HttpAnswer> answer(HttpCall call) {
        if (call.isHttps() || call.remote().getAddress().isLoopbackAddress()) {
            return service.answer(call);
        } else if (service.logsIn(call)) {
            return CompletableFuture.completedFuture(useHttps());
        }
        return service.answer(call).thenApply(answer -> answer.status() == 401 ? useHttps() : answer);
    }

    @Override
    public HttpAnswer refusal(int status, String reason) {
        return service.refusal(status, reason);
    }

    private HttpAnswer useHttps() {
        return refusal(
                403,
                "this port is not encrypted, so it takes credentials only from loopback; use https:// and port "
                        + httpsPort.getAsInt() + ", or start the broker with " + portFlag + " off");
    }
}
