package dev.braidmq.net;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** A protocol whose requests are single bytes, and are echoed. Only a capital letter takes time: one millisecond. */
class TimeSlicesTest extends WithNetwork {
    private final StringBuilder handled = new StringBuilder();
    private final TimeSlices slices = new TimeSlices(nanoTime::get);
    private volatile Runnable duringFirst = () -> {};

    @Test
    void aRequestThatComesDuringALongPipelineIsHandledLongBeforeItsEnd() throws Exception {
        InetSocketAddress address = listen(2, (channel, overLimit) -> Protocol.serve(new Echo(channel)));
        Socket busy = connect(address);
        Socket bystander = connect(address);
        send(bystander, "a");
        assertThat(read(bystander, 1)).isEqualTo("a");
        duringFirst = () -> {
            try {
                send(bystander, "b");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };

        send(busy, "X".repeat(1000) + "YZ");

        assertThat(read(busy, 1002)).isEqualTo("X".repeat(1000) + "YZ");
        assertThat(onLoop(() -> handled.indexOf("b"))).isBetween(2, 100);
    }

    @Test
    void aPipelineWhoseClientHasHungUpIsCarriedOutAndAnsweredOverManySlices() throws Exception {
        Socket busy = connect(listen(1, (channel, overLimit) -> Protocol.serve(new Echo(channel))));

        send(busy, "X".repeat(1000));
        busy.shutdownOutput();

        assertThat(busy.getInputStream().readAllBytes()).hasSize(1000);
    }

    @Test
    void soIsOneForWhichThereIsNoRoomToWait() throws Exception {
        gate.leftoverInput.open().add(LeftoverInput.TOTAL_BYTES);
        Socket busy = connect(listen(1, (channel, overLimit) -> Protocol.serve(new Echo(channel))));

        send(busy, "X".repeat(20_000));
        busy.shutdownOutput();

        assertThat(busy.getInputStream().readAllBytes()).hasSize(20_000);
    }

    @Test
    void aConnectionThatKeepsOverrunningWaitsOnlyWhileAnotherIsActive() {
        TimeSlices.Slice heavy = slices.newSlice(() -> "heavy");
        TimeSlices.Slice light = slices.newSlice(() -> "light");
        assertThat(use(heavy, 50)).isZero();
        assertThat(use(heavy, 50)).isZero();

        assertThat(use(light, 1)).isZero();
        assertThat(use(heavy, 50)).isEqualTo(50);
        assertThat(use(heavy, 5000)).isEqualTo(1000);

        assertThat(use(heavy, 50)).isZero();
    }

    @Test
    void oneOverrunCostsNothing() {
        TimeSlices.Slice paused = slices.newSlice(() -> "paused");
        use(slices.newSlice(() -> "other"), 1);

        assertThat(use(paused, 300)).isZero();
        assertThat(use(paused, 1)).isZero();
        assertThat(use(paused, 30)).isZero();
    }

    @Test
    void slowRequestsAreAllCountedAndAFloodOfThemIsNotAllLogged() {
        var log = new ListAppender<ILoggingEvent>();
        var logger = (Logger) LoggerFactory.getLogger(TimeSlices.class);
        log.start();
        logger.setLevel(Level.INFO);
        logger.addAppender(log);
        TimeSlices.Slice slice = slices.newSlice(() -> "a test");

        use(slice, 99);
        for (int i = 0; i < 150; i++) {
            use(slice, 100);
        }

        use(slice, 10_000);

        logger.detachAppender(log);
        assertThat(slices.slowRequestCount()).isEqualTo(151);
        assertThat(log.list).hasSize(21);
        assertThat(log.list)
                .filteredOn(line -> line.getLevel().equals(Level.WARN))
                .hasSize(1);
        assertThat(log.list.get(0).getFormattedMessage())
                .isEqualTo("No other client was served for 100 ms during a test");
    }

    @Test
    void aSlowRequestAmongRoutineOnesIsStillCounted() {
        TimeSlices.Slice slice = slices.newSlice(() -> "a test");
        slice.begin();
        slice.endRoutineRequest();
        nanoTime.addAndGet(TimeSlices.SLOW_NANOS);
        slice.endRoutineRequest();

        slice.end();

        assertThat(slices.slowRequestCount()).isOne();
    }

    @Test
    void aRequestThatWaitsAndIsRunAgainDoesNotClearAnOverrun() {
        TimeSlices.Slice heavy = slices.newSlice(() -> "heavy");
        use(slices.newSlice(() -> "other"), 1);
        use(heavy, 30);

        heavy.begin();
        heavy.endRequest();
        assertThat(heavy.endUnfinished()).isZero();

        assertThat(use(heavy, 30)).isEqualTo(30);
    }

    @Test
    void aSlowPieceOfARequestIsCountedOnceWithinItsSliceOrAfterIt() {
        TimeSlices.Slice slice = slices.newSlice(() -> "a test");
        slice.begin();
        slices.time(() -> "a piece", () -> nanoTime.addAndGet(TimeSlices.SLOW_NANOS));
        slice.endRequest();
        slice.end();
        assertThat(slices.slowRequestCount()).isOne();

        slices.time(() -> "a later piece", () -> nanoTime.addAndGet(TimeSlices.SLOW_NANOS));
        slices.time(() -> "a quick piece", nanoTime::incrementAndGet);

        assertThat(slices.slowRequestCount()).isEqualTo(2);
    }

    /** Returns how many milliseconds it must then wait. */
    private long use(TimeSlices.Slice slice, long millis) {
        slice.begin();
        nanoTime.addAndGet(TimeUnit.MILLISECONDS.toNanos(millis));
        slice.endRequest();
        return TimeUnit.NANOSECONDS.toMillis(slice.end());
    }

    private final class Echo extends Connection {
        Echo(Channel channel) {
            super(channel, gate);
        }

        @Override
        protected void opened() {}

        @Override
        protected boolean decode(ByteBuf in) {
            char request = (char) in.readByte();
            handled.append(request);
            outbox().buffer(1).writeByte(request);
            if (Character.isUpperCase(request)) {
                nanoTime.addAndGet(TimeUnit.MILLISECONDS.toNanos(1));
                duringFirst.run();
                duringFirst = () -> {};
            }
            return true;
        }

        @Override
        protected void roomMade() {}

        @Override
        protected void failed(Exception cause) {
            closeNow();
        }

        @Override
        protected void ended() {}
    }
}
