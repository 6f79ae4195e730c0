package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.publish.Publisher.Outcome;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.model.Violation;
import dev.braidmq.engine.simulation.workload.Publishing.Publication;
import java.util.ArrayList;
import java.util.List;

/** Transactions, whose publishes and verdicts are one event. */
final class Transactions {
    private Transactions() {}

    record Staged(int channel, Publication publication) implements Event {
        @Override
        public void applyTo(Model model) {
            model.staged.computeIfAbsent(channel, absent -> new ArrayList<>()).add(publication.routesIn(model));
        }
    }

    record Committed(int channel, List<Consuming.Settled> verdicts) implements Event {
        @Override
        public void applyTo(Model model) {
            model.outcome = Outcome.ROUTED;
            for (Model.Routes routes : model.staged.getOrDefault(channel, List.of())) {
                if (model.send(routes) == Outcome.REJECTED) {
                    model.outcome = Outcome.REJECTED;
                }
            }
            model.staged.remove(channel);
            verdicts.forEach(verdict -> verdict.applyTo(model));
        }

        @Override
        public boolean isCompound() {
            return !verdicts.isEmpty();
        }
    }

    record RolledBack(int channel) implements Event {
        @Override
        public void applyTo(Model model) {
            model.staged.remove(channel);
        }
    }

    static List<Operation> operations() {
        return List.of(
                new Operation(30, (client, model) -> stage(client)),
                new Operation(15, (client, model) -> judge(client)),
                new Operation(12, (client, model) -> commit(client, model, client.anyChannel())),
                new Operation(2, (client, model) -> rollback(client, client.anyChannel())));
    }

    static void stage(Client client, Channel channel, Publication publication, Message message) {
        client.note(new Staged(channel.number, publication));
        client.routing = publication.exchange().equals(Plan.DELAY_EXCHANGE);
        channel.transaction.publish(message, false);
    }

    static void rollback(Client client, Channel channel) {
        client.note(new RolledBack(channel.number));
        channel.judged.forEach(verdict -> channel.held.addAll(verdict.tags()));
        channel.judged.clear();
        channel.transaction.rollback();
    }

    private static void stage(Client client) {
        if (client.mayPublish()) {
            Publication publication = Publication.randomSmall(client.world);
            stage(client, client.anyChannel(), publication, publication.whole());
        }
    }

    private static void judge(Client client) {
        Channel channel = client.anyChannel();
        if (!channel.held.isEmpty()) {
            long tag = client.world.pick(List.copyOf(channel.held));
            Verdict verdict = Consuming.anyVerdict(client.world);
            channel.judged.add(channel.judge(tag, false, verdict));
            channel.transaction.settle(tag, false, verdict);
        }
    }

    private static void commit(Client client, Model model, Channel channel) {
        if (client.mayPublish() || !model.staged.containsKey(channel.number)) {
            client.note(new Committed(channel.number, List.copyOf(channel.judged)));
            channel.judged.clear();
            boolean allTaken = channel.transaction.commit(message -> {
                throw new Violation("a message came back that was not mandatory");
            });
            client.note(new Publishing.Answered(allTaken ? Outcome.ROUTED : Outcome.REJECTED));
        }
    }
}
