package dev.braidmq;

import dev.braidmq.embed.Worker;

/** Shows a worker as the public API's subscription. */
final class WorkerSubscription implements Subscription {
    private final Worker worker;

    WorkerSubscription(Worker worker) {
        this.worker = worker;
    }

    @Override
    public boolean isActive() {
        return worker.isActive();
    }

    @Override
    public void close() {
        worker.close();
    }
}
