package dev.braidmq.rocketmq.message;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.wire.HostAddress;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.Properties;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/** Shows a message as RocketMQ's, whichever protocol it came through. */
public final class Translation {
    /** It leaves room for what a retry adds. Headers that do not fit are left out. */
    private static final int MAX_PROPERTY_BYTES = Properties.MAX_BYTES - 1024;

    private Translation() {}

    /** Another protocol's routing key becomes the tag, and its headers become properties. */
    public static MessageMetadata metadataOf(Engine engine, TopicMessage stored) {
        Envelope envelope = stored.message().envelope();
        if (envelope.dialect() == RocketMqDialect.ID) {
            MessageMetadata metadata = MessageMetadata.read(envelope.properties());
            // A link may have given it a new key. Its tag has no other way to differ.
            boolean rekeyed =
                    !envelope.routingKey().equals(metadata.properties().get(Properties.TAGS, ""));
            return rekeyed
                    ? metadata.with(
                            with(metadata.properties(), Properties.TAGS, envelope.routingKey()), metadata.retries())
                    : metadata;
        }
        Properties properties = with(Properties.NONE, Properties.TAGS, envelope.routingKey());
        Dialect dialect = engine.dialectOf(envelope);
        for (Map.Entry<String, String> shared : new TreeMap<>(RocketMqDialect.SHARED_TEXTS).entrySet()) {
            Value value = dialect.property(envelope, shared.getKey());
            properties = value == null ? properties : with(properties, shared.getValue(), value.show());
        }
        properties = withHeaders(properties, dialect.headers(envelope));
        ByteBuffer body = stored.message().body();
        int crc = body == null ? 0 : MessageMetadata.crcOf(body);
        long bornMillis = dialect.property(envelope, Dialect.TIMESTAMP) instanceof Value.Time time
                ? 1000 * time.epochSeconds()
                : stored.timeMillis();
        return new MessageMetadata(0, 0, bornMillis, HostAddress.UNKNOWN, 0, crc, properties.toBytes());
    }

    /** No header has the name of a property that is there, so each is only appended, however many there are. */
    private static Properties withHeaders(Properties properties, Map<String, Value> headers) {
        StringBuilder all = new StringBuilder(properties.text());
        int roomBytes = MAX_PROPERTY_BYTES - properties.toBytes().remaining();
        for (Map.Entry<String, Value> header : headers.entrySet()) {
            Properties one =
                    with(Properties.NONE, header.getKey(), header.getValue().show());
            int sizeBytes = one.toBytes().remaining();
            if (sizeBytes <= roomBytes && RocketMqDialect.isHeader(header.getKey())) {
                all.append(one.text());
                roomBytes -= sizeBytes;
            }
        }
        return new Properties(all.toString());
    }

    private static Properties with(Properties properties, String name, String value) {
        if (name.isEmpty() || value.isEmpty() || !Properties.canHold(name) || !Properties.canHold(value)) {
            return properties;
        }
        Properties more = properties.with(name, value);
        return more.toBytes().remaining() <= MAX_PROPERTY_BYTES ? more : properties;
    }
}
