package dev.braidmq.admin.console;

import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.Principal;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Who is logged in to the console. Volatile. A session holds the stored hash that its password passed, and so
 * it ends when the password is set again or the user is deleted. One that a token began lasts while that is served.
 */
final class ConsoleSessions {
    private static final int MAX_SESSIONS = 1024;
    private static final int MAX_FOR_A_USER = 32;
    private static final long IDLE_MILLIS = Duration.ofHours(1).toMillis();
    private static final long LIFE_MILLIS = Duration.ofHours(12).toMillis();
    private static final int TOKEN_BYTES = 32;

    private record ConsoleSession(
            Principal principal, @Nullable PasswordHash password, long sinceMillis, long seenMillis) {}

    private final Function<String, @Nullable PasswordHash> passwords;

    /** By token, the longest unused first. */
    private final Map<String, ConsoleSession> sessions = new LinkedHashMap<>(16, 0.75f, true);

    ConsoleSessions(Function<String, @Nullable PasswordHash> passwords) {
        this.passwords = passwords;
    }

    /** Returns the new session's token. */
    String begin(Principal principal, long uptimeMillis) {
        sessions.values().removeIf(session -> hasEnded(session, uptimeMillis));
        makeRoom(principal.name());
        byte[] bytes = new byte[TOKEN_BYTES];
        new SecureRandom().nextBytes(bytes);
        String token = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
        sessions.put(
                token, new ConsoleSession(principal, passwords.apply(principal.name()), uptimeMillis, uptimeMillis));
        return token;
    }

    Optional<Principal> resume(String token, long uptimeMillis) {
        ConsoleSession session = sessions.remove(token);
        if (session == null || hasEnded(session, uptimeMillis)) {
            return Optional.empty();
        }
        sessions.put(token, new ConsoleSession(session.principal, session.password, session.sinceMillis, uptimeMillis));
        return Optional.of(session.principal);
    }

    void end(String token) {
        sessions.remove(token);
    }

    @SuppressWarnings("ReferenceEquality") // A user who is made again with an equal hash is another user.
    private boolean hasEnded(ConsoleSession session, long uptimeMillis) {
        return uptimeMillis - session.seenMillis > IDLE_MILLIS
                || uptimeMillis - session.sinceMillis > LIFE_MILLIS
                || (session.principal.token() == null
                        && (session.password == null || session.password != passwords.apply(session.principal.name())));
    }

    /** The room comes from whoever has the most, so one user who logs in without end pushes out only themselves. */
    private void makeRoom(String user) {
        Map<String, Integer> counts = new HashMap<>();
        sessions.values().forEach(session -> counts.merge(session.principal.name(), 1, Integer::sum));
        if (counts.getOrDefault(user, 0) >= MAX_FOR_A_USER) {
            endOldestOf(user);
        } else if (sessions.size() >= MAX_SESSIONS) {
            counts.entrySet().stream()
                    .max(Comparator.comparingInt(Map.Entry::getValue))
                    .ifPresent(most -> endOldestOf(most.getKey()));
        }
    }

    private void endOldestOf(String user) {
        sessions.entrySet().stream()
                .filter(entry -> entry.getValue().principal.name().equals(user))
                .map(Map.Entry::getKey)
                .findFirst()
                .ifPresent(sessions::remove);
    }
}
