package dev.braidmq.nsq.scenarios;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HoardersTest extends WithNsq {
    @Test
    void httpBodiesThatNeverEndLeaveRoomForANewcomers() throws Exception {
        List<Socket> hoarders = new ArrayList<>();
        try {
            for (int i = 0; i < 40; i++) {
                hoarders.add(new Socket());
                hoarders.get(i).setSendBufferSize(4096);
                hoarders.get(i).connect(broker.address("nsq-http"));
                var out = hoarders.get(i).getOutputStream();
                out.write("POST /mpub?topic=t HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000000\r\n\r\n"
                        .getBytes(US_ASCII));
                out.write(new byte[1_000_000]);
            }

            assertThat(nsqd("POST /pub?topic=t", "x".repeat(200_000)).status()).isEqualTo(200);
            assertThat(nsqd("POST /pub?topic=t", "x".repeat(1_000_000)).status())
                    .isEqualTo(503);
        } finally {
            for (Socket hoarder : hoarders) {
                hoarder.close();
            }
        }
    }
}
