package dev.braidmq.cluster.forward;

import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * The purpose of a link that carries one client: the listener, where the client is, and the address that it reached.
 *
 * <pre>
 * fields: 1, the listener's name, and for each address its bytes and its port, then the flag
 * </pre>
 *
 * @param distrustsLoopback whether the node that the client reached gives loopback no rights
 */
record ForwardHeader(String listener, InetSocketAddress remote, InetSocketAddress local, boolean distrustsLoopback) {

    /** Reads what follows the first field. */
    static ForwardHeader read(FieldReader in) throws IOException {
        return new ForwardHeader(WireFields.read(in), readAddress(in), readAddress(in), in.flag());
    }

    /** Returns it with a client on loopback turned into one whose address is not known. */
    ForwardHeader withoutLoopback() {
        return remote.getAddress().isLoopbackAddress()
                ? new ForwardHeader(
                        listener, new InetSocketAddress("0.0.0.0", remote.getPort()), local, distrustsLoopback)
                : this;
    }

    byte[] encode() {
        FieldWriter out = WireFields.write(new FieldWriter().number(ClientPorts.PURPOSE), listener);
        out.bytes(remote.getAddress().getAddress()).number(remote.getPort());
        out.bytes(local.getAddress().getAddress()).number(local.getPort());
        return WireFields.bytesOf(out.flag(distrustsLoopback));
    }

    private static InetSocketAddress readAddress(FieldReader in) throws IOException {
        return new InetSocketAddress(InetAddress.getByAddress(in.bytes()), in.integer());
    }
}
