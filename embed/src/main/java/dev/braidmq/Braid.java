package dev.braidmq;

import static java.util.Objects.requireNonNull;

import dev.braidmq.broker.config.Setting;
import dev.braidmq.embed.EmbeddedBroker;
import dev.braidmq.server.Server;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A broker that runs in this JVM. Clients reach it on its ports, and the application can also publish and subscribe
 * without a socket, in the default vhost.
 *
 * <pre>{@code
 * try (Braid braid = Braid.builder().temporaryDataDir().freePorts().start()) {
 *     braid.subscribe(Source.queue("jobs"), message -> System.out.println(message.text()));
 *     braid.publish(Destination.queue("jobs"), Message.of("hello")).join();
 * }
 * }</pre>
 *
 * <p>Any thread may call it, and any number of brokers can share a JVM. It logs through SLF4J, adds no shutdown hook and
 * never exits the JVM. Its threads keep the JVM alive until it is closed.
 */
public final class Braid implements AutoCloseable {
    private final EmbeddedBroker broker;
    private final Map<Port, InetSocketAddress> addresses = new EnumMap<>(Port.class);

    private Braid(EmbeddedBroker broker) {
        this.broker = broker;
        for (Port port : Port.values()) {
            InetSocketAddress address = broker.addresses().get(port.listener());
            if (address != null) {
                addresses.put(port, address);
            }
        }
    }

    /**
     * Begins to describe a broker.
     *
     * @return a builder with the defaults of {@code braid serve}: the usual ports on 127.0.0.1, and {@code ./braid-data}
     */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Lists where the broker listens.
     *
     * @return the address of each port that is open
     */
    public Map<Port, InetSocketAddress> addresses() {
        return Collections.unmodifiableMap(addresses);
    }

    /**
     * Tells a client where to connect.
     *
     * @param port which port
     * @return its address as {@code host:port}, with the loopback address if the broker listens on every interface
     * @throws IllegalStateException if that port is off
     */
    public String address(Port port) {
        return EmbeddedBroker.toDial(require(port));
    }

    /**
     * Tells which number a port has.
     *
     * @param port which port
     * @return its number
     * @throws IllegalStateException if that port is off
     */
    public int port(Port port) {
        return require(port).getPort();
    }

    /**
     * Sends a message. Messages arrive in the order of the calls.
     *
     * <p>The call blocks while 8 MiB of earlier messages await the disk, which includes all the time that the disk is
     * full. Interrupting it fails the future, and keeps the thread's interrupt flag.
     *
     * @param destination where it goes
     * @param message what to send
     * @return a future that completes once the message is committed, or fails with a {@link BraidException}. Its
     *     callbacks never run on the thread that moves messages, so they may publish and wait.
     */
    public CompletableFuture<Void> publish(Destination destination, Message message) {
        return broker.publish(destination.address, destination.routingKey, message.data);
    }

    /**
     * Says how a queue or channel treats keys and retries, and makes it if it is missing. The options become its
     * arguments: they are stored, they hold for all its consumers, and they apply to the messages that it has already.
     *
     * @param source a queue or a channel. Deduplication for a channel is set on its topic.
     * @param options what to change
     * @throws BraidException if the options do not suit the source, or the broker is closed
     */
    public void configure(Source source, QueueOptions options) {
        broker.configure(source.address, options.arguments);
    }

    /**
     * Does the same for a queue or a topic. A topic's ordering and retries hold for those of its channels that have none of
     * their own.
     *
     * @param destination a queue or a topic
     * @param options what to change
     * @throws BraidException if the options do not suit the destination, or the broker is closed
     */
    public void configure(Destination destination, QueueOptions options) {
        broker.configure(destination.address, options.arguments);
    }

    /**
     * Has a handler take messages one at a time on a thread of its own, with {@link SubscribeOptions#defaults}.
     *
     * @param source where the messages come from
     * @param handler what to do with each
     * @return the subscription, which closes with the broker at the latest
     * @throws BraidException if the source cannot be read, or the broker is closed
     */
    public Subscription subscribe(Source source, MessageHandler handler) {
        return subscribe(source, SubscribeOptions.defaults(), handler);
    }

