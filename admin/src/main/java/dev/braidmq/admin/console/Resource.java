package dev.braidmq.admin.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.Json;
import dev.braidmq.engine.value.Address;

/**
 * Something that has a page of its own.
 *
 * @param kind {@code exchange}, {@code queue}, {@code topic}, {@code channel}, {@code group}, {@code list} or {@code link}
 * @param within the topic of a channel or group, the database of a list, and otherwise empty
 */
record Resource(String vhost, String kind, String within, String name) {
    static Resource of(String vhost, String kind, String name) {
        return new Resource(vhost, kind, "", name);
    }

    /** Returns one end of a link. */
    static Resource of(String vhost, Address address) {
        String database = address.kind() == Address.Kind.LIST ? String.valueOf(address.database()) : "";
        return new Resource(vhost, address.kind().label(), database, address.name());
    }

    /** Whether it is the queue or channel that a link keeps for itself, for which the link stands. */
    boolean isInlet() {
        return (is("queue") && name.startsWith("amq.link.")) || (is("channel") && name.startsWith("link:"));
    }

    boolean is(String otherKind) {
        return kind.equals(otherKind);
    }

    /** Returns a name that nothing else in its vhost has. */
    String id() {
        return kind + ":" + (within.isEmpty() ? "" : within + "/") + name;
    }

    ObjectNode toJson() {
        return Json.object()
                .put("vhost", vhost)
                .put("kind", kind)
                .put("within", within)
                .put("name", name);
    }
}
