package dev.braidmq.bench.storage;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import dev.braidmq.bench.amqp.Publisher;
import dev.braidmq.bench.amqp.Receiver;
import dev.braidmq.bench.harness.Bodies;
import dev.braidmq.bench.harness.BrokerProcess;
import dev.braidmq.bench.harness.Samples;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;

/** Passes 1,000 messages a second through a queue of its own, and times each confirm from when it was due to leave. */
public final class ConfirmProbe {
    private static final String QUEUE = "probe";
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private ConfirmProbe() {}

    /** Returns the confirm times, in milliseconds, of the messages that were due while the work ran. */
    public static Samples during(BrokerProcess broker, Callable<?> work) throws Exception {
        DoubleStream.Builder millis = DoubleStream.builder();
        try (Connection connection = broker.connect()) {
            Publisher publisher = new Publisher(connection, nanos -> millis.add(nanos / 1e6));
            publisher.declare(QUEUE);
            Receiver receiver = new Receiver(connection, QUEUE, 1000, body -> true);
            FutureTask<?> task = new FutureTask<>(work);
            new Thread(task, "work").start();
            long sent = publishUntilDone(publisher, task);
            task.get();
            publisher.awaitConfirms();
            receiver.await(sent);
        }
        return new Samples(millis.build());
    }

    private static long publishUntilDone(Publisher publisher, FutureTask<?> task)
            throws IOException, InterruptedException {
        Bodies bodies = new Bodies();
        long sent = 0;
        for (long due = System.nanoTime(); !task.isDone(); due += INTERVAL_NANOS) {
            for (long wait = due - System.nanoTime(); wait > 0; wait = due - System.nanoTime()) {
                LockSupport.parkNanos(wait);
            }
            publisher.send("", QUEUE, MessageProperties.MINIMAL_PERSISTENT_BASIC, bodies.numbered(sent++), due);
        }
        return sent;
    }
}
