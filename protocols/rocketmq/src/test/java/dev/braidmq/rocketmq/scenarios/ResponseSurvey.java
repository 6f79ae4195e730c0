package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.rocketmq.scenarios.Requests.with;
import static dev.braidmq.rocketmq.scenarios.Requests.withBody;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import javax.net.SocketFactory;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RemotingSerializable;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;

/** Makes one request of each kind, on a new topic "t" and a new group "g", and names the fields of each response. */
public final class ResponseSurvey {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .build();

    /** Tables that also have whatever else the server holds. */
    private static final Set<String> TABLES = Set.of("topicConfigTable", "subscriptionGroupTable", "data");

    private static final Set<String> OWN_NAMES = Set.of("t", "g", "p");

    /** Entries of the broker's status that are named for its folders and its past. */
    private static final String BY_MACHINE = "(commitLogDiskRatio|scheduleMessageOffset)_.*";

    private final RemotingSocket nameServer;
    private final RemotingSocket broker;
    private final Map<String, RemotingCommand> responses = new LinkedHashMap<>();

    ResponseSurvey(RemotingSocket nameServer, RemotingSocket broker) {
        this.nameServer = nameServer;
        this.broker = broker;
    }

    /** Prints {@code real-responses.txt}, given the ports of a real name server and its broker on loopback. */
    public static void main(String[] ports) throws Exception {
        try (var nameServer = connect(ports[0]);
                var broker = connect(ports[1])) {
            var survey = new ResponseSurvey(nameServer, broker);
            survey.run().forEach((name, fields) -> System.out.println(name + ": " + String.join(" ", fields)));
        }
    }

    /** Returns each response's code, headers and the paths of its body with their types, by the request's name. */
    Map<String, Set<String>> run() throws Exception {
        declare();
        long address = produce();
        consume(address);
        askNameServer();
        askAboutGroups();
        askAboutBroker();
        ask("unregister", Requests.of(RequestCode.UNREGISTER_CLIENT, "clientID", "c", "consumerGroup", "g"));
        ask("delete-group", Requests.of(RequestCode.DELETE_SUBSCRIPTIONGROUP, "groupName", "g", "cleanOffset", true));
        ask("delete-topic", Requests.of(RequestCode.DELETE_TOPIC_IN_BROKER, "topic", "t"));
        responses.put("delete-route", nameServer.ask(Requests.of(RequestCode.DELETE_TOPIC_IN_NAMESRV, "topic", "t")));
        Map<String, Set<String>> fields = new LinkedHashMap<>();
        for (var response : responses.entrySet()) {
            fields.put(response.getKey(), fieldsOf(response.getValue()));
        }
        return fields;
    }

    private void declare() throws Exception {
        ask("create-topic", with(Requests.createTopic("t", 1), "order", false));
        var group = new SubscriptionGroupConfig();
        group.setGroupName("g");
        ask(
                "create-group",
                withBody(
                        Requests.of(RequestCode.UPDATE_AND_CREATE_SUBSCRIPTIONGROUP),
                        RemotingSerializable.encode(group)));
        ask("producer-heartbeat", Requests.joinAsProducer("c"));
        ask("consumer-heartbeat", Requests.joinAsConsumer("c", "a"));
    }

    private long produce() throws Exception {
        byte[] body = "m".getBytes(UTF_8);
        var sent = ask("send", Requests.send("t", body, "TAGS", "a", "KEYS", "k", "UNIQ_KEY", "ID1"));
        ask("send-delayed", Requests.send("t", body, "TIMER_DELAY_SEC", 3600, "UNIQ_KEY", "ID2"));
        var half = ask("send-half", Requests.sendHalf("h"));
        ask("end-transaction", with(Requests.end(half, false), "fromTransactionCheck", false));
        return Requests.address(sent);
    }

