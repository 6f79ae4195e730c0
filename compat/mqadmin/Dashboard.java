import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.rocketmq.client.ClientConfig;
import org.apache.rocketmq.client.consumer.DefaultMQPullConsumer;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.trace.TraceView;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.apache.rocketmq.remoting.protocol.body.CMResult;
import org.apache.rocketmq.remoting.protocol.subscription.SubscriptionGroupConfig;
import org.apache.rocketmq.tools.admin.DefaultMQAdminExt;
import org.apache.rocketmq.tools.admin.api.TrackType;
import org.apache.rocketmq.tools.command.stats.StatsAllSubCommand;

/**
 * Makes the calls behind rocketmq-dashboard's pages through the admin client that it uses, while a producer and a
 * consumer trace their messages. Its argument is the name server's address. It stops at the first page that is wrong.
 */
@SuppressWarnings("deprecation") // The dashboard uses the pull consumer, and the clients' insides.
public final class Dashboard {
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final String TRACE_TOPIC = "RMQ_SYS_TRACE_TOPIC";

    private final String topic = "shop-" + ProcessHandle.current().pid();
    private final String group = topic + "-readers";
    private final String address;
    private final DefaultMQAdminExt admin = new DefaultMQAdminExt(TIMEOUT_MILLIS);
    private final DefaultMQProducer producer = new DefaultMQProducer(topic + "-writers", true, null);
    private final DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(group, true, null);
    private final Map<String, Integer> deliveries = new ConcurrentHashMap<>();
    private SendResult paid;
    private SendResult shipped;

    private interface Page {
        void show() throws Exception;
    }

    private Dashboard(String address) {
        this.address = address;
    }

    public static void main(String[] args) {
        try {
            new Dashboard(args[0]).run();
            System.exit(0);
        } catch (Exception | AssertionError e) {
            System.out.print("FAIL dashboard: ");
            e.printStackTrace(System.out);
            System.exit(1);
        }
    }

    private void run() throws Exception {
        direct(admin).start();
        page("adding a topic and a group", this::add);
        sendAndConsume();
        page("topics", this::topics);
        page("consumers", this::consumers);
        page("producers", this::producers);
        page("messages", this::messages);
        page("traces", this::traces);
        page("cluster and charts", this::cluster);
        consumer.shutdown();
        page("resetting and deleting", this::resetAndDelete);
    }

    private void add() throws Exception {
        TopicConfig settings = new TopicConfig(topic, 1, 1, 6);
        settings.setAttributes(Map.of("+message.type", "NORMAL"));
        admin.createAndUpdateTopicConfig(address, settings);
        SubscriptionGroupConfig readers = new SubscriptionGroupConfig();
        readers.setGroupName(group);
        readers.setRetryMaxTimes(3);
        admin.createAndUpdateSubscriptionGroupConfig(address, readers);
        expect(Map.of("message.type", "NORMAL"), admin.examineTopicConfig(address, topic).getAttributes());
        expect(3, admin.examineSubscriptionGroupConfig(address, group).getRetryMaxTimes());
    }

