package dev.braidmq.engine.delay;

import dev.braidmq.engine.runtime.Durable;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.PolicyLookup;
import dev.braidmq.engine.value.Address;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.Vhost;

/** Stands for a delayed exchange that went by itself while it held messages. It is in no vhost's list. */
@Durable
final class OrphanedExchange extends Destination {
    OrphanedExchange(long id, Vhost vhost, String name) {
        super(id, vhost, name);
    }

    @Override
    public Address.Kind kind() {
        return Address.Kind.EXCHANGE;
    }

    @Override
    public String describe() {
        return "the former " + vhost().describeExchange(name());
    }

    @Override
    public boolean survivesRestart() {
        return true;
    }

    @Override
    public EffectiveSettings settingsUnder(PolicyLookup policies) {
        return effective();
    }

    /** The ledger has only what is in a vhost. */
    @Override
    public long memoryBytes() {
        return 0;
    }
}
