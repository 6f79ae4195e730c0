package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.TopicGrant;
import dev.braidmq.engine.access.TopicPermission;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.catalog.Catalog;
import dev.braidmq.engine.definitions.Definitions;
import dev.braidmq.engine.definitions.Definitions.DefinedLink;
import dev.braidmq.engine.definitions.Definitions.DefinedQueue;
import dev.braidmq.engine.definitions.Definitions.In;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.mailbox.StreamRole;
import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.QueueSpec;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.topic.TopicShape;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.VhostSettings;
import java.util.List;
import java.util.Map;

/**
 * Imports into a vhost of their own. Each writes its number in the vhost's description, and adds a topic that AMQP cannot
 * reach, a link from it and the link's queue, with limits, a topic permission and an operator policy. Wherever a crash finds one, there must be all of that or none.
 */
final class Imports {
    private static final String VHOST = "imports";
    private static final String USER = "imported";
    private static final int MOST = 4;

    private Imports() {}

    record Imported() implements Event {
        @Override
        public void applyTo(Model model) {
            model.imports++;
        }
    }

    record Found(int count) implements Event {
        @Override
        public void applyTo(Model model) {
            require(count == model.imports, "%d imports were found of %d", count, model.imports);
        }
    }

    static List<Operation> operations() {
        return List.of(new Operation(1, Imports::importNext));
    }

    static void audit(Client client) {
        Catalog catalog = client.engine.catalog();
        List<String> vhost = List.of(VHOST);
        int count = count(client);
        List<Integer> parts = List.of(
                catalog.topics(vhost).size(),
                catalog.links(vhost).size(),
                catalog.queues(vhost).size());
        require(
                parts.equals(List.of(count, count, count)),
                "%d imports left %s topics, links and queues",
                count,
                parts);
        require(catalog.streams(vhost).size() == 0, "AMQP reaches a hidden topic");
        client.note(new Found(count));
        if (count > 0) {
            auditTenant(client, count);
            client.engine.vhosts().set(VHOST, VhostSettings.Update.ofProtection(false), Actor.BROKER);
            client.engine.vhosts().delete(VHOST, Actor.BROKER);
        }
    }

    private static void auditTenant(Client client, long count) {
        Engine engine = client.engine;
        List<Long> parts = List.of(
                engine.vhosts().settings(VHOST).limits().of(Limit.MAX_QUEUES) / 2,
                engine.users().limits(USER).of(Limit.MAX_CHANNELS),
                (long) engine.users().topicGrants(VHOST).size(),
                (long) engine.policies().in(VHOST, Policy.Kind.OPERATOR).size());
        require(
                parts.stream().allMatch(part -> part == count),
                "%d imports left %s as limits, topic permissions and operator policies",
                count,
                parts);
        for (int number = 1; number <= count; number++) {
            require(
                    engine.catalog().queue(VHOST, "out" + number).operatorPolicy() != null,
                    "the queue of import %d has no operator policy",
                    number);
        }
    }

    private static int count(Client client) {
        return client.engine.vhosts().names().contains(VHOST)
                ? Integer.parseInt(client.engine.vhosts().settings(VHOST).description())
                : 0;
    }

    private static void importNext(Client client, Model model) {
        if (!client.world.hasLinks || !client.mayPublish() || count(client) == MOST) {
            return;
        }
        String number = Integer.toString(count(client) + 1);
        QueueSpec stream = new QueueSpec(true, false, false, Map.of("x-queue-type", new Value.Chars("stream")));
        Definitions.TopicDetails hidden = new Definitions.TopicDetails(
                Definitions.Retention.NSQ, StreamRole.HIDDEN, TopicShape.open(2), List.of("channel"), Map.of());
        LinkSpec link =
                new LinkSpec(Address.parse("topic:" + number), Address.parse("queue:out" + number), "", Side.LEFT);
        Definitions file = Definitions.empty();
        file.vhosts().add(new In<>(VHOST, VHOST, new VhostSettings.Update(number, null, null, true, null)));
        Limits queues = new Limits(Map.of(Limit.MAX_QUEUES, 2 * Long.parseLong(number)));
        file.vhostLimits().add(new In<>(VHOST, VHOST, queues));
        file.users().add(new User(USER, null, List.of()));
        file.userLimits().put(USER, new Limits(Map.of(Limit.MAX_CHANNELS, Long.valueOf(number))));
        file.topicPermissions().add(new TopicGrant(VHOST, USER, number, new TopicPermission("^{username}", number)));
        Policy cap = new Policy(
                Policy.Kind.OPERATOR,
                number,
                NamePattern.of("^out" + number),
                Policy.Scope.QUEUES,
                0,
                Map.of("max-length", new Value.Whole(7)));
        file.policies().add(new In<>(VHOST, number, cap));
        file.queues().add(new In<>(VHOST, number, new DefinedQueue(stream, hidden)));
        file.links().add(new In<>(VHOST, "", new DefinedLink(link, false)));
        client.note(new Imported());
        client.engine.importer().defineAtOnce(file, Actor.BROKER);
    }
}
