package dev.braidmq.broker;

import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.net.Renewable;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;

/** Keeps certificates and keys up to date, on a thread that starts only if there are any. */
public final class Renewals {
    private static final int POLL_MILLIS = 1000;

    private final List<Renewable> watched = new CopyOnWriteArrayList<>();
    private final EngineLoop timer;
    private final Executor thread;

    Renewals(EngineLoop timer, Executor thread) {
        this.timer = timer;
        this.thread = thread;
    }

    public void watch(Renewable renewable) {
        watched.add(renewable);
        pollLater(renewable);
    }

    /** Has everything read again. It does not wait for that. */
    void renewAll() {
        watched.forEach(renewable -> thread.execute(renewable::renew));
    }

    private void pollLater(Renewable renewable) {
        timer.schedule(
                POLL_MILLIS,
                () -> thread.execute(() -> {
                    renewable.poll();
                    pollLater(renewable);
                }));
    }
}
