package dev.braidmq.rocketmq.connection;

import dev.braidmq.rocketmq.wire.HostAddress;
import io.netty.channel.Channel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;

/**
 * The two ends of a connection. Clients dial what routes and offset ids name, so those name the address that this very
 * client reached.
 *
 * @param broker the host and port of this end, as the client knows it
 * @param storeHost the same for offset ids, which can hold an advertised address but not an advertised name
 */
public record Addresses(String broker, HostAddress storeHost, HostAddress bornHost) {
    static Addresses of(Channel channel, RocketMqOptions options) {
        InetSocketAddress local = (InetSocketAddress) channel.localAddress();
        String advertise = options.advertise();
        byte[] literal = advertise == null ? null : NetUtil.createByteArrayFromIpAddressString(advertise);
        return new Addresses(
                brokerAt(local, options),
                HostAddress.of(literal == null ? local.getAddress().getAddress() : literal, portOf(local, options)),
                HostAddress.of((InetSocketAddress) channel.remoteAddress()));
    }

    static String brokerAt(InetSocketAddress node, RocketMqOptions options) {
        String advertise = options.advertise();
        return NetUtil.toSocketAddressString(
                advertise == null ? NetUtil.toAddressString(node.getAddress()) : advertise, portOf(node, options));
    }

    private static int portOf(InetSocketAddress node, RocketMqOptions options) {
        return options.advertisePort() > 0 ? options.advertisePort() : node.getPort();
    }
}
