package dev.braidmq.broker.protocol;

import java.util.Objects;

/** The version of this build, as operators are shown it. */
public final class Version {
    public static final String CURRENT =
            Objects.requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unpackaged");

    private Version() {}
}
