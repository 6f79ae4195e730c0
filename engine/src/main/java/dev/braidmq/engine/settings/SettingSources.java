package dev.braidmq.engine.settings;

import static dev.braidmq.engine.settings.QueueSettings.NONE;

import dev.braidmq.engine.value.Value;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Weighs what a mailbox's arguments, its policy and its operator policy say of each setting. */
record SettingSources(
        QueueSpec spec,
        QueueType type,
        @Nullable Policy policy,
        @Nullable Policy operator) {

    /** As in RabbitMQ, the operator's word beats the policy's, and an argument only on a quorum queue. */
    @Nullable
    Value value(Setting setting) {
        Value argument = argument(setting);
        Value imposed = setting.in(operator, type);
        if (imposed != null && (argument == null || type == QueueType.QUORUM)) {
            return imposed;
        }
        return argument != null ? argument : setting.in(policy, type);
    }

    @Nullable
    String text(Setting setting) {
        Value value = value(setting);
        return value == null ? null : value.show();
    }

    long whole(Setting setting, long otherwise) {
        return wholeOr(value(setting), otherwise);
    }

    /** A negative limit turns the default off. */
    long lowest(Setting setting, long otherwise) {
        return lowest(
                setting,
                otherwise,
                value -> value instanceof Value.Whole whole && whole.value() >= 0 ? whole.value() : NONE);
    }

    long lowest(Setting setting, long otherwise, ToLongFunction<Value> number) {
        Value argument = argument(setting);
        Value ruled = setting.in(policy, type);
        Value imposed = setting.in(operator, type);
        if (argument == null && ruled == null && imposed == null) {
            return otherwise;
        }
        return Math.min(
                argument == null ? NONE : number.applyAsLong(argument),
                Math.min(
                        ruled == null ? NONE : number.applyAsLong(ruled),
                        imposed == null ? NONE : number.applyAsLong(imposed)));
    }

    /** Returns the operator's word, or else the policy's, or else the argument. */
    @Nullable
    Value policyFirst(Setting setting) {
        Value imposed = setting.in(operator, type);
        Value ruled = imposed != null ? imposed : setting.in(policy, type);
        return ruled != null ? ruled : argument(setting);
    }

    /** Returns the lower of the argument and the policies' number, which is the higher of their two. */
    long lowestAboveOperators(Setting setting) {
        long ruled = Math.max(wholeOr(setting.in(policy, type), -1), wholeOr(setting.in(operator, type), -1));
        return Math.min(wholeOr(argument(setting), NONE), ruled < 0 ? NONE : ruled);
    }

    private static long wholeOr(@Nullable Value value, long otherwise) {
        return value instanceof Value.Whole whole ? whole.value() : otherwise;
    }

    private @Nullable Value argument(Setting setting) {
        Value argument = setting.in(spec.arguments());
        return argument == null || setting.isUnusable(argument, type) ? null : argument;
    }
}