    private void consume(long address) throws Exception {
        ask("pull", Requests.longPull(0, "a"));
        ask("pull-filtered", Requests.pull("t", 0, "b"));
        ask("pull-nothing", Requests.pull("t", 1, "a"));
        ask("pull-beyond", Requests.pull("t", 9, "a"));
        ask("commit", Requests.commit(1));
        ask("committed", Requests.ofQueue(RequestCode.QUERY_CONSUMER_OFFSET));
        ask("max-offset", Requests.ofQueue(RequestCode.GET_MAX_OFFSET));
        ask("min-offset", Requests.ofQueue(RequestCode.GET_MIN_OFFSET));
        ask("offset-at", with(Requests.ofQueue(RequestCode.SEARCH_OFFSET_BY_TIMESTAMP), "timestamp", 1));
        ask("earliest-time", Requests.ofQueue(RequestCode.GET_EARLIEST_MSG_STORETIME));
        ask("members", Requests.of(RequestCode.GET_CONSUMER_LIST_BY_GROUP, "consumerGroup", "g"));
        var queue = new MessageQueue("t", "broker-a", 0);
        ask("lock", Requests.locking(RequestCode.LOCK_BATCH_MQ, "c", queue));
        ask("unlock", Requests.locking(RequestCode.UNLOCK_BATCH_MQ, "c", queue));
        ask("view", Requests.view(address));
        ask("query", Requests.query("t", "k"));
        ask("query-nothing", Requests.query("t", "absent"));
        ask("send-back", with(Requests.sendBack(address, 18), "unitMode", false));
    }

    private void askNameServer() throws Exception {
        responses.put("route", nameServer.ask(Requests.route("t")));
        responses.put("no-route", nameServer.ask(Requests.route("absent")));
        responses.put("cluster", nameServer.ask(Requests.of(RequestCode.GET_BROKER_CLUSTER_INFO)));
        responses.put("topics", nameServer.ask(Requests.of(RequestCode.GET_ALL_TOPIC_LIST_FROM_NAMESERVER)));
        responses.put(
                "cluster-topics",
                nameServer.ask(Requests.of(RequestCode.GET_TOPICS_BY_CLUSTER, "cluster", "DefaultCluster")));
        responses.put("system-topics", nameServer.ask(Requests.of(RequestCode.GET_SYSTEM_TOPIC_LIST_FROM_NS)));
        responses.put("name-server-settings", nameServer.ask(Requests.of(RequestCode.GET_NAMESRV_CONFIG)));
        responses.put(
                "value",
                nameServer.ask(Requests.of(RequestCode.GET_KV_CONFIG, "namespace", "ORDER_TOPIC_CONFIG", "key", "t")));
        responses.put(
                "values",
                nameServer.ask(Requests.of(RequestCode.GET_KVLIST_BY_NAMESPACE, "namespace", "ORDER_TOPIC_CONFIG")));
    }

    private void askAboutGroups() throws Exception {
        ask("group", Requests.of(RequestCode.GET_SUBSCRIPTIONGROUP_CONFIG, "group", "g"));
        ask("groups", Requests.of(RequestCode.GET_ALL_SUBSCRIPTIONGROUP_CONFIG));
        ask("consumers", Requests.of(RequestCode.GET_CONSUMER_CONNECTION_LIST, "consumerGroup", "g"));
        ask("no-consumers", Requests.of(RequestCode.GET_CONSUMER_CONNECTION_LIST, "consumerGroup", "absent"));
        ask("producers", Requests.of(RequestCode.GET_PRODUCER_CONNECTION_LIST, "producerGroup", "p"));
        ask("all-producers", Requests.of(RequestCode.GET_ALL_PRODUCER_INFO));
        ask("progress", Requests.of(RequestCode.GET_CONSUME_STATS, "consumerGroup", "g", "topic", "t"));
        ask("readers", Requests.of(RequestCode.QUERY_TOPIC_CONSUME_BY_WHO, "topic", "t"));
        ask("group-topics", Requests.of(RequestCode.QUERY_TOPICS_BY_CONSUMER, "group", "g"));
        ask("subscription", Requests.of(RequestCode.QUERY_SUBSCRIPTION_BY_CONSUMER, "group", "g", "topic", "t"));
        ask("time-spans", Requests.of(RequestCode.QUERY_CONSUME_TIME_SPAN, "group", "g", "topic", "t"));
        ask("all-progress", Requests.of(RequestCode.GET_BROKER_CONSUME_STATS, "isOrder", false));
        ask(
                "clone",
                Requests.of(
                        RequestCode.CLONE_GROUP_OFFSET,
                        "srcGroup",
                        "g",
                        "destGroup",
                        "g2",
                        "topic",
                        "t",
                        "offline",
                        true));
        ask(
                "reset",
                Requests.of(
                        RequestCode.INVOKE_BROKER_TO_RESET_OFFSET,
                        "group",
                        "g",
                        "topic",
                        "t",
                        "timestamp",
                        0,
                        "isForce",
                        true));
    }

