package dev.braidmq.embed;

import dev.braidmq.broker.Broker;
import dev.braidmq.broker.config.Setting;
import dev.braidmq.broker.config.Settings;
import dev.braidmq.broker.config.StartupException;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.Network;
import dev.braidmq.server.Server;
import dev.braidmq.server.Throwaway;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker with the application's publishes and subscriptions, and the order in which they all close. */
public final class EmbeddedBroker {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);
    private static final String CLOSED = "the broker is closed";

    private final Broker broker;
    private final @Nullable Throwaway folder;
    private final ExceptionFactory exceptions;
    private final Bridge bridge;
    private final Outbox outbox;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    /** Completes once those who waited for the broker have been told that it has stopped. */
    private final CompletableFuture<Void> told;

    /** Owned by the engine thread. */
    private final Set<Address> subscribedLists = new HashSet<>();

    // Guarded by this.

    private final List<Worker> workers = new ArrayList<>();
    private boolean closing;
    private @Nullable RuntimeException failure;

    private EmbeddedBroker(Broker broker, Settings settings, @Nullable Throwaway folder, ExceptionFactory exceptions) {
        this.exceptions = exceptions;
        this.broker = broker;
        this.folder = folder;
        this.bridge = new Bridge(broker.inside(), exceptions);
        this.outbox = new Outbox(bridge, settings.maxMessageBytes());
        this.told = broker.stopped().handle((none, cause) -> tell(cause));
    }

    public static EmbeddedBroker start(Map<String, String> given, boolean temporary, ExceptionFactory exceptions) {
        Map<String, String> all = new HashMap<>(given);
        all.putIfAbsent(Setting.ALLOW_ANONYMOUS.key(), "loopback");
        Settings settings = Server.SETTINGS.of(all);
        if (settings.cluster() != null) {
            throw new IllegalArgumentException("an embedded broker cannot join a cluster; run braid serve for that");
        }
        if (settings.logsToExchange()) {
            throw new IllegalArgumentException(
                    "an embedded broker logs through the application's SLF4J; leave out log-exchange");
        }
        if (settings.logsJson()) {
            throw new IllegalArgumentException(
                    "an embedded broker logs through the application's SLF4J; set the format there, not in log-format");
        }
        Throwaway folder = null;
        try {
            if (temporary) {
                folder = new Throwaway();
                all.put(Setting.DATA_DIR.key(), folder.path().toString());
                settings = Server.SETTINGS.of(all);
            }
            return new EmbeddedBroker(Server.start(settings), settings, folder, exceptions);
        } catch (StartupException e) {
            delete(folder, exceptions);
            throw exceptions.create(withoutFlags(String.valueOf(e.getMessage())), e.getCause());
        } catch (IOException | RuntimeException e) {
            delete(folder, exceptions);
            throw exceptions.create("the broker cannot start: " + e, e);
        }
    }

    public static String toDial(InetSocketAddress bound) {
        return Network.show(
                bound.getAddress().isAnyLocalAddress()
                        ? new InetSocketAddress(InetAddress.getLoopbackAddress(), bound.getPort())
                        : bound);
    }

    public Map<String, InetSocketAddress> addresses() {
        return broker.addresses();
    }

    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    public CompletableFuture<Void> publish(Address address, String routingKey, MessageData data) {
        return outbox.add(new PendingPublish(address, routingKey, data));
    }

    public void configure(Address address, RuleArguments arguments) {
        String refusal = bridge.commit(() -> {
            Session session = bridge.openSession(reason -> {});
            try {
                arguments.giveTo(address, session);
            } finally {
                session.close();
            }
        });
        if (refusal != null) {
            throw bridge.error("configure " + address, refusal);
        }
    }

    public Worker subscribe(Address address, HandlerSettings settings, Handler handler) {
        Worker worker = new Worker(bridge, address, settings, handler);
        Inbox inbox = address.kind() == Address.Kind.LIST
                ? new ListInbox(bridge, worker, subscribedLists)
                : new QueueInbox(bridge, worker);
        String refusal = bridge.commit(inbox::open);
        if (refusal != null || !enlist(worker, inbox)) {
            worker.stop();
            bridge.commit(inbox::close);
            throw bridge.error("subscribe to " + address, Objects.requireNonNullElse(refusal, CLOSED));
        }
        return worker;
    }

    /** Handlers go first since they may publish, and publishes before the engine that commits them. */
    public void close() {
        if (!beginClosing()) {
            closed.join();
            return;
        }
        try {
            outbox.beginClosing();
            workers().forEach(Worker::stop);
            workers().forEach(Worker::close);
            outbox.drain(CLOSED);
            bridge.end(CLOSED);
            broker.close();
            told.join();
            delete(folder, exceptions);
        } finally {
            closed.complete(null);
            reportStop();
            outbox.close();
        }
    }

    private synchronized boolean enlist(Worker worker, Inbox inbox) {
        if (closing || failure != null) {
            return false;
        }
        workers.removeIf(Worker::hasEnded);
        workers.add(worker);
        worker.start(inbox);
        return true;
    }

    /** Returns false if another call has begun it. */
    private synchronized boolean beginClosing() {
        if (workers.stream().anyMatch(Worker::isInHandler)) {
            throw new IllegalStateException("a handler cannot close its own broker; close it from another thread");
        }
        boolean first = !closing;
        closing = true;
        return first;
    }

    private synchronized List<Worker> workers() {
        return List.copyOf(workers);
    }

    /** Runs when the broker has stopped, whether it was closed or has failed. */
    private @Nullable Void tell(@Nullable Throwable thrown) {
        if (thrown != null) {
            Throwable cause = Objects.requireNonNullElse(thrown.getCause(), thrown);
            String reason = "the broker was stopped by a fatal error: " + cause;
            LOG.error("The broker was stopped by a fatal error", cause);
            synchronized (this) {
                failure = exceptions.create(reason, cause);
            }
            bridge.end(reason);
            outbox.abandon(reason);
            workers().forEach(Worker::stop);
            outbox.report(this::reportStop);
        }
        return null;
    }

    private void reportStop() {
        RuntimeException cause;
        synchronized (this) {
            cause = failure;
        }
        if (cause == null) {
            stopped.complete(null);
        } else {
            stopped.completeExceptionally(cause);
        }
    }

    /** The server's messages speak of flags, which are settings here. */
    private static String withoutFlags(String message) {
        String text = message.replace("pass --", "set --");
        for (Setting setting : Server.SETTINGS.all()) {
            text = text.replace(setting.flag(), setting.key());
        }
        return text;
    }

    private static void delete(@Nullable Throwaway folder, ExceptionFactory exceptions) {
        if (folder == null) {
            return;
        }
        try {
            folder.close();
        } catch (IOException e) {
            throw exceptions.create("cannot delete the temporary folder " + folder.path() + ": " + e, e);
        }
    }
}
