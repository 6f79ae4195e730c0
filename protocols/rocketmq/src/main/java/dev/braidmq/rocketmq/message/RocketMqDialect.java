package dev.braidmq.rocketmq.message;

import dev.braidmq.engine.message.Dialect;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.Properties;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A RocketMQ message's routing key is its tag, and its envelope's properties are an {@link MessageMetadata}. */
public final class RocketMqDialect implements Dialect {
    static final int ID = 3;

    private static final String MESSAGE_GROUP = "__SHARDINGKEY";

    /** The names under which RocketMQ's clients keep the properties that cross between protocols. */
    static final Map<String, String> SHARED_TEXTS = Map.of(
            MESSAGE_ID,
            Properties.UNIQUE_KEY,
            CORRELATION_ID,
            "CORRELATION_ID",
            CONTENT_TYPE,
            "contentType",
            CONTENT_ENCODING,
            "contentEncoding");

    /** What clients and the broker say to each other. No header of another protocol may pass for one of these. */
    private static final Pattern SYSTEM = Pattern.compile(
            "TAGS|UNIQ_KEY|WAIT|DELAY|CLUSTER|MSG_REGION|TRACE_ON|PGROUP|TRAN_MSG|RETRY_TOPIC|ORIGIN_MESSAGE_ID|REAL_TOPIC|REAL_QID|(MIN|MAX)_OFFSET|(MAX_)?RECONSUME_TIMES?|MSG_TYPE|REPLY_TO_CLIENT|TTL|POP_CK|__BORNHOST|INNER_\\w+|TIMER_\\w+|__\\w+__");

    private final int maxBodyBytes;

    /** It inflates no body to more than so many bytes. */
    public RocketMqDialect(int maxBodyBytes) {
        this.maxBodyBytes = maxBodyBytes;
    }

    /** Whether a property is one by which clients and the broker tell each other something. */
    public static boolean isSystem(String name) {
        return SYSTEM.matcher(name).matches();
    }

    /** Whether a property is the application's own, and so crosses as a header. */
    static boolean isHeader(String name) {
        return !isSystem(name) && !SHARED_TEXTS.containsValue(name);
    }

    public static Envelope envelope(MessageMetadata metadata, Properties properties) {
        String tag = properties.get(Properties.TAGS, "");
        return new Envelope(
                "",
                tag,
                List.of(),
                List.of(),
                ID,
                metadata.toBytes(),
                true,
                Envelope.NO_PRIORITY,
                Envelope.NO_TTL,
                List.of());
    }

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Map<String, Value> headers(Envelope envelope) {
        Map<String, Value> headers = new LinkedHashMap<>();
        propertiesOf(envelope).toMap().forEach((name, value) -> headers.put(name, new Value.Chars(value)));
        headers.keySet().removeIf(name -> !isHeader(name));
        return headers;
    }

    /** Returns any property, even one such as {@code __SHARDINGKEY} that does not cross to other protocols. */
    @Override
    public @Nullable Value header(Envelope envelope, String name) {
        String value = propertiesOf(envelope).get(name);
        return value == null ? null : new Value.Chars(value);
    }

    @Override
    public @Nullable Value property(Envelope envelope, String name) {
        MessageMetadata metadata = MessageMetadata.read(envelope.properties());
        if (name.equals(TIMESTAMP)) {
            return new Value.Time(metadata.bornMillis() / 1000);
        }
        if (name.equals(CONTENT_ENCODING) && Compression.isCompressed(metadata)) {
            return new Value.Chars(Compression.encodingOf(metadata));
        }
        String value = metadata.properties()
                .get(name.equals(GROUP_ID) ? MESSAGE_GROUP : SHARED_TEXTS.getOrDefault(name, name));
        return value == null ? null : new Value.Chars(value);
    }

    /** Returns its unique key, and then each word of its keys. */
    @Override
    public List<String> keys(Envelope envelope) {
        Properties properties = propertiesOf(envelope);
        List<String> keys = new ArrayList<>(2);
        keys.add(properties.get(Properties.UNIQUE_KEY, ""));
        Collections.addAll(keys, properties.get(Properties.KEYS, "").split(" ", -1));
        keys.removeIf(String::isEmpty);
        return keys;
    }

    /** Of several {@code KEYS} the first counts, since those after it tend to name the one message. */
    @Override
    public @Nullable String orderKey(Envelope envelope, @Nullable String name) {
        if (name == null) {
            return propertiesOf(envelope).get(MESSAGE_GROUP);
        }
        String value = propertiesOf(envelope).get(name);
        if (value == null) {
            return Dialect.super.orderKey(envelope, name);
        }
        return name.equals(Properties.KEYS) ? value.split(" ", 2)[0] : value;
    }

    @Override
    public Envelope revived(Envelope envelope) {
        MessageMetadata metadata = MessageMetadata.read(envelope.properties());
        return envelope.withProperties(metadata.with(metadata.properties(), 0).toBytes());
    }

    @Override
    public boolean isCompressed(Envelope envelope) {
        return Compression.isCompressed(MessageMetadata.read(envelope.properties()));
    }

    @Override
    public @Nullable Inflated inflate(Envelope envelope, ByteBuffer body) {
        MessageMetadata metadata = MessageMetadata.read(envelope.properties());
        ByteBuffer plain = Compression.inflate(metadata, body, maxBodyBytes);
        return plain == null
                ? null
                : new Inflated(
                        envelope.withProperties(metadata.inflatedTo(plain).toBytes()), plain);
    }

    private static Properties propertiesOf(Envelope envelope) {
        return MessageMetadata.read(envelope.properties()).properties();
    }
}
