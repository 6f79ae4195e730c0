package dev.braidmq.admin.console;

import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Routes;

/** Adds the console's routes to the table. */
public final class ConsoleApi {
    private ConsoleApi() {}

    public static void addTo(Routes routes, AdminContext context, SessionRoutes sessions, Sampler sampler) {
        // A survey holds a little for each thing in its vhosts, so there is one at a time.
        ConcurrencyLimit surveys = new ConcurrencyLimit(context, 1);
        new Assets(context).addTo(routes);
        sessions.addTo(routes);
        new HistoryRoutes(sampler).addTo(routes);
        new AttentionRoutes(context, sampler, surveys).addTo(routes);
        new ConsumerRoutes(context).addTo(routes);
        new FlowRoutes(context, sampler, surveys).addTo(routes);
    }
}
