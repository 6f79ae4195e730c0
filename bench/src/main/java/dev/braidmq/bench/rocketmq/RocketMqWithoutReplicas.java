package dev.braidmq.bench.rocketmq;

import org.apache.rocketmq.store.ha.DefaultHAService;

/**
 * Keeps RocketMQ's broker on loopback. Its listener for replicas would take every interface whatever the settings say,
 * and a lone broker needs none. RocketMQ finds this class through {@code META-INF/service}.
 */
public final class RocketMqWithoutReplicas extends DefaultHAService {
    @Override
    public void start() {
        groupTransferService.start();
        haConnectionStateNotificationService.start();
    }
}
