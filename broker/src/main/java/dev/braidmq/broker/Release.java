package dev.braidmq.broker;

import dev.braidmq.broker.protocol.Version;
import dev.braidmq.engine.runtime.ExtraFeature;
import dev.braidmq.store.format.FormatRange;
import java.util.List;
import java.util.function.Supplier;

/**
 * The release that a broker runs as. No setting reaches it: only tests of upgrades use any but {@link #CURRENT}.
 *
 * @param version as operators are shown it
 * @param extras the features that it has beyond those of this code
 */
public record Release(String version, FormatRange formats, List<Supplier<ExtraFeature>> extras) {
    public static final Release CURRENT = new Release(Version.CURRENT, FormatRange.CURRENT, List.of());
}
