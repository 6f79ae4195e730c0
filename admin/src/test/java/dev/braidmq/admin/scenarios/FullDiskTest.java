package dev.braidmq.admin.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FullDiskTest extends WithApi {
    @Test
    void theHealthCheckFailsWhileTheDiskIsLow() throws Exception {
        assertThat(api().status("/health")).isEqualTo(200);

        broker.set("disk-free-min", 1L << 60).restart();

        assertThat(api().status("/health")).isEqualTo(503);
    }
}
