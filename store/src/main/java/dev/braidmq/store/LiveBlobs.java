package dev.braidmq.store;

import dev.braidmq.store.format.Folder;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.IndexReader;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.index.SequenceImage;
import dev.braidmq.store.log.BlobRef;
import dev.braidmq.store.log.Held;
import dev.braidmq.store.log.LogFiles;
import dev.braidmq.store.log.LogReader;
import dev.braidmq.store.paged.HeldScan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Visits every blob that a checkpoint keeps alive, once for each reference to it, in slices of bounded work. */
final class LiveBlobs {
    /** What it costs to read a blob for its links, or to fetch a page, against visiting one entry. */
    private static final int READ_COST = 20;

    /** A page of the paged map is decoded whole. */
    private static final int PAGED_READ_COST = 200;

    private final Folder folder;
    private final LogFiles files;
    private final Consumer<BlobRef> visitor;
    private final Damaged.Handler onDamage;
    private final Iterator<Held> held;
    private final HeldScan paged;
    private final Iterator<SequenceImage> sequences;
    private @Nullable SequenceImage sequence;
    private Iterator<Page> pages = Collections.emptyIterator();

    LiveBlobs(
            Folder folder,
            LogFiles files,
            Checkpoint checkpoint,
            Consumer<BlobRef> visitor,
            Damaged.Handler onDamage,
            HeldScan.OnUnreadable onUnreadable) {
        this.onDamage = onDamage;
        this.folder = folder;
        this.files = files;
        this.visitor = visitor;
        this.held = checkpoint.held().iterator();
        this.paged = new HeldScan(folder, checkpoint.paged(), onUnreadable);
        this.sequences = checkpoint.sequences().iterator();
        checkpoint.pins().forEach(visitor);
    }

    /** Visits about so many entries, and returns whether any are left. */
    boolean visit(long entries) throws IOException {
        try (IndexReader index = new IndexReader(folder);
                LogReader log = files.openReader();
                paged) {
            for (long work = 0; work < entries; ) {
                if (held.hasNext()) {
                    work += visit(held.next(), log);
                } else if (paged.hasNext()) {
                    work += PAGED_READ_COST;
                    for (Held one : paged.next()) {
                        work += visit(one, log);
                    }
                } else if (sequence != null && pages.hasNext()) {
                    work += READ_COST + visit(sequence, pages.next(), index, log);
                } else if (sequences.hasNext()) {
                    sequence = sequences.next();
                    pages = sequence.pagesAndTail().iterator();
                } else {
                    return false;
                }
            }
        }
        return true;
    }

    private long visit(Held one, LogReader log) throws IOException {
        visitor.accept(one.blob());
        List<BlobRef> links = one.withLinks() ? linksOf(List.of(one.blob()), 0, log) : List.of();
        links.forEach(visitor);
        return (one.withLinks() ? READ_COST : 1) + (long) links.size();
    }

    private void passOver(Damaged what, IOException failure) throws IOException {
        onDamage.handle(what, onDamage.asDamage(what, failure));
    }

    private List<BlobRef> linksOf(List<BlobRef> blobs, int index, LogReader log) throws IOException {
        try {
            return log.read(blobs, index).links();
        } catch (IOException e) {
            passOver(new Damaged.InBlob(blobs.get(index)), e);
            return List.of();
        }
    }

    private long visit(SequenceImage owner, Page page, IndexReader index, LogReader log) throws IOException {
        Page.Resident entries;
        try {
            entries = index.read(page);
        } catch (IOException e) {
            passOver(new Damaged.InPage(owner.id(), (Page.Stored) page), e);
            return 0;
        }
        return visit(owner, entries, log);
    }

    private long visit(SequenceImage owner, Page.Resident page, LogReader log) throws IOException {
        List<BlobRef> linking = new ArrayList<>();
        for (long offset = owner.released().nextAbsent(page.firstOffset());
                offset < page.endOffset();
                offset = owner.released().nextAbsent(offset + 1)) {
            Entry entry = page.entry(offset);
            if (!entry.blob().equals(BlobRef.NONE)) {
                visitor.accept(entry.blob());
            }
            if (entry.hasLinks()) {
                linking.add(entry.blob());
            }
        }
        for (int i = 0; i < linking.size(); i++) {
            linksOf(linking, i, log).forEach(visitor);
        }
        return page.count() + (long) READ_COST * linking.size();
    }
}
