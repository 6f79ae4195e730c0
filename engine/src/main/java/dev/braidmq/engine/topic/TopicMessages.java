package dev.braidmq.engine.topic;

import dev.braidmq.engine.message.MessageBlobs;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.engine.vhost.Vhost;
import dev.braidmq.store.SequenceReader;
import dev.braidmq.store.index.Entry;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads a topic's messages by offset, and names them by {@link Locators}. */
public final class TopicMessages {
    private final Recorder recorder;
    private final Locators locators;
    private final MessageBlobs blobs;

    public TopicMessages(Recorder recorder, Locators locators, MessageBlobs blobs) {
        this.recorder = recorder;
        this.locators = locators;
        this.blobs = blobs;
    }

    /** Reads the message at a kept offset, or returns null until the reader's callback has run. */
    public @Nullable TopicMessage read(Topic topic, int lane, long offset, SequenceReader reader) throws IOException {
        Entry entry = reader.entry(offset);
        return entry == null ? null : read(topic, lane, offset, entry, reader);
    }

    /** Does the same for a message whose entry is at hand. */
    public @Nullable TopicMessage read(Topic topic, int lane, long offset, Entry entry, SequenceReader reader)
            throws IOException {
        SequenceReader.Item item = reader.item(offset, entry);
        if (item == null) {
            return null;
        }
        return new TopicMessage(
                topic.name(),
                lane == Topic.PREPARED_LANE ? PreparedEntries.partitionOf(entry) : lane,
                offset,
                locatorOf(topic, lane, offset),
                entry.timeMillis(),
                blobs.readToDeliver(entry, item));
    }

    /** Returns the locator of an offset, first giving its lane a serial if need be. */
    public long locatorOf(Topic topic, int lane, long offset) {
        Integer serial = locators.serialOf(topic, lane);
        if (serial == null) {
            serial = locators.nextFreeSerial();
            recorder.record(new LookupChanges.Numbered(locators, topic, lane, serial));
        }
        return Locators.of(serial, offset);
    }
    /** Returns the lane that a locator leads to, if that is in a vhost. */
    public Locators.@Nullable Lane laneOf(long locator, Vhost vhost) {
        Locators.Lane lane = locators.find(locator);
        return lane != null && lane.topic().vhost().equals(vhost) ? lane : null;
    }
}
