package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.world.World;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Something that a client may do next. It looks at the model to choose what to do it to, and notes its events.
 *
 * @param weight how often it is chosen, before each seed scales that in its own way
 */
public record Operation(int weight, BiConsumer<Client, Model> action) {
    /** Returns the operations of every family. A new family is one more line here. */
    public static List<Operation> all(World world) {
        return Stream.of(
                        Topology.operations(),
                        Publishing.operations(),
                        Consuming.operations(),
                        Transactions.operations(),
                        Delays.operations(),
                        AbandonedDelays.operations(),
                        KeyUse.operations(),
                        Topics.operations(),
                        LinkUse.operations(),
                        DeadLetterUse.operations(),
                        Imports.operations(),
                        FullBudget.operations(),
                        PartitionUse.operations(),
                        OrderUse.operations(),
                        KeyedUse.operations(world),
                        PopUse.operations(world),
                        Channels.operations())
                .flatMap(List::stream)
                .toList();
    }
}
