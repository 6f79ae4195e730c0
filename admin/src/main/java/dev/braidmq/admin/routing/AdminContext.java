package dev.braidmq.admin.routing;

import dev.braidmq.broker.protocol.Protocols;
import dev.braidmq.broker.protocol.Version;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.session.PropertyTable;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.CommitGate;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The broker, as routes need it.
 *
 * @param worker runs what is too slow for the engine thread, one task at a time
 * @param listeners gives the open ports, by the names of their settings without {@code -port}
 * @param isReady says whether every listener serves
 */
public record AdminContext(
        Engine engine,
        CommitGate gate,
        EngineLoop loop,
        Executor worker,
        Protocols protocols,
        Supplier<Map<String, InetSocketAddress>> listeners,
        BooleanSupplier isReady,
        int maxMessageBytes) {

    /** Returns the form in which the API reads and writes the properties of messages. */
    public PropertyTable properties() {
        return protocols.propertyTable();
    }

    public Catalog catalog() {
        return engine.catalog();
    }

    public static String version() {
        return Version.CURRENT;
    }

    public long uptimeMillis() {
        return engine.uptimeMillis();
    }

    /** Runs a task on the worker. The future completes on the engine thread, whether or not it fails. */
    public <T> CompletableFuture<T> offEngine(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, worker).whenCompleteAsync((result, failure) -> {}, loop);
    }

    /** Completes once waiting input and output have had their turn. */
    public CompletableFuture<Void> nextTurn() {
        return CompletableFuture.runAsync(() -> {}, task -> loop.schedule(0, task));
    }

    /** Completes once the disk has caught up. With a full disk, which may take long, it fails instead. */
    public CompletableFuture<Void> roomToPublish() {
        Admission admission = engine.admit(Admission.Work.PUBLISH);
        if (admission.refuses()) {
            return unavailable(admission);
        }
        return admission.waits() ? progress().thenCompose(again -> roomToPublish()) : CompletableFuture.allOf();
    }

    /** Completes once a change may be logged, which deleting must be even when space is low. */
    public CompletableFuture<Void> roomToChange() {
        Admission admission = engine.admit(Admission.Work.OTHER);
        if (admission == Admission.WAIT_FOR_SPACE) {
            return unavailable(admission);
        }
        return admission.waits() ? progress().thenCompose(again -> roomToChange()) : CompletableFuture.allOf();
    }

    /** Completes once what a session has published is within the rate that a policy allows. */
    public CompletableFuture<Void> withinRate(Session session) {
        return session.admit(Admission.Work.PUBLISH) == Admission.WAIT_FOR_RATE
                ? progress().thenCompose(again -> withinRate(session))
                : CompletableFuture.allOf();
    }

    private CompletableFuture<Void> progress() {
        return CompletableFuture.runAsync(() -> {}, gate::onProgress);
    }

    private static CompletableFuture<Void> unavailable(Admission diskFull) {
        return CompletableFuture.failedFuture(new Failure(503, diskFull.reason() + "; free some and try again"));
    }
}
