package dev.braidmq.nsq;

import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.TopicStatus;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.net.http.HttpCall;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request to one of NSQ's HTTP APIs, whose arguments are all in its query string. */
record Query(HttpCall call, Map<String, List<String>> parameters) {
    private static final Pattern HOST = Pattern.compile("(?:([\\w.-]+)|\\[([0-9a-fA-F:.]+)])(?::\\d+)?");

    @Nullable
    String get(String name) {
        List<String> values = parameters.get(name);
        return values == null ? null : values.get(0);
    }

    String require(String name) {
        String value = get(name);
        if (value == null) {
            throw new NsqHttp.Failure(400, "MISSING_ARG_" + name.toUpperCase(Locale.ROOT));
        }
        return value;
    }

    /** Reads a switch that is on unless it says false or 0. */
    boolean flag(String name, boolean otherwise) {
        String value = get(name);
        return value == null ? otherwise : !value.equals("false") && !value.equals("0");
    }

    Topics.Name name(String parameter, String codeIfInvalid) {
        Topics.Name name = Names.parse(require(parameter));
        if (name == null) {
            throw new NsqHttp.Failure(400, codeIfInvalid);
        }
        return name;
    }

    TopicStatus topic(Session session) {
        return session.topics().status(require("topic")).orElseThrow(() -> new NsqHttp.Failure(404, "TOPIC_NOT_FOUND"));
    }

    /** Returns a host that the client can dial. The Host header knows it best, as it is from before any NAT. */
    String reachableHost(NsqOptions options) {
        if (options.advertise() != null) {
            return options.advertise();
        }
        Matcher host = HOST.matcher(call.headers().get("host", ""));
        if (!host.matches()) {
            return NetUtil.toAddressString(call.local().getAddress());
        }
        return host.group(1) != null ? host.group(1) : host.group(2);
    }
}
