package dev.braidmq.admin.routing;

import dev.braidmq.engine.access.Logins;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.value.Refusal;
import java.util.List;

/** Who may use a route, by RabbitMQ's tags. What they may do within a vhost is for their permissions to say. */
@SuppressWarnings("ImmutableEnumChecker")
public enum AccessLevel {
    /** No credentials are looked at. */
    ANYONE(),
    MANAGEMENT("management", "policymaker", "monitoring", User.ADMINISTRATOR),
    POLICYMAKER("policymaker", User.ADMINISTRATOR),
    /** Also sees every vhost and connection. */
    MONITORING("monitoring", User.ADMINISTRATOR),
    ADMINISTRATOR(User.ADMINISTRATOR),
    /** As {@link #MANAGEMENT}, and also a client without credentials wherever those are served. */
    SCRAPER("management", "policymaker", "monitoring", User.ADMINISTRATOR);

    private final List<String> tags;

    AccessLevel(String... tags) {
        this.tags = List.of(tags);
    }

    boolean admits(Logins logins, Principal principal) {
        return this == ANYONE || tags.stream().anyMatch(tag -> logins.hasTag(principal, tag));
    }

    /** Refuses a user who has none of the tags. */
    public void require(Logins logins, Principal principal) {
        if (!admits(logins, principal)) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED,
                    "user '" + principal.name() + "' needs the tag '" + tags.get(0) + "' for this");
        }
    }
}
