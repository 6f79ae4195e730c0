package dev.braidmq.broker;

import dev.braidmq.store.format.FormatRange;
import java.util.Objects;

/**
 * The release that a broker runs as. No setting reaches it: only tests of upgrades use any but {@link #CURRENT}.
 *
 * @param version as operators are shown it
 */
public record Release(String version, FormatRange formats) {
    public static final Release CURRENT = new Release(
            Objects.requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "unpackaged"),
            FormatRange.CURRENT);
}
