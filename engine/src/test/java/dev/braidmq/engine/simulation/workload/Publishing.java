package dev.braidmq.engine.simulation.workload;

import dev.braidmq.engine.message.Envelope;
import dev.braidmq.engine.message.Message;
import dev.braidmq.engine.message.Upload;
import dev.braidmq.engine.publish.Publisher.Outcome;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.simulation.model.Plan;
import dev.braidmq.engine.simulation.model.Violation;
import dev.braidmq.engine.simulation.world.World;
import java.nio.ByteBuffer;
import java.util.List;

/** Publishing: to one queue or fanned out, with a body that comes whole or in pieces between other commands. */
final class Publishing {
    private Publishing() {}

    /** A message and where it is sent. */
    record Publication(TestMessage message, String exchange, String key) {
        /** Only a message that goes straight to a queue which dead-letters may expire, so that it is seen to. */
        static Publication random(World world, int bodyBytes) {
            Plan plan = world.pick(world.plans.subList(1, world.plans.size()));
            String exchange = world.oneIn(3) ? world.pick(Topology.EXCHANGES) : "";
            boolean mayExpire = exchange.isEmpty() && plan.deadLetters();
            TestMessage message = bodyBytes < 0 ? world.smallMessage(mayExpire) : world.message(bodyBytes, mayExpire);
            return new Publication(Delays.delayIfSentTo(exchange, message, world), exchange, plan.name());
        }

        static Publication randomSmall(World world) {
            return random(world, -1);
        }

        Envelope envelope() {
            return message.envelope(exchange, key);
        }

        Message whole() {
            return Message.of(envelope(), message.body());
        }

        Model.Routes routesIn(Model model) {
            return model.route(message, exchange, key, true);
        }
    }

    /** A large message whose body is still arriving. */
    record Unfinished(Publication publication, Upload upload, ByteBuffer rest) {}

    record Published(Publication publication) implements Event {
        @Override
        public void applyTo(Model model) {
            model.outcome = model.send(publication.routesIn(model));
        }
    }

    record Answered(Outcome outcome) implements Event {
        @Override
        public void applyTo(Model model) {
            Violation.require(outcome == model.outcome, "the answer should be %s", model.outcome);
        }
    }

    static List<Operation> operations() {
        return List.of(
                new Operation(200, (client, model) -> publishIfAllowed(client, Publication.randomSmall(client.world))),
                new Operation(10, (client, model) -> beginUpload(client)),
                new Operation(50, (client, model) -> continueUpload(client)));
    }

    static void publishIfAllowed(Client client, Publication publication) {
        if (client.mayPublish()) {
            publish(client, publication, publication.whole());
        }
    }

    static void publish(Client client, Publication publication, Message message) {
        client.note(new Published(publication));
        client.routing = publication.exchange.equals(Plan.DELAY_EXCHANGE);
        client.note(new Answered(client.session.publisher().publish(message)));
    }

    private static void beginUpload(Client client) {
        if (client.uploads.size() < 3) {
            int partBytes = client.engine.maxWholeBodyBytes();
            Publication publication =
                    Publication.random(client.world, client.world.random.nextInt(partBytes - 2, 5 * partBytes));
            client.uploads.add(new Unfinished(
                    publication, client.engine.upload(publication.message.bodyBytes()), publication.message.body()));
        }
    }

    private static void continueUpload(Client client) {
        if (client.uploads.isEmpty() || !client.mayPublish()) {
            return;
        }
        World world = client.world;
        Unfinished large = world.pick(client.uploads);
        int count = Math.min(large.rest.remaining(), world.random.nextInt(2 * client.engine.maxWholeBodyBytes()));
        large.upload.append(large.rest.slice(large.rest.position(), count));
        large.rest.position(large.rest.position() + count);
        if (!large.rest.hasRemaining()) {
            Message message = large.upload.toMessage(large.publication.envelope());
            if (world.oneIn(4)) {
                Transactions.stage(client, client.anyChannel(), large.publication, message);
            } else {
                publish(client, large.publication, message);
            }
        }
        if (!large.rest.hasRemaining() || world.oneIn(30)) {
            large.upload.close();
            client.uploads.removeIf(other -> other.publication.equals(large.publication));
        }
    }
}
