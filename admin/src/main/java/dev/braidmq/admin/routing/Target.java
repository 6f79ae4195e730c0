package dev.braidmq.admin.routing;

import dev.braidmq.engine.value.Text;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** A request's URI, decoded: the parts of its path, and its query. */
public record Target(List<String> parts, Map<String, List<String>> query) {

    /** An empty part within the path is kept, since it names the default exchange. */
    public static Target of(String uri) {
        String path = uri.split("\\?", 2)[0].replaceFirst("^/+", "");
        List<String> parts = path.isEmpty()
                ? List.of()
                : Arrays.stream(path.split("/")).map(Target::decode).toList();
        return new Target(
                parts,
                QueryStringDecoder.builder()
                        .semicolonIsNormalChar(true)
                        .build(uri)
                        .parameters());
    }

    /** Returns those of RabbitMQ's parameters that ask for a history of samples, which Braid does not give. */
    List<String> historyParameters() {
        return query.keySet().stream()
                .filter(name -> name.matches("(lengths|msg_rates|data_rates|node_stats)_(age|incr)"))
                .toList();
    }

    /** A name need not be UTF-8, and a plus sign stands for itself. */
    private static String decode(String part) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (int at = 0; at < part.length(); at++) {
            if (part.charAt(at) != '%') {
                bytes.write(part.charAt(at));
            } else if (at + 2 < part.length()
                    && HexFormat.isHexDigit(part.charAt(at + 1))
                    && HexFormat.isHexDigit(part.charAt(at + 2))) {
                bytes.write(HexFormat.fromHexDigits(part, at + 1, at + 3));
                at += 2;
            } else {
                throw new IllegalArgumentException("the path has a stray %; write that as %25");
            }
        }
        return Text.decode(bytes.toByteArray());
    }
}
