package dev.braidmq.admin.console;

import static dev.braidmq.admin.routing.AccessLevel.ANYONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Failure;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.broker.protocol.SharedPorts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/** The console's files, from the class path. Each is read once, on the worker. */
final class Assets {
    /** Only the broker's own files run or load, no string becomes markup, and no other page may frame the console. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            + "require-trusted-types-for 'script'; trusted-types 'none'";

    private static final Pattern NAME = Pattern.compile("(?:[a-z]+/)?[a-z-]+\\.(html|js|css|svg)");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "svg", "image/svg+xml");

    /** Where the libraries are in their jars, at the versions that the module's pom names. */
    private static final Map<String, String> LIBRARIES = Map.of(
            "lib/preact.js", "/META-INF/resources/webjars/preact/10.26.4/dist/preact.module.js",
            "lib/hooks.js", "/META-INF/resources/webjars/preact/10.26.4/hooks/dist/hooks.module.js",
            "lib/htm.js", "/META-INF/resources/_static/htm/3.1.1/dist/htm.module.js",
            "lib/uplot.js", "/META-INF/resources/webjars/uplot/1.6.30/dist/uPlot.esm.js",
            "lib/uplot.css", "/META-INF/resources/webjars/uplot/1.6.30/dist/uPlot.min.css");

    private final AdminContext context;
    private final Map<String, Response> loaded = new HashMap<>();

    Assets(AdminContext context) {
        this.context = context;
    }

    void addTo(Routes routes) {
        routes.addSlow("GET /", ANYONE, request -> serve(request, "index.html"));
        routes.addSlow("GET /console/{name}", ANYONE, request -> serve(request, request.name()));
        routes.addSlow(
                "GET /console/{folder}/{name}",
                ANYONE,
                request -> serve(request, request.name("folder") + "/" + request.name()));
    }

    private CompletableFuture<Response> serve(Request request, String name) {
        Response known = loaded.get(name);
        return (known != null ? completedFuture(known) : context.offEngine(() -> read(name))).thenApply(file -> {
            loaded.put(name, file);
            boolean isCached = Objects.equals(
                    file.headers().get("etag"), request.call().headers().get("if-none-match"));
            return isCached ? new Response(304, file.headers(), new byte[0], null, false) : file;
        });
    }

    private Response read(String name) {
        Matcher parts = NAME.matcher(name);
        try (InputStream file = parts.matches()
                ? Assets.class.getResourceAsStream(LIBRARIES.getOrDefault(name, "web/" + name))
                : null) {
            if (file == null) {
                throw new Failure(404, "no such path");
            }
            byte[] bytes = switch (name) {
                case "lib/hooks.js" -> withPathToPreact(file.readAllBytes());
                case "core/protocols.js" -> withProtocols(file.readAllBytes());
                default -> file.readAllBytes();
            };
            CRC32C checksum = new CRC32C();
            checksum.update(bytes);
            return Response.bytes(Objects.requireNonNull(TYPES.get(parts.group(1))), bytes)
                    .with("etag", "\"" + Long.toHexString(checksum.getValue()) + "-" + bytes.length + "\"")
                    .with("cache-control", "no-cache")
                    .with("content-security-policy", POLICY)
                    .with("cross-origin-opener-policy", "same-origin")
                    .with("cross-origin-resource-policy", "same-origin")
                    .atOnce();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fills in the module's empty list from the descriptors. */
    private byte[] withProtocols(byte[] module) {
        byte[] list = Json.write(context.protocols().all().stream()
                .map(protocol -> Json.object()
                        .put("id", protocol.name())
                        .put("label", protocol.label())
                        .put("connection", protocol.connectionLabel())
                        .put(
                                "listener",
                                protocol.sharedPorts().map(SharedPorts::owner).orElse(protocol.name())))
                .toList());
        return new String(module, UTF_8)
                .replace("const DESCRIBED = [];", "const DESCRIBED = " + new String(list, UTF_8) + ";")
                .getBytes(UTF_8);
    }

    /** The hooks import Preact by name. A browser resolves that only through an import map, which is inline script. */
    private static byte[] withPathToPreact(byte[] module) {
        return new String(module, UTF_8)
                .replace("from\"preact\"", "from\"./preact.js\"")
                .getBytes(UTF_8);
    }
}
