package dev.braidmq.engine;

import dev.braidmq.engine.access.NamePattern;
import dev.braidmq.engine.routing.ExchangeType;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.function.Function;

/** Changes to exchanges, queues, topics, bindings and policies. */
final class TopologyChanges {
    private TopologyChanges() {}

    record ExchangeDeclared(long id, Vhost vhost, String name, ExchangeSpec spec) implements Change {
        static ExchangeDeclared read(FieldReader in, State state) {
            String label = Fields.readText(in);
            ExchangeType type = ExchangeType.labelled(label);
            if (type == null) {
                throw new IllegalArgumentException("unknown exchange type '" + label + "'");
            }
            return new ExchangeDeclared(
                    in.number(),
                    state.vhost(Fields.readText(in)),
                    Fields.readText(in),
                    new ExchangeSpec(type, in.flag(), in.flag(), in.flag(), Fields.readTable(in)));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, spec.type().label());
            Fields.writeText(out.number(id), vhost.name);
            Fields.writeText(out, name);
            Fields.writeTable(out.flag(spec.durable()).flag(spec.autoDelete()).flag(spec.internal()), spec.arguments());
        }

        @Override
        public void applyTo(State state) {
            state.add(new Exchange(id, vhost, name, spec));
        }

        @Override
        public ChangeType kind() {
            return ChangeType.EXCHANGE_DECLARED;
        }
    }

    record MailboxDeclared(long id, Vhost vhost, String name, QueueSpec spec) implements Change {
        static MailboxDeclared read(FieldReader in, State state) {
            return new MailboxDeclared(
                    in.number(),
                    state.vhost(Fields.readText(in)),
                    Fields.readText(in),
                    new QueueSpec(in.flag(), in.flag(), in.flag(), Fields.readTable(in)));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out.number(id), vhost.name);
            Fields.writeText(out, name);
            Fields.writeTable(
                    out.flag(spec.durable()).flag(spec.exclusive()).flag(spec.autoDelete()), spec.arguments());
        }

        @Override
        public void applyTo(State state) {
            state.add(
                    spec.type() == QueueType.STREAM
                            ? new Topic(id, vhost, name, spec, false, state.index)
                            : new Queue(id, vhost, name, spec, state.index));
        }

        @Override
        public ChangeType kind() {
            return ChangeType.MAILBOX_DECLARED;
        }
    }

    record Deleted(Destination destination) implements Change {
        static Deleted read(FieldReader in, State state) {
            return new Deleted(state.require(in.number(), Destination.class));
        }

        @Override
        public void writeTo(FieldWriter out) {
            out.number(destination.id);
        }

        @Override
        public void applyTo(State state) {
            state.delete(destination);
            if (destination instanceof Exchange exchange) {
                state.orphanedDelays.drop(exchange);
            }
        }

        @Override
        public ChangeType kind() {
            return ChangeType.DELETED;
        }
    }

    record Bound(Binding binding) implements Change {
        static Bound read(FieldReader in, State state) {
            return new Bound(readBinding(in, state));
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeBinding(out, binding);
        }

        @Override
        public void applyTo(State state) {
            binding.source().bind(binding);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.BOUND;
        }
    }

    record Unbound(Binding binding) implements Change {
        static Unbound read(FieldReader in, State state) {
            return new Unbound(readBinding(in, state));
        }

        @Override
        public void writeTo(FieldWriter out) {
            writeBinding(out, binding);
        }

        @Override
        public void applyTo(State state) {
            state.unbind(binding);
        }

        @Override
        public ChangeType kind() {
            return ChangeType.UNBOUND;
        }
    }

    record PolicySet(Vhost vhost, Policy policy) implements Change {
        static PolicySet read(FieldReader in, State state) {
            return read(in, state, NamePattern::of);
        }

        static PolicySet readJava(FieldReader in, State state) {
            return read(in, state, NamePattern::inJava);
        }

        private static PolicySet read(FieldReader in, State state, Function<String, NamePattern> compiler) {
            return new PolicySet(
                    state.vhost(Fields.readText(in)),
                    new Policy(
                            Fields.readText(in),
                            compiler.apply(Fields.readText(in)),
                            Policy.Scope.labelled(Fields.readText(in)),
                            in.number(),
                            Fields.readTable(in)));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name);
            Fields.writeText(out, policy.name());
            Fields.writeText(out, policy.pattern().source());
            Fields.writeText(out, policy.scope().label());
            Fields.writeTable(out.number(policy.priority()), policy.definition());
        }

        @Override
        public void applyTo(State state) {
            vhost.policies.put(policy.name(), policy);
            vhost.applyPolicies();
        }

        @Override
        public ChangeType kind() {
            return policy.pattern().isJava() ? ChangeType.JAVA_POLICY_SET : ChangeType.POLICY_SET;
        }
    }

    record PolicyDeleted(Vhost vhost, String name) implements Change {
        static PolicyDeleted read(FieldReader in, State state) {
            return new PolicyDeleted(state.vhost(Fields.readText(in)), Fields.readText(in));
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name);
            Fields.writeText(out, name);
        }

        @Override
        public void applyTo(State state) {
            vhost.policies.remove(name);
            vhost.applyPolicies();
        }

        @Override
        public ChangeType kind() {
            return ChangeType.POLICY_DELETED;
        }
    }

    private static void writeBinding(FieldWriter out, Binding binding) {
        Fields.writeText(out.number(binding.source().id).number(binding.destination().id), binding.key());
        Fields.writeTable(out, binding.arguments());
    }

    private static Binding readBinding(FieldReader in, State state) {
        return new Binding(
                state.require(in.number(), Exchange.class),
                state.require(in.number(), Destination.class),
                Fields.readText(in),
                Fields.readTable(in));
    }
}
