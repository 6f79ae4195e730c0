package dev.braidmq.engine.simulation.workload;

import static dev.braidmq.engine.simulation.model.Violation.require;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.braidmq.engine.keyspace.Keys;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.LinkSpec;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.rig.TestMessage;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.simulation.model.Event;
import dev.braidmq.engine.simulation.model.Model;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Links that make a job for each library of all that enters the chain of {@link LinkUse}, from an exchange, a list and a topic.
 * No worker takes them, so after any crash each queue must come to hold every message once, whole and in order.
 */
final class LinkedJobs {
    private static final String BULLMQ = "bull:jobs:";
    private static final Pattern SIDEKIQ_ARGUMENT = Pattern.compile("\"args\":\\[(.*)]}$", Pattern.DOTALL);
    private static final Pattern CELERY_BODY = Pattern.compile("\"body\":\"(.*)\"}$");
    private static final Pattern CELERY_ARGUMENT = Pattern.compile("^\\[\\[(.*)],\\{},", Pattern.DOTALL);

    /** The sizes of the bodies in a library's queue, the oldest first. */
    record Found(String library, List<Integer> sizes) implements Event {
        @Override
        public void applyTo(Model model) {
            require(sizes.equals(model.chain.sizes), "%s has jobs for %s of %s", library, sizes, model.chain.sizes);
        }
    }

    private LinkedJobs() {}

    static void link(Session session) {
        add(session, "exchange:amq.fanout", "list:" + BULLMQ + "wait", "bullmq:job");
        add(session, "exchange:amq.fanout", "list:inbox", "item");
        add(session, "list:inbox", "list:queue:jobs", "sidekiq:Job");
        add(session, "topic:relay", "list:celery", "celery:job");
    }

    /** The links must have finished. */
    static void audit(Client client, Keys keys) {
        client.world.mayBlock = true;
        List<Found> found = keys.run(
                false,
                () -> List.of(
                        find(keys, "BullMQ", BULLMQ + "wait", id -> bullMqData(keys, id)),
                        find(keys, "Sidekiq", "queue:jobs", job -> part(SIDEKIQ_ARGUMENT, job)),
                        find(keys, "Celery", "celery", LinkedJobs::celeryData)));
        int count = found.get(0).sizes.size();
        long events = keys.run(false, () -> keys.streams().size(Bytes.of(BULLMQ + "events")));
        byte[] lastId = keys.run(
                false, () -> Objects.requireNonNullElse(keys.strings().get(Bytes.of(BULLMQ + "id")), Text.encode("0")));
        client.world.mayBlock = false;
        require(events == 2L * count, "%d jobs have %d events", count, events);
        require(Integer.parseInt(Text.decode(lastId)) == count, "%d jobs took %s ids", count, Text.decode(lastId));
        found.forEach(client::note);
    }

    private static void add(Session session, String source, String destination, String format) {
        session.links()
                .add(new LinkSpec(
                        Address.parse(source), Address.parse(destination), "", Side.LEFT, ListFormat.parse(format)));
    }

    private static Found find(Keys keys, String library, String list, UnaryOperator<String> dataOf) {
        List<Integer> sizes = new ArrayList<>();
        for (byte[] item : keys.lists().range(Bytes.of(list), 0, Long.MAX_VALUE)) {
            byte[] body = bodyOf(dataOf.apply(Text.decode(item)));
            require(
                    ByteBuffer.wrap(body)
                            .equals(TestMessage.of(body.length, body.length).body()),
                    "a job of %s has a body of %d bytes that nobody sent",
                    library,
                    body.length);
            sizes.add(0, body.length);
        }
        return new Found(library, sizes);
    }

    private static String bullMqData(Keys keys, String id) {
        byte[] data = keys.hashes().get(Bytes.of(BULLMQ + id), Bytes.of("data"));
        require(data != null, "job %s has no data", id);
        return Text.decode(data);
    }

    private static String celeryData(String envelope) {
        return part(CELERY_ARGUMENT, Text.decode(Base64.getDecoder().decode(part(CELERY_BODY, envelope))));
    }

    /** A body is random bytes, and a short one may happen to be text or a number. */
    private static byte[] bodyOf(String data) {
        try (JsonParser parser = new JsonFactory().createParser(data)) {
            return switch (parser.nextToken()) {
                case VALUE_STRING -> Text.encode(parser.getText());
                case START_OBJECT -> {
                    parser.nextValue();
                    yield parser.getBinaryValue();
                }
                default -> Text.encode(data);
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String part(Pattern pattern, String text) {
        Matcher found = pattern.matcher(text);
        require(found.find(), "this is no job: %s", text);
        return found.group(1);
    }
}
