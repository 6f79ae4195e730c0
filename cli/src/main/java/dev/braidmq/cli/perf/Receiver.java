package dev.braidmq.cli.perf;

import dev.braidmq.cli.client.Amqp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;

/** A consuming connection. A message counts once all its body has come, and one frame acknowledges a whole read. */
final class Receiver extends Pipe {
    private final Tally tally;
    private final int messageBytes;
    private final ByteBuffer ack = ByteBuffer.allocate(32).limit(0);
    private long receivedBytes;
    /** Tags count a channel's deliveries from 1. */
    private long receivedTag;

    private long acknowledgedTag;

    Receiver(SelectionKey key, Transport transport, Workload workload, Tally tally) {
        super(key, transport);
        this.tally = tally;
        this.messageBytes = workload.bodyBytes();
    }

    @Override
    boolean take(int method, ByteBuffer in, int at) {
        return method == Amqp.DELIVER;
    }

    @Override
    void passed(long bodyBytes) {
        receivedBytes += bodyBytes;
        tally.received += receivedBytes / messageBytes - receivedTag;
        receivedTag = receivedBytes / messageBytes;
    }

    @Override
    void flush() throws IOException {
        if (write(ack) && acknowledgedTag < receivedTag) {
            acknowledgedTag = receivedTag;
            Amqp.putAck(ack.clear(), acknowledgedTag);
            write(ack.flip());
        }
    }
}
