package dev.braidmq.engine.definitions;

import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.state.BrokerState;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Limit;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Value;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.format.FieldWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * What an import will record and report. A step decides nothing and cannot be refused, so a dry run knows the outcome.
 */
final class ImportPlan {

    /** A batch must fit in a spare segment, beside all that the engine may already be ahead by. */
    private static final int MAX_BYTES = 6 << 20;

    static final int RECORD_BYTES = 24;
    static final String NO_EFFECT = "it is kept, but has no effect here";

    /** The vhosts that it names. */
    final Map<String, PlannedVhost> vhosts = new TreeMap<>();

    final Premises premises;

    private final BrokerState state;

    /** The planning that is still to be done: each part goes through one list of the definitions. */
    private final ArrayDeque<Iterator<Runnable>> parts = new ArrayDeque<>();

    private final List<Runnable> steps = new ArrayList<>();
    private final Map<String, Integer> changed = new LinkedHashMap<>();
    private final List<Definitions.Remark> skipped = new ArrayList<>();
    private final List<Definitions.Remark> notes = new ArrayList<>();
    private final Map<String, Object> defined = new HashMap<>();
    private final FieldWriter scratch = new FieldWriter();
    private int unchanged;
    private long sizeBytes;
    private long memoryBytes;

    ImportPlan(BrokerState state) {
        this.state = state;
        this.premises = new Premises(state.destinations());
    }

    Definitions.Outcome outcome() {
        return new Definitions.Outcome(changed, unchanged, skipped, notes);
    }

    /** Has each of some things planned, after all that was lined up before.  */
    <T> void lineUp(List<T> things, Consumer<T> planner) {
        parts.add(things.stream()
                .<Runnable>map(thing -> () -> planner.accept(thing))
                .iterator());
    }

    /** Plans for one slice, and returns whether all is planned. */
    boolean advance(Slice slice) {
        while (!parts.isEmpty() && !slice.isOver()) {
            if (parts.element().hasNext()) {
                parts.element().next().run();
                slice.spend(Slice.DECISION);
            } else {
                parts.remove();
            }
        }
        return parts.isEmpty();
    }

    void run() {
        steps.forEach(Runnable::run);
    }

    /** Returns the vhost that something is in, or refuses. */
    PlannedVhost vhost(String name, String subject) {
        if (!vhosts.containsKey(name) && state.vhosts().find(name) == null) {
            throw Refusal.precondition(subject + ": there is no vhost '" + name + "'; add it to 'vhosts'");
        }
        return vhosts.computeIfAbsent(name, absent -> planned(state.vhosts().require(name)));
    }

    /** Returns whether this is the first definition of something. A second must be the same as the first. */
    boolean isFirst(String subject, Object definition) {
        Object earlier = defined.putIfAbsent(subject, definition);
        if (earlier != null && !earlier.equals(definition)) {
            throw Refusal.precondition(subject + " is defined twice; keep one");
        }
        unchanged += earlier == null ? 0 : 1;
        return earlier == null;
    }

    /** Adds a step if it changes anything, and otherwise counts the thing as found. */
    void add(String kind, boolean changes, int bytes, Runnable step) {
        if (!changes) {
            unchanged++;
            return;
        }
        sizeBytes += RECORD_BYTES + bytes;
        if (sizeBytes > MAX_BYTES) {
            throw Refusal.precondition("the definitions are too many to commit together; split the file");
        }
        changed.merge(kind, 1, Integer::sum);
        steps.add(step);
    }

    /** Notes what a step will add to the memory budget or, if negative, free. */
    void takesMemory(long bytes) {
        memoryBytes += bytes;
    }

    long memoryBytes() {
        return memoryBytes;
    }

    void skip(String what, String reason) {
        skipped.add(new Definitions.Remark(what, reason));
    }

    void note(String what, String reason) {
        notes.add(new Definitions.Remark(what, reason));
    }

    /** Notes each limit that is about to be raised or lifted. */
    void noteRaised(String subject, Limits before, Limits after) {
        for (Limit limit : Limit.values()) {
            if (after.of(limit) > before.of(limit)) {
                note(
                        subject,
                        limit.label() + " goes from " + before.of(limit) + " to "
                                + (after.of(limit) == Long.MAX_VALUE ? "no limit" : Long.toString(after.of(limit))));
            }
        }
    }

    /** Returns whether something that exists differs from its definition, and if so reports that it stays as it is. */
    boolean differs(String subject, Runnable requireSame) {
        try {
            requireSame.run();
            return false;
        } catch (Refusal differs) {
            skip(subject, "it exists and differs: " + differs.text().replace(" for " + subject, ""));
            return true;
        }
    }

    /** Counts something that exists as found, or reports how it differs. */
    void compare(String subject, Runnable requireSame) {
        unchanged += differs(subject, requireSame) ? 0 : 1;
    }

    int sizeOf(Map<String, Value> table, String... texts) {
        Fields.writeTable(scratch.reset(), table);
        for (String text : texts) {
            Fields.writeText(scratch, text);
        }
        return scratch.written().remaining();
    }

    PlannedVhost planned(Vhost current) {
        premises.note(List.of("vhost", current.name()), () -> {
            Vhost found = state.vhosts().find(current.name());
            return found == null ? null : List.of(found, found.settings());
        });
        return new PlannedVhost(current, state.policies());
    }
}