    private void sendAndConsume() throws Exception {
        direct(producer).setSendMsgTimeout(TIMEOUT_MILLIS);
        producer.start();
        shipped = producer.send(new Message(topic, "shipped", "order-1", "first".getBytes(UTF_8)));
        paid = producer.send(new Message(topic, "paid", "order-2", "second".getBytes(UTF_8)));
        direct(consumer).subscribe(topic, "paid");
        consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
            messages.forEach(message -> deliveries.merge(message.getMsgId(), 1, Integer::sum));
            return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
        });
        consumer.start();
        await(List.of(1, 0L), () -> {
            consumer.getDefaultMQPushConsumerImpl().persistConsumerOffset();
            return List.of(deliveries.size(), admin.examineConsumeStats(group).computeTotalDiff());
        });
    }

    private void topics() throws Exception {
        expect(true, admin.fetchAllTopicList().getTopicList().contains(topic));
        expect(1, admin.getAllTopicConfig(address, TIMEOUT_MILLIS).getTopicConfigTable().get(topic).getReadQueueNums());
        Set<String> system = producer.getDefaultMQProducerImpl()
                .getMqClientFactory()
                .getMQClientAPIImpl()
                .getSystemTopicList(TIMEOUT_MILLIS)
                .getTopicList();
        expect(List.of(true, false), List.of(system.contains("TBW102"), system.contains(topic)));
        for (String listed : system) {
            expect(false, admin.examineTopicStats(listed).getOffsetTable().isEmpty());
        }
        expect(2L, admin.examineTopicStats(topic).getOffsetTable().get(paid.getMessageQueue()).getMaxOffset());
        expect(address, admin.examineTopicRouteInfo(topic).getBrokerDatas().get(0).selectBrokerAddr());
        expect(Set.of(group), admin.queryTopicConsumeByWho(topic).getGroupList());
    }

    private void consumers() throws Exception {
        expect(true, admin.getAllSubscriptionGroup(address, TIMEOUT_MILLIS).getSubscriptionGroupTable().containsKey(group));
        var progress = admin.examineConsumeStats(address, group, null, TIMEOUT_MILLIS);
        expect(2L, progress.getOffsetTable().get(paid.getMessageQueue()).getConsumerOffset());
        expect(true, admin.getConsumerRunningInfo(group, clientId(), false).getMqTable().containsKey(paid.getMessageQueue()));
        expect(Set.of(topic, "%RETRY%" + group), admin.queryTopicsByConsumer(group).getTopicList());
        expect(Set.of("paid"), admin.querySubscription(group, topic).getTagsSet());
        expect(0L, admin.queryConsumeTimeSpan(topic, group).get(0).getDelayTime());
        expect(true, admin.fetchConsumeStatsInBroker(address, false, TIMEOUT_MILLIS).getConsumeStatsList().stream()
                .anyMatch(row -> row.containsKey(group)));
    }

    private void producers() throws Exception {
        String writers = producer.getProducerGroup();
        await(true, () -> {
            producer.getDefaultMQProducerImpl().getMqClientFactory().sendHeartbeatToAllBrokerWithLock();
            return admin.getAllProducerInfo(address).getData().containsKey(writers);
        });
        expect(1, admin.examineProducerConnectionInfo(writers, topic).getConnectionSet().size());
    }

    private void messages() throws Exception {
        DefaultMQPullConsumer browser = direct(new DefaultMQPullConsumer("TOOLS_CONSUMER"));
        browser.start();
        MessageQueue queue = paid.getMessageQueue();
        expect(2, browser.pull(queue, "*", browser.searchOffset(queue, 1), 32).getMsgFoundList().size());
        expect(Set.of("DefaultCluster"), admin.getTopicClusterList(topic));
        expect("first", new String(find(topic, "order-1").get(0).getBody(), UTF_8));
        expect(TrackType.CONSUMED, trackOf(paid));
        expect(TrackType.CONSUMED_BUT_FILTERED, trackOf(shipped));
        expect(CMResult.CR_SUCCESS,
                admin.consumeMessageDirectly(group, clientId(), topic, paid.getOffsetMsgId()).getConsumeResult());
        expect(2, deliveries.get(paid.getMsgId()));
    }

    private void traces() throws Exception {
        await(Set.of("Pub", "SubAfter", "SubBefore"), () -> {
            Set<String> steps = new TreeSet<>();
            for (MessageExt trace : find(TRACE_TOPIC, paid.getMsgId())) {
                TraceView.decodeFromTraceTransData(paid.getMsgId(), trace).forEach(step -> steps.add(step.getMsgType()));
            }
            return steps;
        });
    }

    private void cluster() throws Exception {
        expect(address, admin.examineBrokerClusterInfo().getBrokerAddrTable().get("broker-a").selectBrokerAddr());
        expect("broker-a", admin.getBrokerConfig(address).getProperty("brokerName"));
        expect("false", admin.getNameServerConfig(List.of(address)).get(address).getProperty("orderMessageEnable"));
        HashMap<String, String> status = admin.fetchBrokerRuntimeStats(address).getTable();
        expect(true, Double.parseDouble(status.get("getTotalTps").split(" ")[0]) >= 0);
        expect(true, Long.parseLong(status.get("msgPutTotalTodayNow")) >= 2);
        expect(2L, StatsAllSubCommand.compute24HourSum(admin.viewBrokerStatsData(address, "TOPIC_PUT_NUMS", topic)));
        expect(1L, StatsAllSubCommand.compute24HourSum(
                admin.viewBrokerStatsData(address, "GROUP_GET_NUMS", topic + "@" + group)));
    }

    private void resetAndDelete() throws Exception {
        admin.cloneGroupOffset(group, group + "-copy", topic, true);
        expect(Map.of(paid.getMessageQueue(), 0L), admin.resetOffsetByTimestamp(topic, group, 1, true));
        expect(2L, admin.examineConsumeStats(group, topic).computeTotalDiff());
        expect(0L, admin.examineConsumeStats(group + "-copy", topic).computeTotalDiff());
        admin.deleteSubscriptionGroup(address, group, true);
        for (String name : List.of("%RETRY%" + group, "%DLQ%" + group, topic)) {
            admin.deleteTopicInBroker(Set.of(address), name);
            admin.deleteTopicInNameServer(Set.of(address), name);
        }
        expect(false, admin.fetchAllTopicList().getTopicList().contains(topic));
    }

    private String clientId() throws Exception {
        return admin.examineConsumerConnectionInfo(group).getConnectionSet().iterator().next().getClientId();
    }

    private TrackType trackOf(SendResult sent) throws Exception {
        return admin.messageTrackDetail(admin.viewMessage(topic, sent.getOffsetMsgId())).get(0).getTrackType();
    }

    private List<MessageExt> find(String in, String key) throws Exception {
        return admin.queryMessage(in, key, 64, 0, Long.MAX_VALUE).getMessageList();
    }

    private <T extends ClientConfig> T direct(T client) {
        client.setNamesrvAddr(address);
        client.setMqClientApiTimeout(TIMEOUT_MILLIS);
        return client;
    }

    private static void page(String name, Page page) throws Exception {
        page.show();
        System.out.println("PASS dashboard: " + name);
    }

    private static void expect(Object wanted, Object found) {
        if (!Objects.equals(wanted, found)) {
            throw new AssertionError("expected " + wanted + ", and found " + found);
        }
    }

    /** What has yet to happen makes the admin client throw. */
    private static void await(Object wanted, Callable<Object> look) throws Exception {
        long endNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
        while (true) {
            try {
                expect(wanted, look.call());
                return;
            } catch (Exception | AssertionError notYet) {
                if (System.nanoTime() - endNanos > 0) {
                    throw notYet;
                }
                Thread.sleep(100);
            }
        }
    }
}
