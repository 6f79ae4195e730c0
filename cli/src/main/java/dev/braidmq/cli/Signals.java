package dev.braidmq.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/**
 * Hears the signals that ask a process to stop or to reload.
 *
 * <p>A shutdown hook could only give exit code 0 by halting the JVM, which cuts short other hooks such as a profiler's.
 * The JDK keeps {@code sun.misc.Signal} for this purpose. It is reached by reflection because naming it draws a compiler
 * warning that cannot be suppressed.
 */
final class Signals {
    private Signals() {}

    /** Returns a future that the first of some signals completes. */
    static CompletableFuture<Object> first(String... names) {
        CompletableFuture<Object> received = new CompletableFuture<>();
        for (String name : names) {
            on(name, () -> received.complete(name));
        }
        return received;
    }

    /** Runs a task for each signal of a name, such as {@code HUP}, on a thread of its own. */
    static void on(String name, Runnable task) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(task);
            Object handler =
                    MethodHandleProxies.asInterfaceInstance(handlerType, MethodHandles.dropArguments(run, 0, signal));
            signal.getMethod("handle", signal, handlerType)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(Signals.class)
                    .warn("This JVM does not pass on SIG{}, which may stop the broker as a crash does", name, e);
        }
    }
}
