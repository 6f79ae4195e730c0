package dev.braidmq.amqp;

import dev.braidmq.amqp.wire.Property;
import dev.braidmq.amqp.wire.WireWriter;
import dev.braidmq.broker.protocol.LogFeed;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.routing.StandardExchanges;
import dev.braidmq.engine.runtime.EngineLoop;
import dev.braidmq.engine.value.Text;
import dev.braidmq.engine.value.Value;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;

/** Publishes the lines of the broker's log to {@code amq.rabbitmq.log}, in RabbitMQ's form. */
final class LogExchange implements LogFeed.Reader {
    /** Lines beyond these, while they wait for the engine thread, are only in the log itself. */
    private static final int MAX_WAITING_BYTES = 1 << 20;

    private static final int LINE_COST_BYTES = 128;

    private final Engine engine;
    private final EngineLoop loop;
    private final String node;
    private final String contentType;
    private final Semaphore room = new Semaphore(MAX_WAITING_BYTES);

    LogExchange(Engine engine, EngineLoop loop, String node, boolean isJson) {
        this.engine = engine;
        this.loop = loop;
        this.node = node;
        this.contentType = isJson ? "application/json" : "text/plain";
    }

    @Override
    public void logged(String level, String line) {
        byte[] body = Text.encode(line);
        int costBytes = body.length + LINE_COST_BYTES;
        if (!room.tryAcquire(costBytes)) {
            return;
        }
        try {
            loop.execute(() -> {
                room.release(costBytes);
                publish(level, body);
            });
        } catch (RejectedExecutionException stopped) {
            room.release(costBytes);
        }
    }

    private void publish(String level, byte[] body) {
        ByteBuffer properties = new WireWriter()
                .shortInt(Property.CONTENT_TYPE.flag() | Property.HEADERS.flag() | Property.TIMESTAMP.flag())
                .shortString(contentType)
                .table(Map.of("node", new Value.Chars(node)))
                .longInt(engine.nowMillis() / 1000)
                .written();
        engine.firehose()
                .sendInDefaultVhost(Message.of(
                        AmqpDialect.ownEnvelope(StandardExchanges.LOG, level, properties),
                        ByteBuffer.wrap(body, 0, Math.min(body.length, engine.maxWholeBodyBytes()))));
    }
}
