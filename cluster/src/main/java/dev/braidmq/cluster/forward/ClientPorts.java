package dev.braidmq.cluster.forward;

import dev.braidmq.cluster.link.Links;
import dev.braidmq.cluster.link.RefusedException;
import dev.braidmq.cluster.time.Deadline;
import dev.braidmq.net.ConnectionLimit;
import dev.braidmq.net.Network;
import dev.braidmq.net.Protocol;
import dev.braidmq.shares.FairShares;
import dev.braidmq.store.format.FieldReader;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The client ports of a node, which stay open whoever leads. Owned by the engine thread. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed close or timer leaves nothing to do.
public final class ClientPorts {
    /** The listener whose TLS ends at the node that the client reached, which must see what it is asked. */
    public static final String HTTPS = "https";

    /** The first field of the purpose of a link that carries a client. */
    public static final int PURPOSE = 1;

    private static final int REVIEW_MILLIS = 100;
    private static final long SPLICES_TOTAL_BYTES = 48 << 20;

    /** How long the last answers of a leader that steps down are still passed on. */
    private static final Duration LAST_ANSWERS_TIMEOUT = Duration.ofSeconds(1);

    /**
     * What a node that does not lead answers on its HTTP ports.
     *
     * @param isOwn says which targets it answers even when there is a leader
     */
    public record OwnHttp(Protocol plain, Protocol overTls, Predicate<String> isOwn) {
        Protocol protocolFor(String listener) {
            return listener.equals(HTTPS) ? overTls : plain;
        }
    }

    final LeaderLocator locator;
    final OwnHttp own;
    final boolean distrustsLoopback;

    private final Network network;
    private final Links links;
    private final Function<String, ConnectionLimit> limits;
    private final FairShares unsent = new FairShares(SPLICES_TOTAL_BYTES, Long.MAX_VALUE, 0);
    private final Map<LeaderLocator.Leader, ChannelGroup> sent = new HashMap<>();
    private final Map<String, ChannelGroup> received = new HashMap<>();
    private final Map<LeaderLocator.Leader, Deadline> lastAnswers = new HashMap<>();

    /** Any thread may make it. The limits are by a listener's name, and count what other nodes forward too. */
    public ClientPorts(
            Network network,
            Links links,
            LeaderLocator locator,
            OwnHttp own,
            Function<String, ConnectionLimit> limits,
            boolean distrustsLoopback) {
        this.network = network;
        this.links = links;
        this.locator = locator;
        this.own = own;
        this.limits = limits;
        this.distrustsLoopback = distrustsLoopback;
    }

    public void start() {
        network.loop().scheduleWithFixedDelay(this::review, REVIEW_MILLIS, REVIEW_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Returns what takes a listener's sockets. */
    public Protocol acceptor(String listener) {
        return (channel, overLimit) -> {
            Protocol here = locator.here(listener);
            if (here != null) {
                here.accept(channel, overLimit);
            } else {
                channel.config().setAutoRead(false);
                channel.pipeline().addLast(new WaitingClient(this, listener, overLimit));
            }
        };
    }

    /** Decides on a client that another node forwards. The loop of the cluster port calls it. */
    public Consumer<Channel> receive(String from, FieldReader purpose) throws RefusedException {
        ForwardHeader header;
        try {
            header = ForwardHeader.read(purpose);
        } catch (IOException e) {
            throw new RefusedException("the client's address is malformed");
        }
        if (locator.here(header.listener()) == null) {
            throw new RefusedException("it does not serve " + header.listener() + " now");
        }
        // A proxy in front of a node that listens more widely than this one must not gain loopback's rights here.
        ForwardHeader shown = header.distrustsLoopback() && !distrustsLoopback ? header.withoutLoopback() : header;
        return link -> {
            TunnelChannel client = new TunnelChannel(link, shown, network.loop());
            network.loop().execute(() -> admit(from, header.listener(), client));
        };
    }

    Deadline deadlineAfter(Duration delay) {
        return Deadline.after(links.clock(), delay);
    }

    /** Opens a link for a client, and joins the two. */
    CompletableFuture<Channel> forward(LeaderLocator.Leader leader, ForwardHeader header, Channel client) {
        boolean isDecrypted = header.listener().equals(HTTPS);
        return links.dial(network, leader.name(), leader.address(), header.encode(), isDecrypted, link -> {
            Splice.join(client, link, unsent);
            ChannelGroup group = sent.computeIfAbsent(leader, absent -> new DefaultChannelGroup(network.loop()));
            group.add(client);
            group.add(link);
        });
    }

    /** Whether a node answers some of a listener's requests itself. */
    static boolean isHttp(String listener) {
        return listener.equals("http") || listener.equals(HTTPS);
    }

    /** A node sees only the first request of an HTTP connection, so each request must come on one of its own. */
    static void closeAfterOneRequest(Channel channel) {
        ChannelHandlerContext codec = channel.pipeline().context(HttpServerCodec.class);
        if (codec != null) {
            channel.pipeline().addAfter(codec.name(), null, new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext context, Object part) {
                    if (part instanceof HttpRequest request) {
                        HttpUtil.setKeepAlive(request, false);
                    }
                    context.fireChannelRead(part);
                }
            });
        }
    }

    private void admit(String from, String listener, TunnelChannel client) {
        received.computeIfAbsent(from, absent -> new DefaultChannelGroup(network.loop()))
                .add(client);
        client.pipeline().addLast(new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                Protocol here = locator.here(listener);
                if (here == null) {
                    channel.close();
                    return;
                }
                network.accept(channel, null, limits.apply(listener), here);
                if (isHttp(listener)) {
                    closeAfterOneRequest(channel);
                }
            }
        });
        client.unsafe().register(network.loop(), client.newPromise());
    }

    /** A node that is paused or cut off closes no socket, so those to and from it are closed here. */
    private void review() {
        LeaderLocator.Leader leader = locator.leader();
        closeWhere(sent, former -> !former.equals(leader) && !awaitsLastAnswers(former));
        lastAnswers.keySet().retainAll(sent.keySet());
        closeWhere(received, locator::hasVanished);
    }

    private boolean awaitsLastAnswers(LeaderLocator.Leader former) {
        return locator.isSteppingDown(former.name())
                && !lastAnswers
                        .computeIfAbsent(former, absent -> deadlineAfter(LAST_ANSWERS_TIMEOUT))
                        .hasPassed();
    }

    private static <K> void closeWhere(Map<K, ChannelGroup> groups, Predicate<K> isGone) {
        for (K key : List.copyOf(groups.keySet())) {
            if (isGone.test(key)) {
                Objects.requireNonNull(groups.remove(key)).close();
            }
        }
    }
}
