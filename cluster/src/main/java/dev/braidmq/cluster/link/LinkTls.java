package dev.braidmq.cluster.link;

import dev.braidmq.net.Tls;
import dev.braidmq.net.TlsDialer;

/**
 * Both sides of TLS between nodes.
 *
 * @param isForAll whether every link is encrypted, and not only those that carry what a client sent over TLS
 */
public record LinkTls(Tls answering, TlsDialer dialing, boolean isForAll) {}
