package dev.braidmq.engine.message;

import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Recorder;
import dev.braidmq.shares.FairShares;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.space.Headroom;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives and reads bodies in parts, and keeps the blobs that are logged but in no sequence yet from being reclaimed.
 */
public final class LargeBodies {

    private static final int LEAST_PART_BYTES = 8 << 10;

    /** However tight memory is, a body is not cut into more. */
    private static final int MAX_PARTS = 4096;

    private final Recorder recorder;
    private final Store store;
    private final Index index;
    private final MessageBlobs blobs;
    private final MemoryBudget budget;

    public LargeBodies(Recorder recorder, Store store, Index index, MessageBlobs blobs, MemoryBudget budget) {
        this.recorder = recorder;
        this.store = store;
        this.index = index;
        this.blobs = blobs;
        this.budget = budget;
    }

    /** Starts to receive a body. Nothing is allocated until its bytes come. */
    public Upload upload(int bodyBytes) {
        return upload(bodyBytes, budget.totals().openUploads());
    }

    /** Does the same for a client that can send several at once. One that is beyond its share logs smaller parts. */
    public Upload upload(int bodyBytes, FairShares.Share share) {
        long roomBytes = Math.max(share.room(), Math.max(LEAST_PART_BYTES, bodyBytes / MAX_PARTS + 1));
        return new Upload(this, bodyBytes, (int) Math.min(blobs.partBytes(), roomBytes), share);
    }
    /** Starts to read the body of a message that does not have it at hand. */
    public BodyStream open(Message message, Runnable onLoaded) {
        return new BodyStream(blobs, index, store.blobReader(onLoaded), message.parts());
    }

    /**
     * Moves bytes that a client has yet to take from memory to the log, and starts to read them. They are garbage once the
     * stream is closed. Returns null if the disk has no room.
     */
    public @Nullable BodyStream spill(ByteBuffer bytes, Runnable onLoaded) {
        if (isInReserve() || bytes.remaining() > store.bytesLeft()) {
            return null;
        }
        return new BodyStream(blobs, index, store.blobReader(onLoaded), blobs.appendParts(bytes));
    }

    /** Keeps a staged blob, which is in no sequence yet. */
    public void pin(BlobRef blob) {
        recorder.record(new Pins.Pinned(index, blob));
    }
    /** Lets go of staged blobs. A stopping engine leaves that to the next epoch. */
    public void unpin(List<BlobRef> staged) {
        if (!recorder.isStopping()) {
            staged.forEach(blob -> recorder.record(new Pins.Unpinned(index, blob)));
        }
    }

    boolean isInReserve() {
        return store.headroom() == Headroom.RESERVE;
    }

    BlobRef logPart(ByteBuffer bytes) {
        recorder.beginCommand();
        BlobRef part = blobs.appendPart(bytes);
        pin(part);
        return part;
    }
}