    /**
     * Has a handler take messages. Subscriptions and clients that read one source share its messages.
     *
     * @param source where the messages come from
     * @param options on which threads the handler runs, and how often it is tried
     * @param handler what to do with each
     * @return the subscription, which closes with the broker at the latest
     * @throws BraidException if the source cannot be read, or the broker is closed
     */
    public Subscription subscribe(Source source, SubscribeOptions options, MessageHandler handler) {
        requireNonNull(handler, "handler");
        return new WorkerSubscription(
                broker.subscribe(source.address, options.settings, data -> handler.handle(new Message(data))));
    }

    /**
     * Tells when the broker has stopped.
     *
     * @return a future that completes then. It fails with a {@link BraidException} if the broker stopped by itself, for a
     *     fatal error such as a failed sync; close it all the same.
     */
    public CompletableFuture<Void> stopped() {
        return broker.stopped();
    }

    /**
     * Closes the subscriptions, commits what has been published, sends clients away, ends every thread, and deletes a
     * temporary data folder. Closing again does nothing.
     *
     * @throws IllegalStateException if one of the broker's own handlers calls it, since it would wait for itself
     * @throws BraidException if a temporary folder cannot be deleted
     */
    @Override
    public void close() {
        broker.close();
    }

    private InetSocketAddress require(Port port) {
        InetSocketAddress address = addresses.get(port);
        if (address == null) {
            throw new IllegalStateException("the port " + port + " is off; those open are " + addresses.keySet());
        }
        return address;
    }

    /**
     * Describes a broker. A later call overrides an earlier one, and neither the environment nor a file is read. One
     * builder can start many brokers, but only one thread may use it at a time.
     */
    public static final class Builder {
        private final Map<String, String> settings = new HashMap<>();
        private boolean temporary;

        private Builder() {}

        /**
         * Keeps the data in a folder, which one broker uses at a time.
         *
         * @param folder the folder, which is made if missing
         * @return this builder
         */
        public Builder dataDir(Path folder) {
            return set(Setting.DATA_DIR.key(), folder.toString());
        }

        /**
         * Keeps the data in a new temporary folder, which closing the broker deletes.
         *
         * @return this builder
         */
        public Builder temporaryDataDir() {
            temporary = true;
            return this;
        }

        /**
         * Puts every port on a free number.
         *
         * @return this builder
         */
        public Builder freePorts() {
            settings.putAll(Server.SETTINGS.everyPort("0"));
            return this;
        }

        /**
         * Turns every port off, but for those that are given a number afterwards.
         *
         * @return this builder
         */
        public Builder noPorts() {
            settings.putAll(Server.SETTINGS.everyPort("off"));
            return this;
        }

        /**
         * Gives a port its number.
         *
         * @param port which port
         * @param number from 1 to 65535, or 0 for a free one
         * @return this builder
         */
        public Builder port(Port port, int number) {
            return set(port.listener() + "-port", Integer.toString(number));
        }

        /**
         * Sets any setting of {@code braid serve}, as in {@code set("max-message-size", "64MiB")}.
         *
         * @param name the setting's flag without its leading dashes
         * @param value its value, as it would be typed
         * @return this builder
         */
        public Builder set(String name, String value) {
            settings.put(requireNonNull(name, "name"), requireNonNull(value, "value"));
            temporary &= !name.equals(Setting.DATA_DIR.key());
            return this;
        }

        /**
         * Starts a broker.
         *
         * @return the broker, once every port serves
         * @throws IllegalArgumentException if a setting is unknown or malformed
         * @throws BraidException if it cannot start, as when a port or the folder is in use
         */
        public Braid start() {
            return new Braid(EmbeddedBroker.start(settings, temporary, BraidException::new));
        }
    }
}
