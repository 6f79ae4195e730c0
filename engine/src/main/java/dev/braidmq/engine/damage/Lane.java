package dev.braidmq.engine.damage;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.queue.Queue;
import dev.braidmq.engine.topic.Topic;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.store.index.Sequence;
import org.jspecify.annotations.Nullable;

/** A sequence of a mailbox, and what it is to that. */
record Lane(Role role, Mailbox mailbox, int number, Sequence sequence) {
    enum Role {
        /** A queue's priority, a channel's retries, or a reason of the undeliverable store. */
        QUEUE,
        DEAD_LETTERS,
        PARTITION,
        PREPARED,
        KEYS
    }

    /** Returns null for a bucket of timers, for what a spread has yet to adopt, and for what has been deleted. */
    static @Nullable Lane of(Sequence sequence, DestinationTable destinations) {
        Destination owner = sequence.isListed() ? destinations.find(sequence.id() >>> Mailbox.LANE_BITS) : null;
        int number = (int) (sequence.id() & ((1 << Mailbox.LANE_BITS) - 1));
        if (owner instanceof Queue queue) {
            return new Lane(number == Queue.DEAD_LETTER_LANE ? Role.DEAD_LETTERS : Role.QUEUE, queue, number, sequence);
        } else if (!(owner instanceof Topic topic)) {
            return null;
        } else if (number >= Topic.PREPARED_LANE) {
            return new Lane(number == Topic.PREPARED_LANE ? Role.PREPARED : Role.KEYS, topic, number, sequence);
        } else {
            return number < topic.partitionCount() ? new Lane(Role.PARTITION, topic, number, sequence) : null;
        }
    }

    String describe() {
        String topic = mailbox.vhost().describeTopic(mailbox.name());
        return switch (role) {
            case QUEUE -> mailbox.describe();
            case DEAD_LETTERS -> "the pending dead letters of " + mailbox.describe();
            case PARTITION -> "partition " + number + " of " + topic;
            case PREPARED -> "the half messages of " + topic;
            case KEYS -> "the index of keys of " + topic;
        };
    }

    /** Returns how many messages so many of its entries are. */
    long messagesIn(long entryCount) {
        return role == Role.KEYS ? 0 : entryCount;
    }
}
