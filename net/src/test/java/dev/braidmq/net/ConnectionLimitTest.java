package dev.braidmq.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class ConnectionLimitTest extends WithNetwork {
    /** Says whether a client is served or refused, and keeps its socket until it hangs up. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private static void greet(Channel channel, boolean overLimit) {
        channel.eventLoop()
                .execute(() -> channel.writeAndFlush(Unpooled.copiedBuffer(overLimit ? "-" : "+", US_ASCII)));
    }

    @Test
    void aFewBeyondTheLimitAreToldSoAndTheRestAreOnlyClosed() throws Exception {
        InetSocketAddress address = listen(2, ConnectionLimitTest::greet);

        StringBuilder greetings = new StringBuilder();
        for (int i = 0; i < 12; i++) {
            greetings.append(read(connect(address), 1));
        }

        assertThat(greetings).hasToString("++" + "-".repeat(8));
    }

    @Test
    void aClientThatLeavesMakesRoom() throws Exception {
        InetSocketAddress address = listen(1, ConnectionLimitTest::greet);
        Socket first = connect(address);
        assertThat(read(first, 1)).isEqualTo("+");

        first.close();

        await().until(() -> {
            try (Socket next = connect(address)) {
                return read(next, 1).equals("+");
            }
        });
    }
}
