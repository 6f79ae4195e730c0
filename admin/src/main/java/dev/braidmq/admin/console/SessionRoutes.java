package dev.braidmq.admin.console;

import static dev.braidmq.admin.routing.AccessLevel.ANYONE;
import static dev.braidmq.admin.routing.AccessLevel.MANAGEMENT;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Authentication;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Permission;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.net.http.HttpCall;
import io.netty.handler.codec.http.cookie.Cookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Logging in and out of the console.
 *
 * <p>The cookie counts only beside a header that no form or other site can add, and then nothing else counts, not even
 * Basic credentials that the browser remembers.
 */
public final class SessionRoutes implements Authentication.Scheme {
    private static final String HEADER = "x-braid-console";
    private static final String SESSION = " " + Routes.OWN + "/session";

    private final AdminContext context;
    private final Engine engine;
    private final ConsoleSessions sessions = new ConsoleSessions(this::passwordOf);

    public SessionRoutes(AdminContext context) {
        this.context = context;
        this.engine = context.engine();
    }

    public static boolean isFromConsole(HttpCall call) {
        return call.headers().contains(HEADER);
    }

    void addTo(Routes routes) {
        routes.addSlow("POST" + SESSION, ANYONE, this::begin);
        routes.add("GET" + SESSION, MANAGEMENT, this::describe);
        routes.add("DELETE" + SESSION, ANYONE, request -> {
            requireHeader(request.call());
            sessions.end(tokenOf(request.call()));
            return withCookie(request.call(), "; Max-Age=0");
        });
    }

    @Override
    public @Nullable CompletableFuture<Optional<Principal>> logIn(HttpCall call) {
        return call.headers().contains(HEADER) ? completedFuture(visitor(call)) : null;
    }

    /** To the console, 401 means only that it must log in, and never asks for the browser's own login box. */
    public Response adapt(HttpCall call, Response response) {
        if (response.status() != 401 || !call.headers().contains(HEADER)) {
            return response;
        }
        return call.uri().startsWith(Routes.OWN) || visitor(call).isEmpty()
                ? response.with("www-authenticate", "Cookie realm=\"Braid\"")
                : new Response(403, response.headers(), response.body(), null, false);
    }

    private Optional<Principal> visitor(HttpCall call) {
        return sessions.resume(tokenOf(call), context.uptimeMillis())
                .filter(principal -> context.engine().logins().serves(principal, call.isFromLoopback()));
    }

    private CompletableFuture<Response> begin(Request request) {
        HttpCall call = request.call();
        requireHeader(call);
        Form form = request.body();
        return context.engine()
                .logins()
                .logIn(
                        form.text("username"),
                        form.text("password"),
                        call.isFromLoopback(),
                        Authentication.originOf(call))
                .thenApply(outcome -> {
                    Principal principal = outcome.orElseThrow(() -> refusal(call, form));
                    MANAGEMENT.require(context.engine().logins(), principal);
                    sessions.end(tokenOf(call));
                    return withCookie(call, sessions.begin(principal, context.uptimeMillis()));
                });
    }

    private Failure refusal(HttpCall call, Form form) {
        return new Failure(
                401,
                context.engine()
                        .logins()
                        .whyBarred(form.text("username"), form.text("password"), call.isFromLoopback())
                        .orElse("the user name or the password is wrong"));
    }

    private Response describe(Request request) {
        ObjectNode session = Json.object().put("name", request.user());
        engine.logins().tagsOf(request.principal()).forEach(session.putArray("tags")::add);
        session.put(
                "serves_anonymous",
                context.engine()
                        .logins()
                        .anonymous(request.call().isFromLoopback())
                        .isPresent());
        ArrayNode vhosts = session.putArray("vhosts");
        for (String vhost : request.vhosts()) {
            Permission granted = engine.users().permissionOf(request.principal(), vhost);
            vhosts.addObject()
                    .put("name", vhost)
                    .put("configure", granted == null ? "" : granted.configure().source())
                    .put("write", granted == null ? "" : granted.write().source())
                    .put("read", granted == null ? "" : granted.read().source());
        }
        return Response.ok(session).atOnce();
    }

    private @Nullable PasswordHash passwordOf(String user) {
        try {
            return engine.users().get(user).password();
        } catch (Refusal deleted) {
            return null;
        }
    }

    private static void requireHeader(HttpCall call) {
        if (!call.headers().contains(HEADER)) {
            throw new Failure(403, "a session needs the header " + HEADER);
        }
    }

    private static String tokenOf(HttpCall call) {
        String name = cookieName(call);
        return ServerCookieDecoder.LAX.decodeAll(call.headers().get("cookie", "")).stream()
                .filter(cookie -> cookie.name().equals(name))
                .map(Cookie::value)
                .findFirst()
                .orElse("");
    }

    /**
     * A browser shares cookies between the ports of a host, where two brokers would log each other out. It lets only a
     * secure page of the very same host set one whose name begins with {@code __Host-}.
     */
    private static String cookieName(HttpCall call) {
        String port = call.headers().get("host", "").replaceFirst("^.*:", "");
        return (call.isHttps() ? "__Host-" : "") + (port.matches("\\d{1,5}") ? "braid-" + port : "braid");
    }

    private static Response withCookie(HttpCall call, String value) {
        String secure = call.isHttps() || call.headers().get("origin", "").startsWith("https:") ? "; Secure" : "";
        return Response.done()
                .with("set-cookie", cookieName(call) + "=" + value + "; Path=/; HttpOnly; SameSite=Strict" + secure)
                .atOnce();
    }
}
