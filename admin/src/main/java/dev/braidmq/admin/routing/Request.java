package dev.braidmq.admin.routing;

import static dev.braidmq.admin.routing.AccessLevel.MONITORING;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.access.Principal;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.session.Connections;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.net.http.HttpCall;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request that has found its route, from someone who may use that. */
public final class Request {
    private static final String VHOST = "vhost";

    private final AdminContext context;
    private final HttpCall call;
    private final @Nullable Principal principal;
    private final Map<String, String> names;
    private final Map<String, List<String>> query;
    private @Nullable Form body;

    Request(
            AdminContext context,
            HttpCall call,
            @Nullable Principal principal,
            Map<String, String> names,
            Map<String, List<String>> query) {
        this.context = context;
        this.call = call;
        this.principal = principal;
        this.names = names;
        this.query = query;
    }

    public HttpCall call() {
        return call;
    }

    /** Returns who has logged in. A route for anyone has nobody. */
    public Principal principal() {
        return Objects.requireNonNull(principal);
    }

    public String user() {
        return principal().name();
    }

    /** Does a piece of the request's work on the engine thread, and logs it with its client if it was slow. */
    public void timed(Runnable work) {
        timedCall(() -> {
            work.run();
            return true;
        });
    }

    <T> T timedCall(Supplier<T> work) {
        return context.gate().slices().time(() -> call.describe(Text.printable("'" + user() + "'")), work);
    }

    /** Returns who the audit trail names for a change that needs no session. */
    public Actor actor() {
        return principal().actorIn(context.engine().audit(), Authentication.originOf(call));
    }

    public boolean has(AccessLevel accessLevel) {
        return accessLevel.admits(context.engine().logins(), principal());
    }

    /** Returns a variable part of the path, decoded. */
    public String name(String variable) {
        return Objects.requireNonNull(names.get(variable));
    }

    public String name() {
        return name("name");
    }

    public boolean names(String variable) {
        return names.containsKey(variable);
    }

    /** Returns an exchange's name from the path, where tools call the default one {@code amq.default}. */
    public String exchange(String variable) {
        return name(variable).equals("amq.default") ? "" : name(variable);
    }

    /** Returns the path's vhost, and refuses unless it exists and the user may see it. */
    public String vhost() {
        String vhost = name(VHOST);
        if (!context.engine().vhosts().names().contains(vhost)) {
            throw new Refusal(Refusal.Kind.NOT_FOUND, "vhost " + vhost + " not found");
        }
        if (!visibleVhosts().contains(vhost)) {
            throw new Refusal(
                    Refusal.Kind.ACCESS_REFUSED, "access to vhost '" + vhost + "' refused for user '" + user() + "'");
        }
        return vhost;
    }

    /** Returns the path's vhost if it names one, and otherwise all that the user may see. */
    public List<String> vhosts() {
        return names(VHOST) ? List.of(vhost()) : visibleVhosts();
    }

    /** Chooses the connections in {@link #vhosts} that the user may see: their own, unless they monitor. */
    public Connections.Filter visibleConnections() {
        Set<String> vhosts = Set.copyOf(vhosts());
        boolean seesAll = has(MONITORING);
        return (vhost, user, peer) -> vhosts.contains(vhost) && (seesAll || user.isSameUserAs(principal()));
    }

    /** Opens a session in the path's vhost, where the user's permissions apply. The caller closes it. */
    public Session openSession(Session.Listener listener) {
        Session session = context.engine().openUncountedSession(principal(), name(VHOST), listener);
        session.cameFrom(Authentication.originOf(call));
        return session;
    }

    public <T> T inSession(Function<Session, T> work) {
        Session session = openSession(reason -> {});
        try {
            return work.apply(session);
        } finally {
            session.close();
        }
    }

    /** Keeps a session open for work that takes a while. What follows runs in a task of its own, outside the engine's scheduled tasks. */
    public <T> CompletableFuture<T> inSlowSession(Function<Session, CompletableFuture<T>> work) {
        Session session = openSession(reason -> {});
        return completedFuture(session)
                .thenCompose(work)
                .whenCompleteAsync((result, failure) -> session.close(), context.loop());
    }

    /** Makes a change in a session, and answers that it is done. */
    public Response change(java.util.function.Consumer<Session> work) {
        return inSession(session -> {
            work.accept(session);
            return Response.done();
        });
    }

    /** Returns the query's parameters, each with its last value, to be read like a body. */
    public Form query() {
        ObjectNode fields = Json.object();
        query.forEach((key, values) -> fields.put(key, values.get(values.size() - 1)));
        return new Form(fields);
    }

    /** Returns every value of one of the query's parameters. */
    public List<String> queryValues(String parameter) {
        return query.getOrDefault(parameter, List.of());
    }

    /** Returns the body, a JSON object, which is empty if nothing was sent. */
    public Form body() {
        if (body == null) {
            body = Json.read(call.body(), Json.MAX_TOKENS);
        }
        return body;
    }

    public byte[] bytes() {
        return call.body();
    }

    public List<String> visibleVhosts() {
        return has(MONITORING)
                ? context.engine().vhosts().names()
                : context.engine().users().vhostsOf(principal());
    }
}
