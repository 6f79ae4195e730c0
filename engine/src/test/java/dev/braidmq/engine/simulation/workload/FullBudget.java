package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.group.GroupSettings;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.routing.ExchangeSpec;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.runtime.MemoryUse;
import dev.braidmq.engine.runtime.WorkPool;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.topic.Topics.Name;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Refusal;
import java.util.List;
import java.util.Map;

/**
 * Commands that meet a full memory budget. What is new must be refused and leave nothing behind, which the model then holds
 * through every crash. Declaring what exists, and publishing, must go on.
 */
final class FullBudget {
    private static final String NAME = "refused";

    private static final List<String> THINGS =
            List.of("queue", "exchange", "binding", "topic", "partitions", "group", "link", "vhost", "import");

    private FullBudget() {}

    static List<Operation> operations() {
        return List.of(new Operation(3, FullBudget::act));
    }

    private static void act(Client client, Model model) {
        // Work in progress borrows all of the budget but its reserve.
        MemoryUse use = client.engine.memoryUse();
        long hoardBytes = client.world.options.heap().workBytes() + use.limitBytes() - use.usedBytes();
        WorkPool hoard = client.engine.openPool(hoardBytes);
        hoard.add(hoardBytes);
        String thing = client.world.pick(THINGS);
        requireRefused(client, thing, () -> create(client, thing));
        Plan plan = client.world.pick(client.world.plans);
        if (model.mailboxes.containsKey(plan.name())) {
            Topology.declare(client, plan);
        } else {
            requireRefused(
                    client, "planned queue", () -> client.session.queues().declare(plan.name(), plan.spec()));
            Topology.count(client, plan);
        }
        Publishing.publishIfAllowed(client, Publishing.Publication.randomSmall(client.world));
        hoard.add(-hoardBytes);
    }

    private static void requireRefused(Client client, String thing, Runnable command) {
        long usedBytes = client.engine.memoryUse().usedBytes();
        try {
            command.run();
        } catch (Refusal refusal) {
            require(refusal.kind() == Refusal.Kind.NO_MEMORY, "a %s is refused with: %s", thing, refusal.text());
            require(client.engine.memoryUse().usedBytes() == usedBytes, "a refused %s leaves something", thing);
            client.world.coverage.hit("no memory for a " + thing);
            return;
        }
        require(false, "a full budget takes a %s", thing);
    }

    private static void create(Client client, String thing) {
        switch (thing) {
            case "queue" -> client.session.queues().declare(NAME, QueueSpec.PLAIN);
            case "exchange" ->
                client.session
                        .exchanges()
                        .declare(NAME, new ExchangeSpec(ExchangeType.FANOUT, true, false, false, Map.of()));
            case "binding" ->
                client.session.exchanges().bind("amq.topic", Exchanges.Target.QUEUE, Plan.DUE.name(), "#", Map.of());
            case "topic" -> client.session.topics().create(new Name(NAME, false));
            case "partitions" -> client.session.partitions().declare(NAME, TopicShape.open(4));
            case "group" -> client.session.groups().declare(NAME, GroupSettings.DEFAULT);
            case "link" ->
                client.session
                        .links()
                        .add(new LinkSpec(
                                Address.parse("list:" + NAME),
                                Address.parse("queue:" + Plan.DUE.name()),
                                "",
                                Side.LEFT));
            case "vhost" -> client.engine.vhosts().add(NAME, Actor.BROKER);
            default -> {
                Definitions file = Definitions.empty();
                file.queues().add(new Definitions.In<>("/", NAME, new Definitions.DefinedQueue(QueueSpec.PLAIN, null)));
                client.engine.importer().defineAtOnce(file, Actor.BROKER);
            }
        }
    }
}
