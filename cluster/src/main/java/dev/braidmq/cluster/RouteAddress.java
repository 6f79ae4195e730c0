package dev.braidmq.cluster;

import dev.braidmq.cluster.link.WireFields;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * How a protocol's routes name a node.
 *
 * @param advertised the host that they name while it leads, or empty for the one that each client has reached
 * @param ports those of the listeners that routes name, by listener
 */
public record RouteAddress(String advertised, Map<String, Integer> ports) {
    static final RouteAddress NONE = new RouteAddress("", Map.of());

    static RouteAddress read(FieldReader in) {
        String advertised = WireFields.read(in);
        Map<String, Integer> ports = new HashMap<>();
        for (int left = in.integer(); left > 0; left--) {
            ports.put(WireFields.read(in), in.integer());
        }
        return new RouteAddress(advertised, ports);
    }

    FieldWriter write(FieldWriter out) {
        WireFields.write(out, advertised).number(ports.size());
        new TreeMap<>(ports)
                .forEach((listener, port) -> WireFields.write(out, listener).number(port));
        return out;
    }
}
