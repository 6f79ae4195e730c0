package dev.braidmq.bench.nsq;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** Ticks off one channel's messages, by the i32 number that each body starts with. */
final class NsqTally implements NsqSocket.Inbox {
    private final BitSet seen = new BitSet();
    private int receivedCount;

    @Override
    public boolean take(ByteBuffer in, int bodyAt, int bodyBytes) throws IOException {
        int number = in.getInt(bodyAt);
        if (bodyBytes != NsqSocket.BODY_BYTES || seen.get(number)) {
            throw new IOException("message " + number + " arrived twice, or with a wrong size: " + bodyBytes);
        }
        seen.set(number);
        receivedCount++;
        return true;
    }

    int receivedCount() {
        return receivedCount;
    }

    /** Returns the lowest number that has not arrived. */
    int firstMissing() {
        return seen.nextClearBit(0);
    }
}
