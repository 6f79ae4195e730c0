package dev.braidmq.engine.vhost;

import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.runtime.MemoryLedger;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.value.Address;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An exchange, queue, topic or channel. Records name it by its id, which is never used again. */
@Durable
public abstract class Destination {
    private final long id;
    private final Vhost vhost;
    private final String name;
    private EffectiveSettings effective = EffectiveSettings.NONE;

    /** Set when it is deleted, for whoever still holds it. */
    private boolean deleted;

    /** What the ledger has for it. */
    private int countedBytes;

    protected Destination(long id, Vhost vhost, String name) {
        this.id = id;
        this.vhost = vhost;
        this.name = name;
    }

    public final long id() {
        return id;
    }

    public final Vhost vhost() {
        return vhost;
    }

    public final String name() {
        return name;
    }

    public final EffectiveSettings effective() {
        return effective;
    }

    public final boolean isDeleted() {
        return deleted;
    }

    public abstract Address.Kind kind();

    public Address address() {
        return Address.of(kind(), name);
    }
    /** Returns it as error messages name it. */
    public abstract String describe();

    public abstract boolean survivesRestart();
    /** Works out what would be in force on it under some policies. */
    public abstract EffectiveSettings settingsUnder(PolicyLookup policies);
    /** Returns the memory that it takes, or will take once it is in use. */
    public abstract long memoryBytes();

    /** Returns the memory that it would take more if a policy were in force on it. */
    public long priceOfFollowing(Policy policy) {
        return 0;
    }

    /** Returns the destinations that go by its settings, having none of their own. */
    public Collection<? extends Destination> governed() {
        return List.of();
    }

    /** Whether it is found in its vhost by its kind and name. */
    public boolean isNamed() {
        return true;
    }
    /** Whether the delayed messages that name its id arrive here. */
    public boolean takesDelays() {
        return true;
    }

    @Applies
    public final void setEffective(EffectiveSettings settings) {
        effective = settings;
    }
    /** Brings the ledger up to date, after a change to its {@link #memoryBytes}. */
    @Applies
    public final void recount() {
        int bytes = deleted ? 0 : Math.toIntExact(memoryBytes());
        vhost.ledger().add(memoryKind(), bytes - countedBytes);
        countedBytes = bytes;
    }

    final MemoryLedger.Kind memoryKind() {
        return switch (kind()) {
            case EXCHANGE -> MemoryLedger.Kind.EXCHANGES;
            case TOPIC -> MemoryLedger.Kind.TOPICS;
            case CHANNEL -> MemoryLedger.Kind.CHANNELS;
            default -> MemoryLedger.Kind.QUEUES;
        };
    }

    /** Returns whatever already has its name. */
    protected @Nullable Destination namesake() {
        return isNamed() ? vhost.find(kind(), name) : null;
    }
    /** Hears that it has been added to its vhost. */
    @Applies
    protected void added() {}
    /**
     * Drops what it holds, as it has been deleted.
     *
     * @param successor what takes its id, and may keep some of its contents
     * @param alsoDeleted takes the destinations that go with it
     */
    @Applies
    protected void dropContents(@Nullable Destination successor, Collection<Destination> alsoDeleted) {}

    @Applies
    final void markDeleted() {
        deleted = true;
        recount();
    }
}
