package dev.braidmq.rocketmq.scenarios;

import static dev.braidmq.broker.fixture.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyContext;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.common.message.MessageExt;

/** A listener that accepts every message, and keeps it for the test. */
public final class Arrivals implements MessageListenerConcurrently {
    final List<MessageExt> messages = new CopyOnWriteArrayList<>();

    @Override
    public ConsumeConcurrentlyStatus consumeMessage(List<MessageExt> batch, ConsumeConcurrentlyContext context) {
        messages.addAll(batch);
        return ConsumeConcurrentlyStatus.CONSUME_SUCCESS;
    }

    /** Waits until at least that many have come, and gives all that have. */
    public List<MessageExt> await(int count) {
        eventually(() -> assertThat(bodies()).hasSizeGreaterThanOrEqualTo(count));
        return List.copyOf(messages);
    }

    public List<String> bodies(int count) {
        return WithRocketMq.texts(await(count));
    }

    public List<String> bodies() {
        return WithRocketMq.texts(messages);
    }
}
