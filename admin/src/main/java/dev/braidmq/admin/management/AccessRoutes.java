package dev.braidmq.admin.management;

import static dev.braidmq.admin.routing.AccessLevel.ADMINISTRATOR;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.admin.routing.AdminContext;
import dev.braidmq.admin.routing.Form;
import dev.braidmq.admin.routing.Lists;
import dev.braidmq.admin.routing.Request;
import dev.braidmq.admin.routing.Response;
import dev.braidmq.admin.routing.Routes;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.access.PasswordHash;
import dev.braidmq.engine.access.User;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Users and permissions. */
final class AccessRoutes {
    private final AdminContext context;
    private final Lists lists;
    private final Engine engine;

    AccessRoutes(AdminContext context, Lists lists) {
        this.context = context;
        this.lists = lists;
        this.engine = context.engine();
    }

    void addTo(Routes routes) {
        routes.addSlow(
                "GET /api/users",
                ADMINISTRATOR,
                request -> lists.answer(
                        request,
                        engine.users().all().stream().map(this::describe).toList(),
                        "name"));
        routes.addSlow("GET /api/users/without-permissions", ADMINISTRATOR, this::usersWithoutPermissions);
        routes.add("POST /api/users/bulk-delete", ADMINISTRATOR, this::deleteUsers);
        routes.add(
                "GET /api/users/{name}",
                ADMINISTRATOR,
                request -> Response.ok(describe(engine.users().get(request.name()))));
        routes.addSlow("PUT /api/users/{name}", ADMINISTRATOR, this::putUser);
        routes.add("DELETE /api/users/{name}", ADMINISTRATOR, request -> {
            engine.users().delete(request.name(), request.actor());
            return Response.done();
        });

        routes.addSlow("GET /api/permissions", ADMINISTRATOR, this::permissions);
        routes.addSlow("GET /api/vhosts/{vhost}/permissions", ADMINISTRATOR, this::permissions);
        routes.addSlow("GET /api/users/{name}/permissions", ADMINISTRATOR, this::permissions);
        routes.add(
                "GET /api/permissions/{vhost}/{name}",
                ADMINISTRATOR,
                request -> Response.ok(DefinitionJson.of(
                        request.vhost(), request.name(), engine.users().permission(request.vhost(), request.name()))));
        routes.add("PUT /api/permissions/{vhost}/{name}", ADMINISTRATOR, this::grant);
        routes.add("DELETE /api/permissions/{vhost}/{name}", ADMINISTRATOR, request -> {
            engine.users().revoke(request.vhost(), request.name(), request.actor());
            return Response.done();
        });
    }

    private ObjectNode describe(User user) {
        return DefinitionJson.of(user, engine.users().limits(user.name()));
    }

    /** An empty password or hash leaves the user unable to log in. Giving neither keeps an existing user's. */
    private CompletableFuture<Response> putUser(Request request) {
        String name = request.name();
        Form form = request.body();
        List<String> tags = tagsIn(form);
        String password = form.optionalText("password");
        String hash = form.optionalText("password_hash");
        String secret = form.optionalText("secret_key");
        Limits limits = TenantJson.limits(form, "limits", Limit.OF_USER);
        if (password != null && hash != null) {
            throw Refusal.precondition("give 'password' or 'password_hash', not both");
        }
        if (password != null && !password.isEmpty()) {
            return context.engine()
                    .logins()
                    .hash(name, password)
                    .thenApply(hashed -> store(new User(name, hashed, tags), secret, limits, request));
        }
        PasswordHash stored = null;
        if (hash != null && !hash.isEmpty()) {
            stored = PasswordHash.imported(form.optionalText("hashing_algorithm"), hash);
        } else if (password == null && hash == null) {
            stored = engine.users().all().stream()
                    .filter(user -> user.name().equals(name))
                    .findAny()
                    .orElseThrow(() -> Refusal.precondition("a new user needs 'password' or 'password_hash'"))
                    .password();
        }
        return completedFuture(store(new User(name, stored, tags), secret, limits, request));
    }

    /** The tags replace the user's, so leaving them out is refused. Old tools send a flag in their place. */
    private static List<String> tagsIn(Form form) {
        if (form.has("tags")) {
            return form.words("tags");
        }
        if (!form.has("administrator")) {
            throw Refusal.precondition("tags_not_present");
        }
        return form.flag("administrator", false) ? List.of("administrator") : List.of();
    }

    private Response store(User user, @Nullable String secret, Limits limits, Request request) {
        String name = user.name();
        boolean isNew = engine.users().set(user, engine.users().limits(name).with(limits), request.actor());
        if (secret != null) {
            context.engine().logins().setSecret(request.name(), secret, request.actor());
        }
        return Response.stored(isNew);
    }

    /** RabbitMQ answers 400, not 404, where the vhost or the user is missing. */
    private Response grant(Request request) {
        Refusal.naming("the permission", () -> {
            request.vhost();
            engine.users().get(request.name());
        });
        return Response.stored(engine.users()
                .grant(request.vhost(), request.name(), DefinitionJson.permission(request.body()), request.actor()));
    }

    private CompletableFuture<Response> usersWithoutPermissions(Request request) {
        Set<String> permitted = new HashSet<>();
        request.vhosts()
                .forEach(vhost ->
                        permitted.addAll(engine.users().permissions(vhost).keySet()));
        return lists.answer(
                request,
                engine.users().all().stream()
                        .filter(user -> !permitted.contains(user.name()))
                        .map(this::describe)
                        .toList(),
                "name");
    }

    /** A name may have a comma in it, so the list is not read as words. */
    private Response deleteUsers(Request request) {
        JsonNode names = request.body().fields().path("users");
        if (!names.isArray() || !names.valueStream().allMatch(JsonNode::isTextual)) {
            throw Form.invalid("users", "an array of names");
        }
        engine.users().deleteAll(names.valueStream().map(JsonNode::textValue).toList(), request.actor());
        return Response.done();
    }

    private CompletableFuture<Response> permissions(Request request) {
        String only = request.names("name") ? engine.users().get(request.name()).name() : null;
        List<ObjectNode> rows = new ArrayList<>();
        for (String vhost : request.vhosts()) {
            engine.users().permissions(vhost).forEach((user, granted) -> {
                if (only == null || only.equals(user)) {
                    rows.add(DefinitionJson.of(vhost, user, granted));
                }
            });
        }
        return lists.answer(request, rows, "user");
    }
}
