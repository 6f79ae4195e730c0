package dev.braidmq.cluster.link;

import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Network;
import dev.braidmq.net.Tls;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import dev.braidmq.store.format.FormatRange;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.util.concurrent.Ticker;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens links to other nodes, and takes theirs. Any thread may call it. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close leaves nothing to do.
public final class Links {
    /** What to do about nodes whose releases have no format in common. */
    public static final String UPGRADE_STEP = "stop all nodes, and then start them all on the later release";

    private static final Logger LOG = LoggerFactory.getLogger(Links.class);
    private static final Duration WARNING_INTERVAL = Duration.ofSeconds(10);
    private static final int CONNECT_TIMEOUT_MILLIS = 2000;
    private static final String WRONG_SECRET = "it has another secret; give all nodes the same --cluster-secret-file";

    /** Decides on a link from a node of this cluster, on the loop that listens. */
    public interface Acceptor {
        /** Returns what adds the handlers that serve the link, or refuses. */
        Consumer<Channel> accept(String from, FieldReader purpose) throws RefusedException;
    }

    private final Credentials credentials;
    private final Ticker clock;
    private final SecureRandom random = new SecureRandom();

    /** Touched by the loop that listens. */
    private Deadline nextWarning;

    public Links(Credentials credentials, Ticker clock) {
        this.credentials = credentials;
        this.clock = clock;
        this.nextWarning = Deadline.after(clock, Duration.ZERO);
    }

    /** Says why a node cannot be in a cluster whose format level it lacks, and what to do. */
    public static String unsupportedLevel(String node, FormatRange formats, int level) {
        return "the cluster is at format level " + level + ", and " + node + " supports only " + formats + "; start "
                + node + " on a release that supports format " + level;
    }

    public Ticker clock() {
        return clock;
    }

    /** Returns the address that it listens on. */
    public InetSocketAddress listen(Network network, InetSocketAddress address, int maxLinks, Acceptor acceptor)
            throws IOException {
        LinkTls tls = credentials.tls();
        Tls always = tls != null && tls.isForAll() ? tls.answering() : null;
        return network.listen(address, always, new ConnectionLimit(maxLinks), (channel, overLimit) -> {
            if (overLimit) {
                channel.close();
            } else {
                if (tls != null && !tls.isForAll()) {
                    TlsOnRequest.offer(channel, tls.answering());
                }
                channel.pipeline().addLast(new Answering(acceptor));
            }
        });
    }

    /**
     * Opens a link on a network's loop, where the future completes. Cancelling it closes the link.
     *
     * @param serve adds the handlers that serve the link, before anything more is read
     */
    public CompletableFuture<Channel> dial(
            Network network, String name, InetSocketAddress address, byte[] purpose, Consumer<Channel> serve) {
        return dial(network, name, address, purpose, false, serve);
    }

    /** Does the same. A link that is confidential is encrypted even where the others are not. */
    public CompletableFuture<Channel> dial(
            Network network,
            String name,
            InetSocketAddress address,
            byte[] purpose,
            boolean isConfidential,
            Consumer<Channel> serve) {
        CompletableFuture<Channel> opened = new CompletableFuture<>();
        ChannelFuture connecting = network.dialer()
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        LinkTls tls = credentials.tls();
                        if (tls != null && tls.isForAll()) {
                            channel.pipeline().addLast(tls.dialing().newHandler(channel));
                        } else if (isConfidential) {
                            TlsOnRequest.ask(
                                    channel, Objects.requireNonNull(tls).dialing());
                        }
                        channel.pipeline().addLast(new Dialing(name, purpose, serve, opened));
                    }
                })
                .connect(address);
        connecting.addListener(connected -> {
            if (!connected.isSuccess()) {
                opened.completeExceptionally(connected.cause());
            }
        });
        opened.whenComplete((channel, failure) -> {
            if (failure != null && connecting.channel().isRegistered()) {
                connecting.channel().close();
            }
        });
        return opened;
    }

    private final class Dialing extends Handshake {
        private final String name;
        private final byte[] purpose;
        private final Consumer<Channel> serve;
        private final CompletableFuture<Channel> opened;

        Dialing(String name, byte[] purpose, Consumer<Channel> serve, CompletableFuture<Channel> opened) {
            super(Links.this.credentials, random, true);
            this.name = name;
            this.purpose = purpose;
            this.serve = serve;
            this.opened = opened;
        }

        @Override
        void greeted(ChannelHandlerContext context) {
            FieldWriter fields =
                    new FieldWriter().number(credentials.clusterId().getAsLong());
            WireFields.write(fields, credentials.name());
            sendProven(context, WireFields.write(fields, name).bytes(purpose));
        }

        @Override
        void heard(ChannelHandlerContext context, @Nullable FieldReader fields) throws IOException {
            String refusal = fields == null ? WRONG_SECRET : WireFields.read(fields);
            if (!refusal.isEmpty() || opened.isDone()) {
                throw new RefusedException(refusal);
            }
            serve.accept(context.channel());
            succeed(context);
            if (!opened.complete(context.channel())) {
                context.channel().close();
            }
        }

        @Override
        void failed(ChannelHandlerContext context, IOException cause) {
            opened.completeExceptionally(
                    cause instanceof ClosedChannelException
                            ? new IOException(
                                    "it hung up; check that this is its cluster port, and read its log. If it runs an earlier release, "
                                            + UPGRADE_STEP)
                            : cause);
        }
    }

    private final class Answering extends Handshake {
        private final Acceptor acceptor;

        Answering(Acceptor acceptor) {
            super(Links.this.credentials, random, false);
            this.acceptor = acceptor;
        }

        @Override
        void greeted(ChannelHandlerContext context) {}

        @Override
        void heard(ChannelHandlerContext context, @Nullable FieldReader fields) throws IOException {
            if (fields == null) {
                send(context, new byte[PROOF_BYTES]);
                throw new RefusedException(WRONG_SECRET);
            }
            long theirCluster = fields.number();
            String from = WireFields.read(fields);
            String mistake = mistakeIn(theirCluster, WireFields.read(fields));
            if (mistake != null) {
                sendProven(context, WireFields.write(new FieldWriter(), mistake));
                throw new RefusedException(mistake);
            }
            try {
                Consumer<Channel> serve = acceptor.accept(from, WireFields.readerOf(fields.bytes()));
                sendProven(context, WireFields.write(new FieldWriter(), ""));
                serve.accept(context.channel());
                succeed(context);
            } catch (RefusedException notNow) {
                sendProven(context, WireFields.write(new FieldWriter(), String.valueOf(notNow.getMessage())));
                throw new ClosedChannelException();
            }
        }

        /** A node that is set up wrongly tries several times a second, so few refusals are logged. */
        @Override
        void failed(ChannelHandlerContext context, IOException cause) {
            if ((cause instanceof RefusedException || cause instanceof SSLException)
                    && nextWarning.hasPassed()
                    && context.channel().remoteAddress() instanceof InetSocketAddress remote) {
                nextWarning = Deadline.after(clock, WARNING_INTERVAL);
                LOG.warn("Refused {} on the cluster port: {}", Network.show(remote), Tls.explain(cause));
            }
        }

        private @Nullable String mistakeIn(long theirCluster, String dialled) {
            long ownCluster = credentials.clusterId().getAsLong();
            if (theirCluster != 0 && ownCluster != 0 && theirCluster != ownCluster) {
                return "it belongs to another cluster; correct --cluster, or empty the data folder that is the wrong one";
            }
            return dialled.equals(credentials.name())
                    ? null
                    : "the address given for " + dialled + " is that of " + credentials.name() + "; correct --cluster";
        }
    }
}
