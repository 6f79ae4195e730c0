package dev.braidmq.rocketmq.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braidmq.engine.group.ConsumeMode;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragely;
import org.apache.rocketmq.client.consumer.rebalance.AllocateMessageQueueAveragelyByCircle;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;

class AllocationTest {
    @Test
    void pullingMembersGetWhatTheClientWouldGiveThem() {
        for (var strategy : List.of(new AllocateMessageQueueAveragely(), new AllocateMessageQueueAveragelyByCircle())) {
            var allocation = Allocation.named(strategy.getName());
            for (int count = 1; count <= 12; count++) {
                var queues = IntStream.range(0, count)
                        .mapToObj(queue -> new MessageQueue("t", "b", queue))
                        .toList();
                for (int members = 1; members <= 7; members++) {
                    var ids = IntStream.range(0, members)
                            .mapToObj(String::valueOf)
                            .toList();
                    for (int member = 0; member < members; member++) {
                        assertThat(allocation
                                        .queuesOf(ConsumeMode.DEFAULT, member, members, count)
                                        .toArray())
                                .isEqualTo(strategy.allocate("g", ids.get(member), queues, ids).stream()
                                        .mapToInt(MessageQueue::getQueueId)
                                        .toArray());
                    }
                }
            }
        }
    }

    @Test
    void poppingMembersReadAllQueuesOrShareThoseOfTheNextMembers() {
        var shareOne = new ConsumeMode(ConsumeMode.Kind.POP, 1);

        assertThat(Allocation.AVG.queuesOf(new ConsumeMode(ConsumeMode.Kind.POP, 0), 2, 4, 8))
                .containsExactly(-1);
        assertThat(Allocation.AVG.queuesOf(shareOne, 3, 4, 8)).containsExactly(0, 1, 6, 7);
        assertThat(Allocation.AVG.queuesOf(shareOne, 3, 4, 2)).containsExactly(1);
    }
}
