package dev.braidmq.broker.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jwt.JWTClaimsSet;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.engine.access.Scopes;
import dev.braidmq.engine.access.Token;
import dev.braidmq.engine.value.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says whether a token is meant for this broker, and finds its user and scopes where RabbitMQ does. */
final class ClaimRules {
    private static final int MAX_SCOPES = 2048;
    private static final int MAX_NAME_BYTES = 255;

    private final String audience;
    private final @Nullable String issuer;
    private final String prefix;
    private final List<String> scopeClaims;
    private final List<String> nameClaims;

    ClaimRules(Settings settings) {
        this.audience = Objects.requireNonNull(settings.text(Setting.OAUTH2_RESOURCE_SERVER_ID));
        this.issuer = settings.text(Setting.OAUTH2_ISSUER);
        String given = Objects.requireNonNullElse(settings.text(Setting.OAUTH2_SCOPE_PREFIX), audience + ".");
        this.prefix = given.equals("none") ? "" : given;
        this.scopeClaims =
                listed(settings.text(Setting.OAUTH2_SCOPE_CLAIMS), "scope", "authorization.permissions.scopes");
        this.nameClaims = listed(settings.text(Setting.OAUTH2_USERNAME_CLAIMS), "sub", "client_id");
    }

    static Refusal refusal(String reason) {
        return new Refusal(Refusal.Kind.ACCESS_REFUSED, reason);
    }

    Token read(JWTClaimsSet claims) {
        if (!claims.getAudience().contains(audience)) {
            throw refusal("the token's aud lacks --oauth2-resource-server-id");
        } else if (issuer != null && !issuer.equals(claims.getIssuer())) {
            throw refusal("the token's iss is not --oauth2-issuer");
        } else if (claims.getExpirationTime() == null) {
            throw refusal("the token has no exp");
        }
        Map<String, String> texts = new HashMap<>();
        claims.getClaims().forEach((name, value) -> {
            if (value instanceof String text) {
                texts.put(name, text);
            }
        });
        String user = nameClaims.stream()
                .flatMap(claim -> Stream.ofNullable(texts.get(claim)))
                .findFirst()
                .filter(name -> !name.isEmpty() && name.getBytes(UTF_8).length <= MAX_NAME_BYTES)
                .orElseThrow(() -> refusal("the token names no user of 1 to " + MAX_NAME_BYTES + " bytes"));
        List<String> scopes = scopeClaims.stream()
                .flatMap(path -> scopesAt(claims.getClaims(), path))
                .filter(scope -> scope.startsWith(prefix))
                .map(scope -> scope.substring(prefix.length()))
                .distinct()
                .toList();
        if (scopes.size() > MAX_SCOPES) {
            throw refusal("the token has more than " + MAX_SCOPES + " scopes");
        }
        return new Token(
                user,
                new Scopes(scopes, texts),
                claims.getNotBeforeTime() == null
                        ? 0
                        : claims.getNotBeforeTime().toInstant().toEpochMilli(),
                claims.getExpirationTime().toInstant().toEpochMilli());
    }

    /** Dots lead into objects, and through lists of them, unless a claim has the whole name, as one that is a URL may. */
    private Stream<String> scopesAt(@Nullable Object value, String path) {
        if (value instanceof List<?> items) {
            return items.stream().flatMap(item -> scopesAt(item, path));
        } else if (value instanceof Map<?, ?> byAudience && path.isEmpty()) {
            return scopesAt(byAudience.get(audience), "").map(scope -> prefix + scope);
        } else if (value instanceof Map<?, ?> fields) {
            String[] steps = fields.containsKey(path) ? new String[] {path} : path.split("\\.", 2);
            return scopesAt(fields.get(steps[0]), steps.length == 1 ? "" : steps[1]);
        }
        return value instanceof String words && path.isEmpty() ? Stream.of(words.split(" +")) : Stream.empty();
    }

    private static List<String> listed(@Nullable String given, String... usual) {
        return Stream.concat(
                        given == null ? Stream.empty() : Stream.of(given.strip().split("[ ,]+")), Stream.of(usual))
                .toList();
    }
}
