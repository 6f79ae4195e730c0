package dev.braidmq.embed;

import dev.braidmq.broker.Broker;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.keyspace.KeyspaceException;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The way to the engine thread. A task that comes after the broker has stopped is dropped. */
final class Bridge {
    static final String PROTOCOL = "embedded";

    final Engine engine;

    private final Broker.Inside inside;
    private final ExceptionFactory exceptions;

    /** Completes, with why, once nothing more can commit. */
    private final CompletableFuture<String> ended = new CompletableFuture<>();

    Bridge(Broker.Inside inside, ExceptionFactory exceptions) {
        this.exceptions = exceptions;
        this.inside = inside;
        this.engine = inside.engine();
    }

    RuntimeException error(String action, String reason) {
        return exceptions.create(Text.printable("cannot " + action + ": " + reason), null);
    }

    void end(String reason) {
        ended.complete(reason);
    }

    void execute(Runnable task) {
        try {
            inside.loop().execute(() -> runUnlessEnded(task));
        } catch (RejectedExecutionException stopped) {
            // Whoever waits for the task waits for the end too.
        }
    }

    /**
     * Runs a command on the engine thread, and waits until it is committed.
     *
     * @return why it was refused or cut short, or null
     */
    @Nullable
    String commit(Runnable command) {
        CompletableFuture<@Nullable String> outcome = new CompletableFuture<>();

        execute(() -> {
            try {
                command.run();
                afterCommit(() -> outcome.complete(null));
            } catch (Refusal | KeyspaceException e) {
                outcome.complete(e.getMessage());
            }
        });
        return (String) CompletableFuture.anyOf(outcome, ended).join();
    }

    // The rest is for the engine thread.

    /** The application needs no credentials, whatever clients on its ports need. */
    Session openSession(Session.Listener listener) {
        Session session = engine.openUncountedSession(engine.logins().application(), listener);
        session.traffic().countAs(PROTOCOL);
        return session;
    }

    void afterCommit(Runnable task) {
        inside.gate().afterCommit(task);
    }

    /** Runs a task once the log has made progress, outside whatever told of that. */
    void onProgress(Runnable task) {
        inside.gate().onProgress(() -> execute(task));
    }

    void schedule(long delayMillis, Runnable task) {
        inside.loop().schedule(delayMillis, () -> runUnlessEnded(task));
    }

    private void runUnlessEnded(Runnable task) {
        if (!ended.isDone()) {
            task.run();
        }
    }
}
