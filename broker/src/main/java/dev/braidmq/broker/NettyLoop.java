package dev.braidmq.broker;

import dev.braidmq.engine.runtime.EngineLoop;
import io.netty.channel.EventLoop;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs the engine's tasks on the thread that owns the sockets. Netty would only log a task that threw; here it is fatal. */
public record NettyLoop(EventLoop loop, Consumer<Throwable> onFailure) implements EngineLoop {
    @Override
    public void execute(Runnable task) {
        loop.execute(() -> run(task));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failure.
    public void schedule(long delayMillis, Runnable task) {
        loop.schedule(() -> run(task), delayMillis, TimeUnit.MILLISECONDS);
    }

    private void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            onFailure.accept(e);
        }
    }
}
