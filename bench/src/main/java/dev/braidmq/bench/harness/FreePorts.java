package dev.braidmq.bench.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Ports to start a broker on. They lie below those that the kernel hands out, so no socket takes one meanwhile. */
public final class FreePorts {
    private static final int ROW = 5;
    private static final int END = 32_000;
    private static int next = 20_000;

    private FreePorts() {}

    /** Returns five ports in a row that this process has not been given before. */
    public static synchronized int[] row() throws IOException {
        while (next < END) {
            int[] ports = IntStream.range(next, next + ROW).toArray();
            next += ROW;
            if (Arrays.stream(ports).allMatch(FreePorts::isFree)) {
                return ports;
            }
        }
        throw new IOException("no five ports in a row are free below " + END);
    }

    private static boolean isFree(int port) {
        try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
