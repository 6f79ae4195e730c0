package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Messages.bytes;

import dev.braidmq.broker.fixture.Waiting;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.common.sysflag.MessageSysFlag;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.body.LockBatchRequestBody;
import org.apache.rocketmq.remoting.protocol.filter.FilterAPI;
import org.apache.rocketmq.remoting.protocol.heartbeat.ConsumeType;
import org.apache.rocketmq.remoting.protocol.heartbeat.ConsumerData;
import org.apache.rocketmq.remoting.protocol.heartbeat.HeartbeatData;
import org.apache.rocketmq.remoting.protocol.heartbeat.MessageModel;
import org.apache.rocketmq.remoting.protocol.heartbeat.ProducerData;

/**
 * Requests with the fields that the stock client sends. Unless told otherwise they are about queue 0 of the topic "t",
 * the consumer group "g" and the producer group "p". Fields and properties are given as names and values in turn.
 */
public final class Requests {
    /** Longer than a test waits, so that a pull which is not woken fails it. */
    private static final int PARK_MILLIS = 2 * Waiting.PATIENCE_MILLIS;

    private static final int MAY_PARK = 2;
    private static final int HAS_EXPRESSION = 4;

    private Requests() {}

    public static RemotingCommand of(int code, Object... fields) {
        var request = RemotingCommand.createRequestCommand(code, null);
        request.setVersion(MQVersion.CURRENT_VERSION);
        request.setExtFields(new HashMap<>(pairs(fields)));
        return request;
    }

    public static RemotingCommand with(RemotingCommand request, Object... fields) {
        request.getExtFields().putAll(pairs(fields));
        return request;
    }

    public static RemotingCommand withBody(RemotingCommand request, byte[] body) {
        request.setBody(body);
        return request;
    }

    public static RemotingCommand route(String topic) {
        return of(RequestCode.GET_ROUTEINFO_BY_TOPIC, "topic", topic);
    }

    public static RemotingCommand createTopic(String topic, int queues) {
        var request = of(RequestCode.UPDATE_AND_CREATE_TOPIC, "topic", topic, "defaultTopic", "TBW102", "perm", 6);
        return with(request, "readQueueNums", queues, "writeQueueNums", queues, "topicFilterType", "SINGLE_TAG");
    }

    public static RemotingCommand send(String topic, byte[] body, Object... properties) {
        var request = of(RequestCode.SEND_MESSAGE_V2, "a", "p", "b", topic, "c", "TBW102", "d", 1, "e", 0, "f", 0);
        with(request, "g", 1, "h", 0, "i", MessageDecoder.messageProperties2String(pairs(properties)), "j", 0);
        return withBody(request, body);
    }

    public static RemotingCommand sendHalf(String body) {
        var request = send("t", bytes(body), "TRAN_MSG", true, "PGROUP", "p", "UNIQ_KEY", "ID-" + body);
        return with(request, "f", MessageSysFlag.TRANSACTION_PREPARED_TYPE);
    }

    /** Commits or rolls back the half message that a send was answered for. */
    public static RemotingCommand end(RemotingCommand sent, boolean commit) throws UnknownHostException {
        return end(address(sent), RemotingSocket.number(sent, "queueOffset"), commit);
    }

    public static RemotingCommand end(long address, long queueOffset, boolean commit) {
        int outcome = commit ? MessageSysFlag.TRANSACTION_COMMIT_TYPE : MessageSysFlag.TRANSACTION_ROLLBACK_TYPE;
        var request = of(RequestCode.END_TRANSACTION, "producerGroup", "p", "topic", "t", "msgId", "ID");
        return with(
                request, "commitLogOffset", address, "tranStateTableOffset", queueOffset, "commitOrRollback", outcome);
    }

    /** The log offset within the id that a send was answered with. */
    public static long address(RemotingCommand sent) throws UnknownHostException {
        return MessageDecoder.decodeMessageId(sent.getExtFields().get("msgId")).getOffset();
    }

    public static RemotingCommand pull(String topic, long offset, String tags) {
        var request = of(RequestCode.PULL_MESSAGE, "consumerGroup", "g", "topic", topic, "queueId", 0);
        with(request, "queueOffset", offset, "maxMsgNums", 32, "commitOffset", 0, "suspendTimeoutMillis", 0);
        return with(request, "sysFlag", HAS_EXPRESSION, "subscription", tags, "expressionType", "TAG", "subVersion", 0);
    }

    public static RemotingCommand longPull(long offset, String tags) {
        return with(pull("t", offset, tags), "sysFlag", HAS_EXPRESSION | MAY_PARK, "suspendTimeoutMillis", PARK_MILLIS);
    }

    public static RemotingCommand commit(long offset) {
        return with(ofQueue(RequestCode.UPDATE_CONSUMER_OFFSET), "commitOffset", offset);
    }

    public static RemotingCommand ofQueue(int code) {
        return of(code, "consumerGroup", "g", "topic", "t", "queueId", 0);
    }

    public static RemotingCommand sendBack(long address, int delayLevel) {
        var request = of(RequestCode.CONSUMER_SEND_MSG_BACK, "offset", address, "group", "g", "originTopic", "t");
        return with(request, "delayLevel", delayLevel, "maxReconsumeTimes", 16);
    }

    public static RemotingCommand view(long address) {
        return of(RequestCode.VIEW_MESSAGE_BY_ID, "topic", "t", "offset", address);
    }

    public static RemotingCommand query(String topic, String key) {
        var request = of(RequestCode.QUERY_MESSAGE, "topic", topic, "key", key, "maxNum", 32);
        return with(request, "beginTimestamp", 0, "endTimestamp", Long.MAX_VALUE);
    }

    public static RemotingCommand joinAsConsumer(String clientId, String tags) throws Exception {
        return joinAsConsumer(clientId, tags, MessageModel.CLUSTERING);
    }

    public static RemotingCommand joinAsBroadcastConsumer(String clientId) throws Exception {
        return joinAsConsumer(clientId, "*", MessageModel.BROADCASTING);
    }

    private static RemotingCommand joinAsConsumer(String clientId, String tags, MessageModel model) throws Exception {
        var consumer = new ConsumerData();
        consumer.setGroupName("g");
        consumer.setConsumeType(ConsumeType.CONSUME_PASSIVELY);
        consumer.setMessageModel(model);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.getSubscriptionDataSet().add(FilterAPI.buildSubscriptionData("t", tags));
        var heartbeat = new HeartbeatData();
        heartbeat.setClientID(clientId);
        heartbeat.getConsumerDataSet().add(consumer);
        return withBody(of(RequestCode.HEART_BEAT), heartbeat.encode());
    }

    public static RemotingCommand joinAsProducer(String clientId) {
        return joinAsProducer(clientId, "p");
    }

    public static RemotingCommand joinAsProducer(String clientId, String group) {
        var producer = new ProducerData();
        producer.setGroupName(group);
        var heartbeat = new HeartbeatData();
        heartbeat.setClientID(clientId);
        heartbeat.getProducerDataSet().add(producer);
        return withBody(of(RequestCode.HEART_BEAT), heartbeat.encode());
    }

    public static RemotingCommand locking(int code, String clientId, MessageQueue queue) {
        var body = new LockBatchRequestBody();
        body.setConsumerGroup("g");
        body.setClientId(clientId);
        body.setMqSet(Set.of(queue));
        return withBody(of(code), body.encode());
    }

    private static Map<String, String> pairs(Object... namesAndValues) {
        var map = new HashMap<String, String>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            map.put(namesAndValues[i].toString(), namesAndValues[i + 1].toString());
        }
        return map;
    }
}
