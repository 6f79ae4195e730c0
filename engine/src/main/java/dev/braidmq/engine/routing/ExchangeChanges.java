package dev.braidmq.engine.routing;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** The records of exchanges and bindings. */
public final class ExchangeChanges {
    private ExchangeChanges() {}

    static void register(RecordTypes types, ExchangeTable exchanges, DestinationTable destinations) {
        types.add(Declared.TYPE, in -> Declared.read(in, destinations, true));
        types.add(Declared.JUMP_TYPE, in -> Declared.read(in, destinations, false));
        types.add(Bound.TYPE, in -> Bound.read(in, exchanges, destinations));
        types.add(Unbound.TYPE, in -> Unbound.read(in, exchanges, destinations));
    }

    public record Declared(
            DestinationTable destinations, long id, Vhost vhost, String name, ExchangeSpec spec, boolean spreadsByName)
            implements Change {
        static final int TYPE = 20;

        /** For an exchange that hashes with a {@link JumpSpread}. */
        static final int JUMP_TYPE = 125;

        static Declared read(FieldReader in, DestinationTable destinations, boolean spreadsByName) {
            String label = Fields.readText(in);
            ExchangeType type = ExchangeType.labelled(label);
            if (type == null) {
                throw new IllegalArgumentException("unknown exchange type '" + label + "'");
            }
            return new Declared(
                    destinations,
                    in.number(),
                    destinations.readVhost(in),
                    Fields.readText(in),
                    new ExchangeSpec(type, in.flag(), in.flag(), in.flag(), Fields.readTable(in)),
                    spreadsByName);
        }

        @Override
        public int type() {
            return spec.hashes() && !spreadsByName ? JUMP_TYPE : TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, spec.type().label());
            Fields.writeText(out.number(id), vhost.name());
            Fields.writeText(out, name);
            Fields.writeTable(out.flag(spec.durable()).flag(spec.autoDelete()).flag(spec.internal()), spec.arguments());
        }

        @Override
        public void apply() {
            destinations.add(new Exchange(id, vhost, name, spec, spreadsByName));
        }
    }

    public record Bound(ExchangeTable exchanges, Binding binding) implements Change {
        static final int TYPE = 23;

        static Bound read(FieldReader in, ExchangeTable exchanges, DestinationTable destinations) {
            return new Bound(exchanges, readBinding(in, destinations));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeBinding(out, binding);
        }

        @Override
        public void apply() {
            exchanges.bind(binding);
        }
    }

    /** A binding was removed, and with it an auto-delete exchange that has no other. */
    record Unbound(ExchangeTable exchanges, Binding binding) implements Change {
        static final int TYPE = 24;

        static Unbound read(FieldReader in, ExchangeTable exchanges, DestinationTable destinations) {
            return new Unbound(exchanges, readBinding(in, destinations));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeBinding(out, binding);
        }

        @Override
        public void apply() {
            exchanges.unbind(binding);
        }
    }

    private static void writeBinding(FieldWriter out, Binding binding) {
        Fields.writeText(
                out.number(binding.source().id()).number(binding.destination().id()), binding.key());
        Fields.writeTable(out, binding.arguments());
    }

    private static Binding readBinding(FieldReader in, DestinationTable destinations) {
        return new Binding(
                destinations.read(in, Exchange.class),
                destinations.read(in, Destination.class),
                Fields.readText(in),
                Fields.readTable(in));
    }
}
