package dev.braidmq.nsq;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** The commands, commonest first. */
enum Command {
    FIN,
    PUB,
    MPUB,
    RDY,
    REQ,
    DPUB,
    TOUCH,
    NOP,
    IDENTIFY,
    AUTH,
    SUB,
    CLS;

    private static final List<Command> ALL = List.of(values());

    /** The word is not repeated in the error, since a client that has lost its place may be sending a secret. */
    static Command at(ByteBuf bytes, int start, int end) {
        for (int i = 0; i < ALL.size(); i++) {
            String name = ALL.get(i).name();
            boolean same = name.length() == end - start;
            for (int c = 0; same && c < name.length(); c++) {
                same = bytes.getByte(start + c) == name.charAt(c);
            }
            if (same) {
                return ALL.get(i);
            }
        }
        throw NsqException.invalid("invalid command");
    }
}
