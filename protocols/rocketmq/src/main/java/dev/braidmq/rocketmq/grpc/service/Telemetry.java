package dev.braidmq.rocketmq.grpc.service;

import apache.rocketmq.v2.ClientType;
import apache.rocketmq.v2.Code;
import apache.rocketmq.v2.HeartbeatRequest;
import apache.rocketmq.v2.HeartbeatResponse;
import apache.rocketmq.v2.NotifyClientTerminationRequest;
import apache.rocketmq.v2.NotifyClientTerminationResponse;
import apache.rocketmq.v2.Settings;
import apache.rocketmq.v2.TelemetryCommand;
import dev.braidmq.broker.protocol.Peers;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Value;
import dev.braidmq.rocketmq.grpc.call.Call;
import dev.braidmq.rocketmq.grpc.call.Failure;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stream that each client keeps open, on which it says what it is. A client is known for as long as that lasts. */
final class Telemetry {
    private final WholeBodies bodies;
    private final OutgoingMessages outgoing;

    /** The clients of each session, by id. */
    private final Map<Session, Map<String, Client>> clients = new HashMap<>();

    Telemetry(WholeBodies bodies, OutgoingMessages outgoing) {
        this.bodies = bodies;
        this.outgoing = outgoing;
    }

    /** Any other command answers a question that Braid does not ask. */
    void command(Call stream, TelemetryCommand command) {
        if (!command.hasSettings()) {
            return;
        }
        Settings settings = command.getSettings();
        if (settings.getClientType() == ClientType.LITE_PUSH_CONSUMER
                || settings.getClientType() == ClientType.LITE_SIMPLE_CONSUMER) {
            throw new Failure(Code.UNSUPPORTED, "Braid has no lite topics; use a push or simple consumer");
        } else if (!settings.hasPublishing() && !settings.hasSubscription()) {
            throw new Failure(Code.UNRECOGNIZED_CLIENT_TYPE, "the settings are neither a producer's nor a consumer's");
        }
        Client client = clientOf(stream);
        if (settings.hasPublishing()) {
            settings.getPublishing().getTopicsList().forEach(topic -> produceFor(stream, Names.topic(topic)));
        } else {
            client.subscribe(settings.getSubscription());
        }
        stream.session()
                .identify(Peers.of(
                        "rocketmq",
                        stream.connection(),
                        Map.of(
                                "connection_name", new Value.Chars(stream.clientId()),
                                "product",
                                        new Value.Chars(settings.getUserAgent()
                                                        .getLanguage()
                                                        .name() + " gRPC"))));
        stream.send(TelemetryCommand.newBuilder()
                .setStatus(Failure.OK)
                .setSettings(ClientSettings.answerTo(stream, settings))
                .build());
    }

    /** A client whose stream is lost opens another by itself, so its heartbeat is no error. */
    void heartbeat(Call call, HeartbeatRequest request) {
        Client client = find(call);
        if (client != null && request.hasGroup()) {
            client.renew();
        }
        call.answer(HeartbeatResponse.newBuilder().setStatus(Failure.OK).build());
    }

    void terminate(Call call, NotifyClientTerminationRequest request) {
        Client client = find(call);
        if (client != null) {
            forget(client);
        }
        if (request.hasGroup()) {
            call.session().pops().release(call.clientId());
        }
        call.answer(NotifyClientTerminationResponse.newBuilder()
                .setStatus(Failure.OK)
                .build());
    }

    /** Makes the caller one of those who are asked about a topic's transactions, if it has a stream to be asked on. */
    void produceFor(Call call, String topic) {
        Client client = find(call);
        if (client != null && client.addTopic(topic)) {
            Session session = call.session();
            session.prepared().register(topic, new CheckBacks(() -> producersOf(session, topic), bodies, outgoing));
        }
    }

    private List<Client> producersOf(Session session, String topic) {
        return clients.getOrDefault(session, Map.of()).values().stream()
                .filter(client -> client.topics().contains(topic))
                .toList();
    }

    private @Nullable Client find(Call call) {
        return clients.getOrDefault(call.session(), Map.of()).get(call.clientId());
    }

    /** A new stream takes the place of any that the client had. */
    private Client clientOf(Call stream) {
        Client known = find(stream);
        if (known != null && known.stream.equals(stream)) {
            return known;
        } else if (known != null) {
            forget(known);
        }
        Client client = new Client(stream);
        stream.hold(Client.OWN_BYTES);
        clients.computeIfAbsent(stream.session(), session -> new LinkedHashMap<>())
                .put(stream.clientId(), client);
        stream.onEnd(() -> forget(client));
        stream.session().pops().setAway(client.clientId(), false);
        return client;
    }

    private void forget(Client client) {
        Session session = client.stream.session();
        Map<String, Client> ofSession = clients.get(session);
        if (ofSession == null || !ofSession.remove(client.clientId(), client)) {
            return;
        }
        if (ofSession.isEmpty()) {
            clients.remove(session);
        }
        client.stopReading();
        session.groups().leave(client);
        // Behind a proxy, the connection outlives its clients.
        session.pops().setAway(client.clientId(), true);
        client.topics().stream()
                .filter(topic -> producersOf(session, topic).isEmpty())
                .forEach(session.prepared()::unregister);
    }
}
