package dev.braidmq.rocketmq.connection;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicMessage;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.message.Translation;
import dev.braidmq.rocketmq.wire.Frame;
import dev.braidmq.rocketmq.wire.MessageMetadata;
import dev.braidmq.rocketmq.wire.MessageRecord;
import dev.braidmq.rocketmq.wire.Properties;
import dev.braidmq.rocketmq.wire.Rejection;
import dev.braidmq.shares.FairShares;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One user on one connection, with all that the broker holds for them. */
public final class Caller implements PreparedMessages.Checker {
    private static final int CHECK_TRANSACTION_STATE = 39;
    private static final int MAX_ID_LENGTH = 1024;

    /** About what remembering a name takes, besides its characters. */
    static final int NAME_BYTES = 256;

    public final RocketMqConnection connection;
    final String user;
    public final Session session;
    public final Pulls pulls = new Pulls(this);

    /** By group. */
    public final Map<String, Member> memberships = new HashMap<>();

    final Set<String> producerGroups = new HashSet<>();

    public String clientId = "";
    private String language = "JAVA";
    private int version;
    private long heardMillis;
    private final FairShares.Share held;

    Caller(RocketMqConnection connection, String user, Session session) {
        this.connection = connection;
        this.held = connection.server.held.open();
        this.user = user;
        this.session = session;
        connection.server.callers.add(this);
        publishIdentity();
    }

    public static String requireId(String id) {
        if (id.isEmpty() || id.length() > MAX_ID_LENGTH) {
            throw Rejection.error("a client id must have 1 to " + MAX_ID_LENGTH + " characters");
        }
        return id;
    }

    /** Takes the id by which replies and operators' questions find this client. */
    public void identify(String id, Frame request) {
        language = request.language();
        version = request.version();
        heardMillis = connection.server.engine.nowMillis();
        if (!id.equals(clientId)) {
            connection.server.callers.rename(this, requireId(id));
            publishIdentity();
        }
    }

    /** Becomes one of those who are asked about a producer group's transactions. */
    public void produceFor(String group) {
        if (!producerGroups.contains(group)) {
            hold(NAME_BYTES + group.length());
            producerGroups.add(group);
            session.prepared().register(group, this);
        }
    }

    public void stopProducingFor(String group) {
        if (producerGroups.remove(group)) {
            hold(-NAME_BYTES - group.length());
            session.prepared().unregister(group);
        }
    }

    public void leave(String group) {
        Member member = memberships.remove(group);
        if (member != null) {
            hold(-member.heldBytes());
            session.groups().leave(member);
        }
    }

    /** Notes that so many more bytes are held for it or, if negative, fewer. It rejects what would be too much. */
    void hold(long bytes) {
        if (!held.tryAdd(bytes)) {
            throw Rejection.error("this connection has too many subscriptions and waiting pulls; use more connections");
        }
    }

    public ObjectNode describe() {
        return Json.object()
                .put("clientId", clientId)
                .put("clientAddr", connection.peer())
                .put("language", language)
                .put("version", version);
    }

    /** Describes it as the table of all producers does. */
    ObjectNode describeProducer() {
        ObjectNode producer = describe().put("lastUpdateTimestamp", heardMillis);
        return producer.set("remoteIP", producer.remove("clientAddr"));
    }

    public MessageRecord recordOf(TopicMessage message) {
        return recordOf(message, Translation.metadataOf(connection.server.engine, message));
    }

    public MessageRecord recordOf(TopicMessage message, MessageMetadata metadata) {
        return new MessageRecord(message, metadata, connection.addresses.storeHost());
    }

    @Override
    public boolean hasRoom() {
        return connection.outbox().hasRoom();
    }

    @Override
    public void check(TopicMessage message, int attempt) {
        MessageMetadata metadata = Translation.metadataOf(connection.server.engine, message);
        Properties properties =
                metadata.properties().with(Properties.TRANSACTIONAL, true).with("TRANSACTION_CHECK_TIMES", attempt);
        String offsetId = connection.addresses.storeHost().offsetId(message.locator());
        // Beside the largest message, a frame has no room for a long id. Clients read it from the message anyway.
        String uniqueKey = properties.get(Properties.UNIQUE_KEY, offsetId);
        String id = uniqueKey.length() > MAX_ID_LENGTH ? offsetId : uniqueKey;
        Frame question = Frame.oneWay(CHECK_TRANSACTION_STATE)
                .with("topic", message.topic())
                .with("tranStateTableOffset", message.offset())
                .with("commitLogOffset", message.locator())
                .with("offsetMsgId", offsetId)
                .with("msgId", id)
                .with("transactionId", id);
        connection.output.send(question, List.of(recordOf(message, metadata.with(properties, metadata.retries()))));
    }

    private void publishIdentity() {
        Map<String, Value> properties = clientId.isEmpty()
                ? Map.of()
                : Map.of("connection_name", new Value.Chars(clientId), "product", new Value.Chars(language));
        session.identify(Peers.of("rocketmq", connection, properties));
    }

    void close() {
        pulls.close();
        session.close();
        held.release();
        connection.server.callers.remove(this);
    }
}
