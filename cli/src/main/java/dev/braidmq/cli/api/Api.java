package dev.braidmq.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.cli.terminal.CommandFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/** A broker's HTTP API. Whatever goes wrong becomes a {@link CommandFailure}. */
public final class Api {
    public static final String OWN = "/api/braid/v1";

    private static final int CONNECT_MILLIS = 5000;

    /** Spreading a large backlog is one request. */
    private static final int ANSWER_MILLIS = 3_600_000;

    /** Reads a successful answer. */
    public interface Reader<T> {
        T read(HttpURLConnection answer, InputStream body) throws IOException;
    }

    private final Endpoint endpoint;
    private final Consumer<HttpsURLConnection> trust;
    private final ObjectMapper mapper = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    Api(Endpoint endpoint) {
        this.endpoint = endpoint;
        Trust given = endpoint.trust();
        this.trust = given == null || !endpoint.url().startsWith("https:") ? connection -> {} : given.read();
    }

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Returns names as parts of a path, each after a slash. */
    public static String parts(String... names) {
        if (Arrays.asList(names).contains("")) {
            throw new CommandFailure("a name cannot be empty");
        }
        return Stream.of(names).map(name -> "/" + escape(name)).collect(Collectors.joining());
    }

    /** Returns a path with one more parameter, unless that has no value. */
    public static String with(String path, String parameter, @Nullable Object value) {
        return value == null
                ? path
                : path + (path.contains("?") ? "&" : "?") + parameter + "=" + escape(value.toString());
    }

    public String url() {
        return endpoint.url();
    }

    public JsonNode get(String path) {
        return send("GET", path, null);
    }

    public JsonNode post(String path, JsonNode body) {
        return send("POST", path, body.toString().getBytes(UTF_8));
    }

    /** The answer to a PUT: whether the thing is new, and the settings that do nothing, if there are any. */
    record Stored(boolean isNew, @Nullable String ignored) {}

    public Stored put(String path, JsonNode body) {
        return call(
                "PUT",
                path,
                body.toString().getBytes(UTF_8),
                (answer, in) -> new Stored(answer.getResponseCode() == 201, answer.getHeaderField("braid-ignored")));
    }

    public JsonNode send(String method, String path, byte @Nullable [] body) {
        return call(method, path, body, (answer, in) -> mapper.readTree(in));
    }

    /** Hands over the wanted rows of a list as they arrive, up to a limit. */
    public void each(String path, long limit, Predicate<JsonNode> wanted, Consumer<JsonNode> taker) {
        call("GET", path, null, (answer, in) -> {
            try (MappingIterator<JsonNode> rows =
                    mapper.readerFor(JsonNode.class).readValues(in)) {
                for (long count = 0; count < limit && rows.hasNextValue(); ) {
                    JsonNode row = rows.nextValue();
                    if (wanted.test(row)) {
                        taker.accept(row);
                        count++;
                    }
                }
            }
            return true;
        });
    }

    public <T> T call(String method, String path, byte @Nullable [] body, Reader<T> reader) {
        try {
            HttpURLConnection request = open(method, path, body);
            if (request.getResponseCode() / 100 != 2) {
                throw new CommandFailure(reasonOf(request));
            }
            try (InputStream in = request.getInputStream()) {
                return reader.read(request, in);
            }
        } catch (ConnectException e) {
            throw new CommandFailure(
                    "no broker answers at " + url() + "; start one with braid serve, or pass --url", e);
        } catch (UnknownHostException e) {
            throw new CommandFailure("there is no host " + e.getMessage() + "; check --url and BRAID_URL", e);
        } catch (JsonProcessingException e) {
            throw new CommandFailure(notBraid(), e);
        } catch (IOException e) {
            if (e.getCause() instanceof CertificateException refused) {
                throw new CommandFailure(distrust(refused), e);
            }
            throw new CommandFailure(
                    "lost the broker at " + url() + " (" + e.getMessage() + "); check that this is its "
                            + (url().startsWith("https:") ? "HTTPS" : "HTTP") + " port, and see its log",
                    e);
        }
    }

    private HttpURLConnection open(String method, String path, byte @Nullable [] body) throws IOException {
        HttpURLConnection request =
                (HttpURLConnection) URI.create(url() + path).toURL().openConnection(Proxy.NO_PROXY);
        byte[] credentials = (endpoint.user() + ":" + endpoint.password()).getBytes(UTF_8);
        if (request instanceof HttpsURLConnection secure) {
            trust.accept(secure);
        }
        request.setRequestMethod(method);
        request.setConnectTimeout(CONNECT_MILLIS);
        request.setReadTimeout(ANSWER_MILLIS);
        request.setInstanceFollowRedirects(false);
        request.setRequestProperty(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials));
        if (body != null) {
            request.setRequestProperty("Content-Type", "application/json");
            request.setDoOutput(true);
            try (OutputStream out = request.getOutputStream()) {
                out.write(body);
            }
        }
        return request;
    }

    private String reasonOf(HttpURLConnection refused) throws IOException {
        try (InputStream in = refused.getErrorStream()) {
            JsonNode error = in == null ? mapper.missingNode() : mapper.readTree(in);
            String reason =
                    error.path(error.has("detail") ? "detail" : "reason").asText();
            if (reason.equals("Login failed")) {
                return url() + " refused the login of user '" + endpoint.user()
                        + "'; pass --user and set BRAID_PASSWORD";
            }
            return reason.isEmpty() ? notBraid() : reason;
        }
    }

    private String distrust(Throwable refusal) {
        Throwable cause = refusal.getCause();
        return cause != null
                ? distrust(cause)
                : "the certificate of " + url() + " is not trusted (" + refusal.getMessage()
                        + "); pass --ca-file with its authority's, and --url with a name that it has";
    }

    private String notBraid() {
        return "what answers at " + url() + " is not Braid's HTTP port; pass --url with that";
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
