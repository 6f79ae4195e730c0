package dev.braidmq.rocketmq.consumer;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.pop.PopReader;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.rocketmq.filter.Filter;
import dev.braidmq.rocketmq.message.OwnTopics;
import dev.braidmq.rocketmq.message.RocketMqDialect;
import dev.braidmq.rocketmq.message.Translation;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.Properties;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the engine needs to know of RocketMQ's messages for a pop, over remoting or gRPC. */
public final class FilteredPop implements PopReader {
    private static final String SOURCE = "RETRY_TOPIC";

    private final Engine engine;
    private final Filter filter;
    private final BooleanSupplier hasRoom;

    public FilteredPop(Engine engine, Filter filter, BooleanSupplier hasRoom) {
        this.engine = engine;
        this.filter = filter;
        this.hasRoom = hasRoom;
    }

    @Override
    public boolean hasRoom() {
        return hasRoom.getAsBoolean();
    }

    @Override
    public boolean mayWant(int keyHash) {
        return filter.mayMatchTagHash(keyHash);
    }

    @Override
    public boolean wants(TopicMessage message) {
        return filter.takesAll()
                || filter.matches(
                        Translation.metadataOf(engine, message).properties().toMap()::get);
    }

    @Override
    public int filterCost() {
        return filter.takesAll() ? 0 : filter.cost();
    }

    @Override
    public @Nullable String sourceOf(TopicMessage retry) {
        return Translation.metadataOf(engine, retry).properties().get(SOURCE);
    }

    @Override
    public int attemptsOf(TopicMessage retry) {
        return Translation.metadataOf(engine, retry).retries();
    }

    /** It names its topic, so that a redrive reaches that topic's consumers, unless its properties have no room for that. */
    @Override
    public Envelope asDeadLetter(TopicMessage message, int attempts) {
        MessageMetadata metadata = Translation.metadataOf(engine, message);
        // A message that an application has sent on may still name the topic that it was consumed from.
        Properties marked = OwnTopics.NAMES.ownerOf(message.topic()) == null
                ? metadata.properties().with(SOURCE, message.topic())
                : metadata.properties().withDefault(SOURCE, message.topic());
        Properties properties = marked.toBytes().remaining() > Properties.MAX_BYTES ? metadata.properties() : marked;
        return RocketMqDialect.envelope(metadata.with(properties, attempts), properties);
    }
}
