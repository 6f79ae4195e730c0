package dev.braidmq.amqp10.message;

import dev.braidmq.amqp10.types.Encoded;
import dev.braidmq.amqp10.types.InvalidInput;
import dev.braidmq.amqp10.types.Kind;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.amqp10.types.TypedValues;
import dev.braidmq.engine.message.Death;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.qpid.protonj2.codec.EncodingCodes;

/** The message annotations that mean something to the broker. */
final class Annotations {
    static final String EXCHANGE = "x-exchange";
    static final String ROUTING_KEY = "x-routing-key";
    static final String DEATHS = "x-opt-deaths";
    static final String CC = "x-cc";
    static final String BASIC_TYPE = "x-basic-type";

    private static final String DELIVERY_TIME = "x-opt-delivery-time";
    private static final String DELIVERY_DELAY = "x-opt-delivery-delay";

    private Annotations() {}

    /** Returns the further routing keys, or throws {@link InvalidInput}. */
    static List<String> copyKeys(Encoded annotations) {
        Encoded keys = annotations.find(CC);
        if (keys == null) {
            return List.of();
        } else if (keys.kind() != Kind.LIST || keys.items().stream().anyMatch(key -> key.kind() != Kind.STRING)) {
            throw InvalidInput.invalidField("bad value for 'x-cc' message-annotation: it must be a list of strings");
        }
        return keys.items().stream().map(Encoded::text).toList();
    }

    /** Returns how long a message is to wait, or throws {@link InvalidInput}. A time counts before a delay. */
    static long delayMillis(Encoded annotations, long nowMillis) {
        long dueMillis = millis(annotations, DELIVERY_TIME);
        return dueMillis > 0 ? Math.max(0, dueMillis - nowMillis) : millis(annotations, DELIVERY_DELAY);
    }

    private static long millis(Encoded annotations, String name) {
        Encoded value = annotations.get(name);
        Kind kind = value.kind();
        if (kind == Kind.NULL) {
            return 0;
        } else if (kind == Kind.DOUBLE || kind == Kind.FLOAT) {
            return Math.max(0, (long) Math.ceil(value.real()));
        } else if (!kind.isInteger() && kind != Kind.TIMESTAMP) {
            throw InvalidInput.invalidField("bad value for '" + name
                    + "' message-annotation: it must be a number of milliseconds, not of type " + kind.label());
        }
        return kind == Kind.ULONG && value.number() < 0 ? Long.MAX_VALUE : Math.max(0, value.number());
    }

    /** Writes the value of {@link #DEATHS}. Of a repeated death, only the first time is known. */
    static void writeDeaths(TypeWriter out, List<Death> deaths) {
        int array = out.begin();
        out.octet(EncodingCodes.MAP32);
        TypeWriter map = new TypeWriter();
        for (Death death : deaths) {
            int count = writeDeath(map.reset(), death);
            out.int32(Integer.BYTES + map.sizeBytes()).int32(2 * count).raw(map.written());
        }
        out.endArray(array, deaths.size());
    }

    /** Writes the entries of a map, and returns how many they are. */
    private static int writeDeath(TypeWriter out, Death death) {
        boolean hadTtl = death.ttlMillis() != Envelope.NO_TTL;
        if (hadTtl) {
            out.symbol("ttl").number(Kind.UINT, Math.min(death.ttlMillis(), Header.MAX_TTL_MILLIS));
        }
        out.symbol("queue").string(death.queue());
        out.symbol("reason").symbol(death.reason().name().toLowerCase(Locale.ROOT));
        out.symbol("count").number(Kind.ULONG, death.count());
        out.symbol("first-time").number(Kind.TIMESTAMP, death.timeMillis());
        out.symbol("last-time").number(Kind.TIMESTAMP, death.timeMillis());
        out.symbol("exchange").string(death.exchange());
        out.symbol("routing-keys").strings(death.routingKeys());
        return hadTtl ? 8 : 7;
    }

    /** Returns the value of {@link #DEATHS} that a publisher passed on, as AMQP 0-9-1's header has it. */
    static TypedValue deathsAsHeader(Encoded deaths) {
        List<Value> tables = new ArrayList<>();
        for (Encoded death : deaths.items()) {
            Map<String, Value> fields = new LinkedHashMap<>(TypedValues.readPlainFields(death));
            fields.remove("last-time");
            Value time = fields.remove("first-time");
            Value ttl = fields.remove("ttl");
            if (time != null) {
                fields.put("time", time);
            }
            if (ttl != null) {
                fields.put("original-expiration", new Value.Chars(ttl.show()));
            }
            tables.add(new Value.Table(fields));
        }
        return TypedValue.of(new Value.Array(tables));
    }
}
