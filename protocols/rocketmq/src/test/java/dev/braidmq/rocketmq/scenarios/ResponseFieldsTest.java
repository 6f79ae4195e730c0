package dev.braidmq.rocketmq.scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Clients turn features on by the fields of responses. These are compared with a recording of RocketMQ 5.5.0. */
class ResponseFieldsTest extends WithRocketMq {
    /** Patterns of the fields that Braid leaves out. */
    private static final List<String> LEFT_OUT = List.of(
            // No client acts on them, and every delivery would carry them.
            "(pull|view|query) property.(CLUSTER|TRACE_ON)",
            // The client derives them from the times.
            "time-spans .*TimeStampStr=string",
            // Braid counts messages, and not the requests that carry them.
            "(put|get)-rate .*avgpt=number",
            // They describe RocketMQ's store, timer wheel and thread pools.
            "status body.table.(commitLog|consumeQueue|dispatch|remain|timer|putMessage|putLatency|getMessage).*",
            "status body.table.(earliestMessage|startAccept|getFound|getMiss|query|litePull|EndTransaction).*",
            "status body.table..*QueueCapacity=string");

    @Test
    void eachHasTheCodeAndTheFieldsOfTheRealOne() throws Exception {
        var socket = connect();
        Map<String, Set<String>> given = new ResponseSurvey(socket, socket).run();

        Map<String, List<String>> real = recording();
        assertThat(given.keySet()).containsExactlyElementsOf(real.keySet());
        SoftAssertions.assertSoftly(softly -> real.forEach((request, fields) -> {
            for (String field : fields) {
                if (!given.get(request).contains(field)) {
                    softly.assertThat(LEFT_OUT.stream().anyMatch((request + " " + field)::matches))
                            .as("%s lacks %s", request, field)
                            .isTrue();
                }
            }
        }));
    }

    private static Map<String, List<String>> recording() throws IOException {
        Map<String, List<String>> responses = new LinkedHashMap<>();
        try (var in = ResponseFieldsTest.class.getResourceAsStream("real-responses.txt")) {
            new String(in.readAllBytes(), UTF_8).lines().forEach(line -> {
                String[] parts = line.split(": ", 2);
                responses.put(parts[0], List.of(parts[1].split(" ")));
            });
        }
        return responses;
    }
}
