package dev.braidmq.engine;

import dev.braidmq.engine.message.Value;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One consumer's place in a topic. It reads each partition in order, and takes them in turn between fences. Volatile. */
final class TopicReader extends Chore {
    private static final String OFFSET = "x-stream-offset";
    private static final String PARTITION = "x-stream-partition";
    private static final long UNKNOWN = -1;

    private enum Step {
        ADVANCED,
        AT_END,
        LOADING
    }

    private final class Place {
        final int lane;
        final Sequence partition;
        final SequenceReader reader;

        /** The next offset, or unknown while that of {@link #fromMillis} is being looked up. */
        long offset = UNKNOWN;

        Place(int lane) {
            this.lane = lane;
            this.partition = topic.partition(lane);
            this.reader = core.store.reader(partition, () -> core.agenda.wake(TopicReader.this));
        }
    }

    private final Core core;
    private final Topic topic;
    private final Subscription subscription;
    private final BodyReader bodies;
    private final List<Place> places = new ArrayList<>();
    private final boolean readsAll;
    private final @Nullable StreamFilter filter;
    private final FenceCursor fences;
    private long fromMillis;
    private int turn;

    /** Refuses a subscription whose arguments name no place to start. */
    TopicReader(Core core, Topic topic, Subscription subscription) {
        this.core = core;
        this.topic = topic;
        this.subscription = subscription;
        this.bodies = new BodyReader(core, () -> core.agenda.wake(this));
        this.filter = StreamFilter.of(subscription.options.arguments(), topic);
        Value partition = subscription.options.arguments().get(PARTITION);
        this.readsAll = partition == null;
        this.fences = new FenceCursor(topic, lane -> Math.max(places.get(lane).offset, topic.floorFor(lane, null)));
        for (int lane = 0; lane < topic.partitionCount(); lane++) {
            if (partition == null || partition.equals(new Value.Whole(lane))) {
                places.add(new Place(lane));
            }
        }
        if (places.isEmpty()) {
            throw invalid(PARTITION, "expected a number below " + topic.partitionCount());
        }
        start(subscription.options.arguments().get(OFFSET));
    }

    private void start(@Nullable Value from) {
        String word = from == null ? "next" : from instanceof Value.Chars chars ? chars.value() : "";
        if (from instanceof Value.Whole whole && whole.value() >= 0) {
            if (places.size() > 1) {
                throw invalid(OFFSET, "each partition has its own offsets; choose one with " + PARTITION);
            }
            places.get(0).offset =
                    Math.min(whole.value(), places.get(0).partition.endOffset());
        } else if (from instanceof Value.Time time) {
            fromMillis = Math.max(0, Math.min(time.epochSeconds(), Long.MAX_VALUE / 1000)) * 1000;
        } else if (from != null && Durations.isAge(from)) {
            fromMillis = core.nowMillis - Durations.ageMillis(from);
        } else if (word.equals("first")) {
            places.forEach(place -> place.offset = 0);
        } else if (word.equals("last")) {
            places.forEach(place -> place.offset = Math.max(0, place.partition.endOffset() - 1));
        } else if (word.equals("next")) {
            places.forEach(place -> place.offset = place.partition.endOffset());
        } else {
            throw invalid(OFFSET, "expected first, last, next, an offset, a timestamp or an age such as 1h");
        }
    }

    @Override
    void run() {
        while (readsAll && places.size() < topic.partitionCount()) {
            Place added = new Place(places.size());
            added.offset = 0;
            places.add(added);
        }
        subscription.diskAnswered();
        try {
            for (int steps = 0, idle = 0; idle < places.size() && subscription.active && subscription.hasCredit(); ) {
                if (steps == SLICE) {
                    core.agenda.postpone(this);
                    return;
                }
                // A delivery may log an inflated body.
                if (!core.beginStep(this, false)) {
                    return;
                }
                Step step = advance(places.get(turn));
                if (step == Step.LOADING) {
                    // The partition keeps its turn, or those that are in memory could crowd it out.
                    subscription.awaitsDisk = true;
                    return;
                }
                turn = (turn + 1) % places.size();
                idle = step == Step.AT_END ? idle + 1 : 0;
                steps += step == Step.AT_END ? 0 : 1;
            }
        } catch (IOException e) {
            Feed.fail(subscription, e);
        }
    }

    /** A reader that retention has overtaken goes on from the oldest message that is left. */
    private Step advance(Place place) throws IOException {
        if (place.offset == UNKNOWN) {
            place.offset = place.reader.offsetAt(fromMillis);
            // Knowing this place may let the others through a fence.
            return place.offset == UNKNOWN ? Step.LOADING : Step.ADVANCED;
        }
        long offset = place.partition.nextKept(Math.max(place.offset, topic.floorFor(place.lane, null)));
        if (offset >= place.partition.endOffset() || (readsAll && offset >= fences.ceiling(place.lane))) {
            return Step.AT_END;
        }
        Entry entry = place.reader.entry(offset);
        SequenceReader.Item item = entry == null ? null : place.reader.item(offset, entry);
        if (entry == null || item == null) {
            return Step.LOADING;
        }
        Message stored = core.blobs.readToDeliver(entry, item);
        if (filter != null && !filter.matches(stored)) {
            place.offset = offset + 1;
            return Step.ADVANCED;
        }
        Message message = bodies.inflated(stored);
        if (message == null) {
            return Step.LOADING;
        }
        place.offset = offset + 1;
        Delivery.Position position = new Delivery.Position(place.lane, topic.partitionCount(), offset);
        Delivery delivery = new Delivery(bodies.deliverable(message), entry.timeMillis(), false, 0, true, position, 0);
        subscription.leases.deliver(subscription, delivery, null, offset, entry);
        return Step.ADVANCED;
    }

    private Refusal invalid(String argument, String problem) {
        return Refusal.precondition("invalid arg '" + argument + "' for " + topic.describe() + ": " + problem);
    }
}
