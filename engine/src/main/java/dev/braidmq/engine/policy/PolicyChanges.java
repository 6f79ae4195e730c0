package dev.braidmq.engine.policy;

import dev.braidmq.engine.pattern.NamePattern;
import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.settings.EffectiveSettings;
import dev.braidmq.engine.settings.Policy;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.vhost.Destination;
import dev.braidmq.engine.vhost.DestinationTable;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** The records of policies and of their outcomes. */
public final class PolicyChanges {
    private PolicyChanges() {}

    static void register(RecordTypes types, PolicyTable policies, DestinationTable destinations) {
        types.add(PolicyDeleted.TYPE, in -> PolicyDeleted.read(in, policies, destinations, Policy.Kind.REGULAR));
        types.add(
                PolicyDeleted.OPERATOR_TYPE,
                in -> PolicyDeleted.read(in, policies, destinations, Policy.Kind.OPERATOR));
        types.add(SettingsGiven.TYPE, in -> SettingsGiven.read(in, policies, destinations));
        types.add(
                PolicySet.TYPE, in -> PolicySet.read(in, policies, destinations, Policy.Kind.REGULAR, NamePattern::of));
        types.add(
                PolicySet.OPERATOR_TYPE,
                in -> PolicySet.read(in, policies, destinations, Policy.Kind.OPERATOR, NamePattern::of));
        types.add(
                PolicySet.JAVA_TYPE,
                in -> PolicySet.read(in, policies, destinations, Policy.Kind.REGULAR, NamePattern::inJava));
    }

    public record PolicySet(PolicyTable policies, Vhost vhost, Policy policy) implements Change {
        static final int TYPE = 25;
        static final int OPERATOR_TYPE = 162;

        /** The same fields, where the pattern has Java's meaning. */
        public static final int JAVA_TYPE = 121;

        static PolicySet read(
                FieldReader in,
                PolicyTable policies,
                DestinationTable destinations,
                Policy.Kind kind,
                Function<String, NamePattern> compiler) {
            return new PolicySet(
                    policies,
                    destinations.readVhost(in),
                    new Policy(
                            kind,
                            Fields.readText(in),
                            compiler.apply(Fields.readText(in)),
                            Policy.Scope.labelled(Fields.readText(in)),
                            in.number(),
                            Fields.readTable(in)));
        }

        @Override
        public int type() {
            if (policy.kind() == Policy.Kind.OPERATOR) {
                return OPERATOR_TYPE;
            }
            return policy.pattern().isJava() ? JAVA_TYPE : TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, policy.name());
            Fields.writeText(out, policy.pattern().source());
            Fields.writeText(out, policy.scope().label());
            Fields.writeTable(out.number(policy.priority()), policy.definition());
        }

        @Override
        public void apply() {
            policies.put(vhost, policy.kind(), policy.name(), policy);
        }
    }

    public record PolicyDeleted(PolicyTable policies, Vhost vhost, Policy.Kind kind, String name) implements Change {
        static final int TYPE = 26;
        static final int OPERATOR_TYPE = 163;

        static PolicyDeleted read(
                FieldReader in, PolicyTable policies, DestinationTable destinations, Policy.Kind kind) {
            return new PolicyDeleted(policies, destinations.readVhost(in), kind, Fields.readText(in));
        }

        @Override
        public int type() {
            return kind == Policy.Kind.OPERATOR ? OPERATOR_TYPE : TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, name);
        }

        @Override
        public void apply() {
            policies.put(vhost, kind, name, null);
        }
    }

    /** These settings are in force on some destinations from now on. */
    public record SettingsGiven(PolicyTable policies, EffectiveSettings settings, List<Destination> receivers)
            implements Change {
        static final int TYPE = 124;

        static SettingsGiven read(FieldReader in, PolicyTable policies, DestinationTable destinations) {
            EffectiveSettings settings = EffectiveSettings.read(in);
            // One is missing only when salvaging a log that has lost it, and the others still get theirs.
            List<Destination> receivers = Fields.readNumbers(in).stream()
                    .map(destinations::find)
                    .filter(Objects::nonNull)
                    .toList();
            return new SettingsGiven(policies, settings, receivers);
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            settings.writeTo(out);
            Fields.writeNumbers(out, receivers.stream().map(Destination::id).toList());
        }

        @Override
        public void apply() {
            policies.give(settings, receivers);
        }
    }
}
