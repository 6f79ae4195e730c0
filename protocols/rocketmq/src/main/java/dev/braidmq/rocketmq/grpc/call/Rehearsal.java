package dev.braidmq.rocketmq.grpc.call;

import apache.rocketmq.v2.Code;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.MessageLite;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.channel.local.LocalAddress;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2FrameTypes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * Makes one call on a server of its own, and loads the classes of the messages. The engine thread would otherwise load
 * them all at the first call, and serve nobody for most of a second.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The call's end is waited for.
final class Rehearsal {
    private static final int END_OF_STREAM = 1;
    private static final int END_OF_HEADERS = 4;

    private Rehearsal() {}

    static void run(Methods methods) throws IOException {
        ThreadFactory thread = task -> new Thread(task, "braid-grpc");
        EventLoop loop = new DefaultEventLoop(thread);
        try {
            CompletableFuture<Boolean> ended = new CompletableFuture<>();
            InnerListener listener = new InnerListener();
            Server server = GrpcServer.build(listener, loop, 1, (call, headers) -> echo(call, ended))
                    .start();
            loop.execute(() -> {
                InnerChannel channel = new InnerChannel(LocalAddress.ANY, bytes -> {}, () -> {});
                listener.accept(channel);
                channel.pipeline().fireChannelRead(oneCall()).fireChannelReadComplete();
            });
            Set<Descriptor> loaded = new HashSet<>();
            methods.types.forEach(type -> load(type, loaded));
            // It only saves time, so on a machine that is too busy it is not waited for.
            ended.completeOnTimeout(false, 2, TimeUnit.SECONDS).join();
            server.shutdownNow();
        } finally {
            loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }

    private static ServerCall.Listener<byte[]> echo(ServerCall<byte[], byte[]> call, CompletableFuture<Boolean> ended) {
        call.request(1);
        return new ServerCall.Listener<>() {
            @Override
            public void onMessage(byte[] request) {
                call.sendHeaders(new Metadata());
                call.sendMessage(request);
                call.close(io.grpc.Status.OK, new Metadata());
            }

            @Override
            public void onComplete() {
                ended.complete(true);
            }
        };
    }

    private static ByteBuf oneCall() {
        ByteBuf headers = Unpooled.buffer();
        for (String line : List.of(
                ":method POST",
                ":scheme http",
                ":path /a/b",
                ":authority a",
                "content-type application/grpc",
                "te trailers",
                "grpc-timeout 1M")) {
            headers.writeByte(0);
            for (String word : line.split(" ", 2)) {
                headers.writeByte(word.length()).writeCharSequence(word, StandardCharsets.US_ASCII);
            }
        }
        ByteBuf out = Unpooled.buffer().writeBytes(Http2CodecUtil.connectionPrefaceBuf());
        out.writeMedium(0).writeByte(Http2FrameTypes.SETTINGS).writeByte(0).writeInt(0);
        out.writeMedium(headers.readableBytes())
                .writeByte(Http2FrameTypes.HEADERS)
                .writeByte(END_OF_HEADERS)
                .writeInt(1);
        out.writeBytes(headers);
        out.writeMedium(FrameHeader.MESSAGE_PREFIX_BYTES)
                .writeByte(Http2FrameTypes.DATA)
                .writeByte(END_OF_STREAM)
                .writeInt(1);
        return out.writeZero(FrameHeader.MESSAGE_PREFIX_BYTES);
    }

    /** Builds, writes and reads an empty message of one of RocketMQ's types, and of each that it holds. */
    private static void load(Descriptor type, Set<Descriptor> loaded) {
        boolean isRocketMqs = type.getFile()
                .getPackage()
                .equals(Code.getDescriptor().getFile().getPackage());
        if (!isRocketMqs || type.getContainingType() != null || !loaded.add(type)) {
            return;
        }
        try {
            Class<?> generated = Class.forName(Code.class.getPackageName() + "." + type.getName());
            MessageLite.Builder builder =
                    (MessageLite.Builder) generated.getMethod("newBuilder").invoke(null);
            builder.mergeFrom(builder.build().toByteArray());
        } catch (ReflectiveOperationException | IOException e) {
            throw new IllegalStateException("RocketMQ's " + type.getName() + " cannot be loaded", e);
        }
        type.getFields().stream()
                .filter(field -> field.getJavaType() == FieldDescriptor.JavaType.MESSAGE)
                .forEach(field -> load(field.getMessageType(), loaded));
    }
}
