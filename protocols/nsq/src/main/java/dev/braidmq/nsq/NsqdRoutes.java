package dev.braidmq.nsq;

import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.publish.TopicBatch;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.net.http.HttpAnswer;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/** nsqd's HTTP API. */
final class NsqdRoutes {
    private final NsqProtocol protocol;
    private final int tcpPort;

    NsqdRoutes(NsqProtocol protocol, int tcpPort) {
        this.protocol = protocol;
        this.tcpPort = tcpPort;
    }

    void addTo(NsqHttp http) {
        http.open("/info", this::info);
        http.add("POST", "/pub", this::publish);
        http.add("POST", "/mpub", this::publishMany);
        http.addListing("/stats", (query, session) -> new Stats(protocol, query, session).answer());
        TopicRoutes.addCreate(http);
        TopicRoutes.addDeleteEmptyAndPause(http);
    }

    private HttpAnswer info(Query query) {
        String host = query.reachableHost(protocol.options);
        return NsqHttp.json(Json.object()
                .put("version", NsqOptions.VERSION)
                .put("broadcast_address", host)
                .put("hostname", host)
                .put("http_port", query.call().local().getPort())
                .put("tcp_port", tcpPort)
                .put("start_time", protocol.startSeconds)
                .put("max_heartbeat_interval", TimeUnit.MILLISECONDS.toNanos(Identity.MAX_HEARTBEAT_MILLIS))
                .put("max_output_buffer_size", Identity.MAX_BUFFER_BYTES)
                .put("max_output_buffer_timeout", TimeUnit.MILLISECONDS.toNanos(Identity.MAX_BUFFER_MILLIS))
                .put("max_deflate_level", Identity.MAX_DEFLATE_LEVEL));
    }

    private HttpAnswer publish(Query query, Session session) {
        byte[] body = query.call().body();
        if (body.length == 0) {
            throw new NsqHttp.Failure(400, "MSG_EMPTY");
        }
        String defer = query.get("defer");
        try (TopicBatch batch = begin(query, session)) {
            if (defer != null && !(defer.matches("\\d{1,9}") && Long.parseLong(defer) <= NsqOptions.MAX_DELAY_MILLIS)) {
                throw new NsqHttp.Failure(400, "INVALID_DEFER");
            }
            add(batch, body, 0, body.length);
            batch.commit(defer == null ? 0 : Long.parseLong(defer));
        }
        return NsqHttp.text("OK");
    }

    private HttpAnswer publishMany(Query query, Session session) {
        byte[] body = query.call().body();
        try (TopicBatch batch = begin(query, session)) {
            if (query.flag("binary", false)) {
                addBinary(batch, body);
                return NsqHttp.text("OK");
            }
            for (int start = 0, end = 0; end <= body.length; end++) {
                if (end == body.length || body[end] == '\n') {
                    add(batch, body, start, end);
                    start = end + 1;
                }
            }
            batch.commit(0);
        }
        return NsqHttp.text("OK");
    }

    private TopicBatch begin(Query query, Session session) {
        Topics.Name topic = query.name("topic", "INVALID_TOPIC");
        Admission admission = session.batches().admit(topic.text());
        if (admission.refuses()) {
            throw new NsqHttp.Failure(503, "DISK_FULL");
        }
        if (admission.waits()) {
            throw new NsqHttp.Later();
        }
        return session.batches().begin(topic);
    }

    /** Adds a range of a body as a message, unless it is empty. */
    private void add(TopicBatch batch, byte[] body, int start, int end) {
        if (end - start > protocol.options.maxMessageBytes()) {
            throw new NsqHttp.Failure(413, "MSG_TOO_BIG");
        }
        if (end > start) {
            batch.add(NsqDialect.ENVELOPE, ByteBuffer.wrap(body, start, end - start));
        }
    }

    private void addBinary(TopicBatch batch, byte[] body) {
        try (Publish publish = new Publish(protocol, Command.MPUB, batch)) {
            publish.skipOuterSize();
            if (!publish.take(Unpooled.wrappedBuffer(body))) {
                throw new NsqHttp.Failure(413, body.length < Integer.BYTES ? "BAD_BODY" : "BAD_MESSAGE");
            }
            publish.commit(0);
        } catch (NsqException malformed) {
            throw new NsqHttp.Failure(413, malformed.code.substring("E_".length()));
        }
    }
}
