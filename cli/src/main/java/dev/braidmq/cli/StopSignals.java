package dev.braidmq.cli;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/**
 * Turns the signals that ask a process to stop into a future.
 *
 * <p>A shutdown hook could only give exit code 0 by halting the JVM, which cuts short other hooks such as a profiler's.
 * The JDK keeps {@code sun.misc.Signal} for this purpose. It is reached by reflection because naming it draws a compiler
 * warning that cannot be suppressed.
 */
final class StopSignals {
    private StopSignals() {}

    static CompletableFuture<Object> first() {
        CompletableFuture<Object> received = new CompletableFuture<>();
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            MethodHandle complete = MethodHandles.publicLookup()
                    .bind(received, "complete", MethodType.methodType(boolean.class, Object.class));
            Object handler = MethodHandleProxies.asInterfaceInstance(handlerType, complete);
            for (String name : List.of("TERM", "INT", "HUP")) {
                signal.getMethod("handle", signal, handlerType)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(StopSignals.class)
                    .warn("This JVM does not pass on every signal, so one may stop the broker as a crash does", e);
        }
        return received;
    }
}
