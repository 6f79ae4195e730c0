package dev.braidmq.rocketmq.grpc;

import dev.braidmq.net.Protocol;
import dev.braidmq.net.SelfSignedTls;
import dev.braidmq.net.Tls;
import dev.braidmq.rocketmq.connection.RocketMqServer;
import dev.braidmq.rocketmq.grpc.call.GrpcServer;
import dev.braidmq.rocketmq.grpc.service.MessagingService;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves the protocol of RocketMQ 5's own clients, as its proxy does. The libraries take long to load, so they are loaded
 * on another thread when the first client speaks. Owned by the engine thread.
 */
public final class GrpcProtocol implements Protocol {
    private static final Logger LOG = LoggerFactory.getLogger(GrpcProtocol.class);

    private final RocketMqServer server;
    private final Executor worker;
    private @Nullable CompletableFuture<GrpcServer> grpc;
    private @Nullable CompletableFuture<SelfSignedTls> selfSigned;

    /** The worker loads the libraries, and does the public-key work of a broker that has no certificate. */
    public GrpcProtocol(RocketMqServer server, Executor worker) {
        this.server = server;
        this.worker = worker;
    }

    @Override
    public void accept(Channel channel, boolean overLimit) {
        channel.pipeline()
                .addLast(
                        new FirstBytes(server.options.handshakeTimeout(), isTls -> prepare(channel, isTls, overLimit)));
    }

    /** Has clients move to the next leader, and says whether there are any. */
    public boolean announceHandover() {
        return grpc != null
                && grpc.isDone()
                && !grpc.isCompletedExceptionally()
                && grpc.join().announceHandover();
    }

    /** Lets go of what gRPC keeps in static fields. */
    @SuppressWarnings("FutureReturnValueIgnored") // A server that did not start needs no closing.
    public void close() {
        if (grpc != null) {
            grpc.thenAccept(started -> started.close());
        }
    }

    /** Returns what will serve the socket, once all that it needs is there. */
    private CompletableFuture<Runnable> prepare(Channel channel, boolean isTls, boolean overLimit) {
        CompletableFuture<Runnable> secured = isTls
                ? tlsHandlers()
                        .thenApply(handlers -> () -> channel.pipeline().addLast(withHttp2(handlers.apply(channel))))
                : CompletableFuture.completedFuture(() -> {});
        if (grpc == null) {
            EventLoop loop = channel.eventLoop();
            grpc = onWorker("gRPC", () -> MessagingService.start(server, loop));
        }
        return grpc.thenCombine(secured, (started, secure) -> () -> {
            secure.run();
            started.serve(channel, overLimit);
        });
    }

    /** The Java client speaks TLS unless it is told not to, and takes any certificate. */
    private CompletableFuture<Function<Channel, SslHandler>> tlsHandlers() {
        Tls tls = server.options.tls();
        if (tls != null) {
            return CompletableFuture.completedFuture(tls::newHandler);
        }
        if (selfSigned == null) {
            selfSigned = onWorker("TLS without --tls-cert", () -> new SelfSignedTls(worker));
        }
        return selfSigned.thenApply(made -> made::newHandler);
    }

    private static SslHandler withHttp2(SslHandler handler) {
        SSLParameters parameters = handler.engine().getSSLParameters();
        parameters.setApplicationProtocols(new String[] {"h2"});
        handler.engine().setSSLParameters(parameters);
        return handler;
    }

    private <T> CompletableFuture<T> onWorker(String what, Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        worker.execute(() -> {
            try {
                result.complete(work.call());
            } catch (RejectedExecutionException stopping) {
                result.completeExceptionally(stopping);
            } catch (Exception | LinkageError e) {
                LOG.error("Cannot serve {} on --rocketmq-grpc-port", what, e);
                result.completeExceptionally(e);
            }
        });
        return result;
    }
}
