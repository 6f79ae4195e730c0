package dev.braidmq.engine.access;

import dev.braidmq.engine.runtime.Environment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Runs slow password checks on the password thread, one at a time. Users take turns, and clients that try the same
 * password share a check, so neither a fleet with a stale password nor guesses at one user hold up the others.
 */
final class PasswordChecks {
    private static final int MAX_PASSWORDS_PER_USER = 16;

    /** Hears, on the engine thread, whether a password matched. */
    interface Outcome {
        void known(boolean matches);
    }

    private record Asker(BooleanSupplier hasGone, Outcome outcome) {}

    private final Environment environment;

    /** By stored hash in the order of their turns, and then by password. The first of the first may be running. */
    private final Map<PasswordHash, Map<String, List<Asker>>> waiting = new LinkedHashMap<>();

    private boolean running;
    private long usualMillis = 200;

    PasswordChecks(Environment environment) {
        this.environment = environment;
    }

    void check(PasswordHash stored, String password, BooleanSupplier hasGone, Outcome outcome) {
        Map<String, List<Asker>> passwords = waiting.computeIfAbsent(stored, absent -> new LinkedHashMap<>());
        if (passwords.size() == MAX_PASSWORDS_PER_USER && !passwords.containsKey(password)) {
            refuseAsSlowly(() -> outcome.known(false));
            return;
        }
        passwords.computeIfAbsent(password, absent -> new ArrayList<>()).add(new Asker(hasGone, outcome));
        startNext();
    }

    /** Refuses after the time that a check takes, so that the wait does not tell which users there are. */
    void refuseAsSlowly(Runnable refusal) {
        environment.loop().schedule(usualMillis, refusal);
    }

    private void startNext() {
        while (!running && !waiting.isEmpty()) {
            PasswordHash stored = waiting.keySet().iterator().next();
            Map<String, List<Asker>> passwords = waiting.values().iterator().next();
            String password = passwords.keySet().iterator().next();
            if (passwords.values().iterator().next().stream().allMatch(asker -> asker.hasGone.getAsBoolean())) {
                finish(stored, passwords, password, false);
            } else {
                running = true;
                environment.passwords().execute(() -> run(stored, passwords, password));
            }
        }
    }

    private void run(PasswordHash stored, Map<String, List<Asker>> passwords, String password) {
        long startNanos = environment.clock().uptimeNanos();
        boolean matches = stored.matches(password);
        long tookMillis = TimeUnit.NANOSECONDS.toMillis(environment.clock().uptimeNanos() - startNanos);
        environment.loop().execute(() -> {
            usualMillis = Math.min(tookMillis, 2000);
            finish(stored, passwords, password, matches);
            running = false;
            startNext();
        });
    }

    private void finish(PasswordHash stored, Map<String, List<Asker>> passwords, String password, boolean matches) {
        List<Asker> askers = Objects.requireNonNull(passwords.remove(password));
        waiting.remove(stored);
        if (!passwords.isEmpty()) {
            waiting.put(stored, passwords);
        }
        askers.forEach(asker -> asker.outcome.known(matches));
    }
}
