package dev.braidmq.amqp10.management;

import dev.braidmq.amqp10.types.Percent;
import dev.braidmq.amqp10.types.TypeWriter;
import dev.braidmq.engine.message.TypedValue;
import dev.braidmq.engine.routing.Exchanges;
import dev.braidmq.engine.routing.Exchanges.Target;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.value.Value;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds, lists and removes bindings. One with arguments is removed by the location that a listing gives it. */
final class BindingRequests {
    private static final Set<String> FIELDS =
            Set.of("source", "destination_queue", "destination_exchange", "binding_key", "arguments");
    private static final Pattern LOCATION =
            Pattern.compile("src=([^;]*+);dst([eq])=([^;]*+);key=([^;]*+);args=([\\w-]*+)");

    /** So many of a binding's whole numbers are listed in both widths independently. Any others go with the last of them. */
    private static final int MAX_VARIED_NUMBERS = 3;

    /** All of a binding but its arguments. */
    private record Ends(String source, Target target, String destination, String key) {
        void requireChangeable() {
            Request.requireNotDefault(source);
            Request.requireOneLine(source);
            if (target == Target.EXCHANGE) {
                Request.requireNotDefault(destination);
            }
            Request.requireOneLine(destination);
        }
    }

    private final Exchanges exchanges;

    BindingRequests(Session session) {
        this.exchanges = session.exchanges();
    }

    Response add(Request request) {
        request.requireFields("binding", FIELDS);
        Ends ends = endsOf(
                request.name("source"),
                request.name("destination_queue"),
                request.name("destination_exchange"),
                request.name("binding_key"));
        ends.requireChangeable();
        exchanges.bind(ends.source, ends.target, ends.destination, ends.key, request.arguments());
        return Response.NO_CONTENT;
    }

    Response list(Request request) {
        Ends ends = endsOf(
                request.parameter("src"),
                request.parameter("dstq"),
                request.parameter("dste"),
                request.parameter("key"));
        List<Map<String, Value>> found = argumentsOf(ends);
        return new Response(Response.OK, out -> {
            int start = out.begin();
            int count = 0;
            for (Map<String, Value> arguments : found) {
                String location = locationOf(ends, arguments);
                for (Map<String, TypedValue> variant : inEachWidth(arguments)) {
                    write(out, ends, variant, location);
                    count++;
                }
            }
            out.endList(start, count);
        });
    }

    Response remove(String segment) {
        Matcher parts = LOCATION.matcher(segment);
        if (!parts.matches()) {
            throw Failure.badRequest(
                    "bad binding path segment; it must be src=NAME;dstq=NAME;key=KEY;args=HASH, or have dste for an exchange");
        }
        Ends ends = new Ends(
                Request.decode(parts.group(1)),
                parts.group(2).equals("q") ? Target.QUEUE : Target.EXCHANGE,
                Request.decode(parts.group(3)),
                Request.decode(parts.group(4)));
        ends.requireChangeable();
        exchanges.requireMayBind(ends.source, ends.target, ends.destination, ends.key);
        String hash = parts.group(5);
        Optional<Map<String, Value>> meant = hash.isEmpty()
                ? Optional.of(Map.of())
                : argumentsOf(ends).stream()
                        .filter(arguments -> hashOf(arguments).equals(hash))
                        .findAny();
        meant.ifPresent(arguments -> exchanges.unbind(ends.source, ends.target, ends.destination, ends.key, arguments));
        return Response.NO_CONTENT;
    }

    private List<Map<String, Value>> argumentsOf(Ends ends) {
        return exchanges.argumentsOfBindings(ends.source, ends.target, ends.destination, ends.key);
    }

    private static Ends endsOf(
            @Nullable String source, @Nullable String queue, @Nullable String exchange, @Nullable String key) {
        String destination = queue != null ? queue : exchange;
        if (source == null || destination == null || key == null) {
            throw Failure.badRequest("a binding needs a source, a key, and a queue or an exchange as its destination");
        }
        return new Ends(source, queue != null ? Target.QUEUE : Target.EXCHANGE, destination, key);
    }

    /**
     * A client that is to unbind looks for the very arguments that it was given, and silently does nothing if they are not
     * listed. The engine forgets whether a number was an int or a long, so a binding is listed with each.
     */
    private static List<Map<String, TypedValue>> inEachWidth(Map<String, Value> arguments) {
        List<String> numbers = arguments.entrySet().stream()
                .filter(one -> one.getValue() instanceof Value.Whole whole && whole.value() == (int) whole.value())
                .map(Map.Entry::getKey)
                .toList();
        List<Map<String, TypedValue>> variants = new ArrayList<>();
        for (int narrow = 0; narrow < (1 << Math.min(numbers.size(), MAX_VARIED_NUMBERS)); narrow++) {
            Map<String, TypedValue> variant = TypedValue.allOf(arguments);
            for (int i = 0; i < numbers.size(); i++) {
                if (((narrow >> Math.min(i, MAX_VARIED_NUMBERS - 1)) & 1) != 0) {
                    variant.computeIfPresent(
                            numbers.get(i), (name, wide) -> new TypedValue.Scalar(TypedValue.Type.INT, wide.plain()));
                }
            }
            variants.add(variant);
        }
        return variants;
    }

    private static void write(TypeWriter out, Ends ends, Map<String, TypedValue> arguments, String location) {
        int start = out.begin();
        out.string("source").string(ends.source);
        out.string(ends.target == Target.QUEUE ? "destination_queue" : "destination_exchange")
                .string(ends.destination);
        out.string("binding_key").string(ends.key);
        Response.writeArguments(out.string("arguments"), arguments);
        out.string("location").string(location);
        out.endMap(start, 5);
    }

    private static String locationOf(Ends ends, Map<String, Value> arguments) {
        return "/bindings/src=" + Percent.encode(ends.source)
                + (ends.target == Target.QUEUE ? ";dstq=" : ";dste=") + Percent.encode(ends.destination)
                + ";key=" + Percent.encode(ends.key)
                + ";args=" + hashOf(arguments);
    }

    private static String hashOf(Map<String, Value> arguments) {
        if (arguments.isEmpty()) {
            return "";
        }
        TypeWriter encoded = new TypeWriter();
        Response.writeArguments(encoded, TypedValue.allOf(new TreeMap<>(arguments)));
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(encoded.written());
            return Base64.getUrlEncoder().withoutPadding().encodeToString(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
