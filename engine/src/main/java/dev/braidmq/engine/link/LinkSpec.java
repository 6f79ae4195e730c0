package dev.braidmq.engine.link;

import dev.braidmq.engine.keyspace.data.Side;
import dev.braidmq.engine.link.job.ListFormat;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.value.Sizes;
import org.jspecify.annotations.Nullable;

/**
 * A link as it is asked for.
 *
 * @param key the binding key if the source is an exchange; otherwise, unless it is empty, the messages' new routing key
 * @param oldEnd the end of a list that a link takes from; it adds at the other, but jobs always at the left
 * @param format what it makes of a message for a list. With none it pushes the body, unless the list is a job library's
 */
public record LinkSpec(
        Address source,
        Address destination,
        String key,
        Side oldEnd,
        @Nullable ListFormat format) {
    /** The link and the task that runs it. */
    private static final int OWN_BYTES = 1920;

    /** What makes its jobs, without the names that that keeps. */
    private static final int FORMAT_BYTES = 256;

    /** The most that its own queue and binding take, or its own channel on a topic of one partition. */
    private static final int INLET_BYTES = 2560;

    /** Jobs have their oldest at the right, so two links for them cannot differ in an end that neither uses. */
    public LinkSpec {
        if (format != null && format.makesJobs() && source.kind() != Address.Kind.LIST) {
            oldEnd = Side.RIGHT;
        }
    }

    public LinkSpec(Address source, Address destination, String key, Side oldEnd) {
        this(source, destination, key, oldEnd, null);
    }

    /** Returns why it must carry nothing until it has a format, if that is so. */
    @Nullable
    String problemWithBodies() {
        String problem = problemWithSource();
        return problem == null && format == null && destination.kind() == Address.Kind.LIST
                ? ListFormat.problemWithBodiesIn(destination.name())
                : problem;
    }

    /** Returns why it must take nothing from its source, if that is so. */
    @Nullable
    String problemWithSource() {
        return source.kind() == Address.Kind.LIST && (format == null || format.makesJobs())
                ? ListFormat.problemWithTakingFrom(source.name())
                : null;
    }

    /** Whether it gives another link the format that that one waits for. */
    boolean mends(LinkSpec other) {
        return format != null
                && source.equals(other.source)
                && destination.equals(other.destination)
                && key.equals(other.key)
                && other.problemWithBodies() != null;
    }

    /** Returns the memory that a link takes without its inlet, which is counted as what it is. */
    long memoryBytes() {
        long formatBytes =
                format == null ? 0 : FORMAT_BYTES + 2 * (Sizes.of(format.name()) + Sizes.of(destination.name()));
        return OWN_BYTES + Sizes.of(source.name()) + Sizes.of(destination.name()) + Sizes.of(key) + formatBytes;
    }

    /** Returns about what adding a link takes, with its inlet. */
    public long price() {
        return memoryBytes() + INLET_BYTES;
    }
}
