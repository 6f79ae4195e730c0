package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.RecoverOrphanedTransactionCommand;
import apache.rocketmq.v2.Resource;
import apache.rocketmq.v2.TelemetryCommand;
import dev.braidmq.engine.prepared.PreparedMessages;
import dev.braidmq.engine.topic.TopicMessage;
import java.util.List;
import java.util.function.Supplier;

/** Asks a session's producers of one topic what became of its open transactions, each in turn. */
final class CheckBacks implements PreparedMessages.Checker {
    private final Supplier<List<Client>> producers;
    private final WholeBodies bodies;
    private final OutgoingMessages outgoing;

    CheckBacks(Supplier<List<Client>> producers, WholeBodies bodies, OutgoingMessages outgoing) {
        this.producers = producers;
        this.bodies = bodies;
        this.outgoing = outgoing;
    }

    @Override
    public boolean hasRoom() {
        return !free().isEmpty();
    }

    @Override
    public void check(TopicMessage message, int attempt) {
        List<Client> free = free();
        if (!free.isEmpty()) {
            Client client = free.get(attempt % free.size());
            client.stream.attempt(() -> ask(client, message));
        }
    }

    private List<Client> free() {
        return producers.get().stream()
                .filter(client -> client.reading == null && client.stream.isOpen() && client.stream.hasRoom())
                .toList();
    }

    private void ask(Client client, TopicMessage prepared) {
        Runnable reading = bodies.load(client.stream, List.of(prepared), whole -> {
            client.stopReading();
            TopicMessage message = whole.get(0);
            Resource topic = Resource.newBuilder().setName(message.topic()).build();
            client.stream.send(TelemetryCommand.newBuilder()
                    .setRecoverOrphanedTransactionCommand(RecoverOrphanedTransactionCommand.newBuilder()
                            .setTransactionId(Sends.transactionId(message.locator()))
                            .setMessage(outgoing.of(client.stream, message, topic)))
                    .build());
        });
        client.reading = prepared.message().body() == null ? reading : null;
    }
}
