package dev.braidmq.admin.management;

import dev.braidmq.admin.node.LocalNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.ConcurrencyLimit;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.settings.Policy;

/** Adds all of RabbitMQ's routes to the table. */
public final class ManagementApi {
    /** The release that Braid behaves as. */
    public static final String VERSION = "4.2.0";

    public static final String CLUSTER = "braid";

    private ManagementApi() {}

    public static void addTo(
            Routes routes, AdminContext context, LocalNode node, Lists lists, ConcurrencyLimit readings) {
        new OverviewRoutes(context, node).addTo(routes);
        new NodeRoutes(context, lists, node).addTo(routes);
        new FeatureRoutes(context.engine(), lists).addTo(routes);
        new AccessRoutes(context, lists).addTo(routes);
        new VhostRoutes(context, node, lists).addTo(routes);
        new LimitRoutes(context, lists).addTo(routes);
        new TopicPermissionRoutes(context, lists).addTo(routes);
        new PolicyRoutes(context, lists, Policy.Kind.REGULAR).addTo(routes);
        new PolicyRoutes(context, lists, Policy.Kind.OPERATOR).addTo(routes);
        new QueueRoutes(context, node, lists, readings).addTo(routes);
        new ExchangeRoutes(context, lists).addTo(routes);
        new BindingRoutes(context, lists).addTo(routes);
        new ConnectionRoutes(context, node, lists).addTo(routes);
        new DefinitionRoutes(context).addTo(routes);
    }
}
