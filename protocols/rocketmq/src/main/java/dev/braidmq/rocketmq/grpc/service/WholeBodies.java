package dev.braidmq.rocketmq.grpc.service;

import dev.braidmq.engine.message.BodyStream;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.rocketmq.connection.LargeFrames;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.wire.FrameReader;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the bodies that are too large to be at hand, since gRPC sends only whole messages. Readers take turns for memory. */
final class WholeBodies {
    /** How long a call may keep its room before its client has taken the messages. */
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final LargeFrames room = new LargeFrames(2 * FrameReader.MAX_FRAME_BYTES);

    /**
     * Gives a task the same messages with their bodies at hand, which is at once if they are. The bodies must together
     * be no larger than a frame of the remoting protocol and a batch.
     *
     * @return what gives the memory back, or stops the reading; it must be run, and may be more than once
     */
    Runnable load(Call call, List<TopicMessage> messages, Consumer<List<TopicMessage>> then) {
        if (messages.stream().allMatch(one -> one.message().body() != null)) {
            then.accept(messages);
            return () -> {};
        }
        return new Reading(call, messages, then)::close;
    }

    private final class Reading {
        private final Call call;
        private final Consumer<List<TopicMessage>> then;
        private final List<TopicMessage> messages;
        private final List<BodyStream> streams = new ArrayList<>();
        private final List<TopicMessage> whole = new ArrayList<>();
        private final LargeFrames.Claim claim;
        private @Nullable ByteBuffer body;
        private @Nullable Future<?> timer;
        private boolean isRead;
        private boolean closed;

        Reading(Call call, List<TopicMessage> wanted, Consumer<List<TopicMessage>> then) {
            this.call = call;
            this.then = then;
            this.messages = wanted.stream().map(TopicMessage::detached).toList();
            messages.forEach(one -> streams.add(call.server().engine.openBody(one.message(), this::goOnSoon)));
            int sizeBytes =
                    messages.stream().mapToInt(one -> one.message().bodyBytes()).sum();
            this.claim = room.claim(sizeBytes, () -> {
                timer = call.giveUpAfter(TIMEOUT, "it took too long to read a large message");
                goOnSoon();
            });
        }

        void close() {
            if (!closed) {
                closed = true;
                streams.forEach(BodyStream::close);
                if (timer != null) {
                    timer.cancel(false);
                }
                claim.release();
            }
        }

        /** Room and data come in the middle of other work. */
        @SuppressWarnings("FutureReturnValueIgnored") // The task looks whether it is still wanted.
        private void goOnSoon() {
            call.after(Duration.ZERO, () -> {
                try {
                    if (!closed && !isRead && readOn()) {
                        isRead = true;
                        then.accept(List.copyOf(whole));
                        whole.clear();
                    }
                } catch (IOException e) {
                    call.fail(e);
                }
            });
        }

        /** Returns false if it has to wait for the disk. */
        private boolean readOn() throws IOException {
            while (whole.size() < messages.size()) {
                TopicMessage one = messages.get(whole.size());
                BodyStream stream = streams.get(whole.size());
                ByteBuffer into =
                        body != null ? body : ByteBuffer.allocate(one.message().bodyBytes());
                body = into;
                while (stream.hasNext()) {
                    ByteBuffer part = stream.next(Integer.MAX_VALUE);
                    if (part == null) {
                        return false;
                    }
                    into.put(part);
                }
                body = null;
                whole.add(new TopicMessage(
                        one.topic(),
                        one.partition(),
                        one.offset(),
                        one.locator(),
                        one.timeMillis(),
                        one.message().withBody(into.flip())));
            }
            return true;
        }
    }
}