    private void askAboutBroker() throws Exception {
        ask("topic", Requests.of(RequestCode.GET_TOPIC_CONFIG, "topic", "t"));
        ask("topic-settings", Requests.of(RequestCode.GET_ALL_TOPIC_CONFIG));
        ask("topic-status", Requests.of(RequestCode.GET_TOPIC_STATS_INFO, "topic", "t"));
        ask("broker-system-topics", Requests.of(RequestCode.GET_SYSTEM_TOPIC_LIST_FROM_BROKER));
        ask(
                "put-rate",
                Requests.of(RequestCode.VIEW_BROKER_STATS_DATA, "statsName", "TOPIC_PUT_NUMS", "statsKey", "t"));
        ask(
                "get-rate",
                Requests.of(RequestCode.VIEW_BROKER_STATS_DATA, "statsName", "GROUP_GET_NUMS", "statsKey", "t@g"));
        ask("settings", Requests.of(RequestCode.GET_BROKER_CONFIG));
        ask("status", Requests.of(RequestCode.GET_BROKER_RUNTIME_INFO));
    }

    private RemotingCommand ask(String name, RemotingCommand request) throws IOException {
        var response = broker.ask(request);
        responses.put(name, response);
        return response;
    }

    private static Set<String> fieldsOf(RemotingCommand response) throws IOException {
        Set<String> fields = new TreeSet<>(Set.of("code=" + response.getCode()));
        if (response.getExtFields() != null) {
            response.getExtFields().keySet().forEach(name -> fields.add("header." + name));
        }
        byte[] body = response.getBody();
        if (body != null && body[0] == '{') {
            // A queue in the place of a key is not JSON.
            String text = new String(body, UTF_8).replaceAll("\\{[^{}]*}:", "\"queue\":");
            collect("body", JSON.readTree(text), fields);
        } else if (body != null && body[0] == 0) {
            RemotingSocket.messages(response)
                    .get(0)
                    .getProperties()
                    .keySet()
                    .forEach(name -> fields.add("property." + name));
        }
        return fields;
    }

    private static void collect(String path, JsonNode node, Set<String> fields) {
        fields.add(path + "=" + node.getNodeType().name().toLowerCase(Locale.ROOT));
        boolean isShared = TABLES.contains(path.substring(path.lastIndexOf('.') + 1)) || path.endsWith("StatsList[]");
        if (node.isArray()) {
            node.forEach(item -> collect(path + "[]", item, fields));
        }
        node.forEachEntry((name, value) -> {
            if ((!isShared || OWN_NAMES.contains(name)) && !name.matches(BY_MACHINE)) {
                collect(path + "." + name, value, fields);
            }
        });
    }

    private static RemotingSocket connect(String port) throws IOException {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
        return new RemotingSocket(SocketFactory.getDefault(), address);
    }
}
