package dev.braidmq.admin;

import dev.braidmq.net.Tls;
import org.jspecify.annotations.Nullable;

/** The metrics of a node's own certificate. */
final class TlsMetrics {
    private TlsMetrics() {}

    /** Returns them in Prometheus's text format. A node without a certificate has none. */
    static String of(@Nullable Tls tls) {
        if (tls == null) {
            return "";
        }
        return Exposition.gauge(
                        "braid_tls_certificate_expiry_timestamp_seconds",
                        "When the certificate that this node serves expires.",
                        tls.expiry().getEpochSecond())
                + Exposition.gauge(
                        "braid_tls_reload_failed",
                        "1 while the TLS files cannot be used, and an earlier certificate is served.",
                        tls.hasReloadFailed() ? 1 : 0);
    }
}
