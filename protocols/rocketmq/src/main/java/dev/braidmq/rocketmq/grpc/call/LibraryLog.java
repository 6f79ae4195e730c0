package dev.braidmq.rocketmq.grpc.call;

import io.grpc.Server;
import java.util.logging.Level;
import java.util.logging.Logger;

/** gRPC's own log, which would print a stack trace on standard error for each of a client's mistakes. */
final class LibraryLog {
    /** Java forgets the level of a logger that nothing refers to. */
    private static final Logger GRPC = Logger.getLogger(Server.class.getPackageName());

    private LibraryLog() {}

    static void silence() {
        GRPC.setLevel(Level.OFF);
    }
}
