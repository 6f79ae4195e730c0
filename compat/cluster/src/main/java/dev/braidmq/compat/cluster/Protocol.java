package dev.braidmq.compat.cluster;

enum Protocol {
    AMQP(1),
    /** Its client sends again, once, when a send fails. */
    NSQ(2),
    REDIS(1),
    /** Its client tries three times. */
    ROCKETMQ(3),

    /** AMQP on queues that order by key and drop repeats, however often its sender sends them. */
    KEYED(1);

    /** How often one message may be stored. */
    final int maxCopies;

    Protocol(int maxCopies) {
        this.maxCopies = maxCopies;
    }
}
