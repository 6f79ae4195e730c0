package dev.braidmq.store.index;

import dev.braidmq.store.format.FileAppender;
import dev.braidmq.store.format.FileHeader;
import dev.braidmq.store.format.FileKind;
import dev.braidmq.store.format.Folder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Writes the one index file of a checkpoint: the pages that were only in memory, and those of files to be retired.
 *
 * <pre>
 *  0  file header, whose number is the checkpoint's
 * 32  pages of any sequences, each a run of {@link Entry entries}
 * </pre>
 *
 * A short page is joined with the short pages before it, as carries are in a binary counter. So a sequence that grows
 * by a few entries for each checkpoint still ends up with long pages, and each entry is copied only a few times. Of a
 * page that has only a few entries left, only those are written.
 */
public final class IndexWriter {
    /** Pages that are this short together are always joined, so that a queue of a few messages has one. */
    private static final int ALWAYS_JOINED_ENTRIES = 32;

    /** A page that is now in the new file, or the pieces that are left of one. */
    public record Written(long sequenceId, List<Page.Stored> pieces) {}

    /** The images as a checkpoint can hold them, and the pages that differ from the frozen ones. */
    public record Result(List<SequenceImage> images, List<Written> written) {}

    /** Hears of a page that cannot be read. It stops the writing by throwing, or has the page stay by returning. */
    public interface OnUnreadable {
        void handle(long sequenceId, Page.Stored page, IOException cause) throws IOException;
    }

    private final Folder source;
    private final long fileNumber;
    private final LongPredicate isRetired;
    private final OnUnreadable onUnreadable;
    private final List<Written> written = new ArrayList<>();

    public IndexWriter(Folder source, long fileNumber, LongPredicate isRetired, OnUnreadable onUnreadable) {
        this.source = source;
        this.fileNumber = fileNumber;
        this.isRetired = isRetired;
        this.onUnreadable = onUnreadable;
    }

    /** Writes the file, unless there is nothing to put in it. */
    public Result write(Folder target, List<SequenceImage> frozen) throws IOException {
        if (frozen.stream().noneMatch(this::hasPagesToWrite)) {
            return new Result(frozen, written);
        }
        RevisedImages images = new RevisedImages(frozen);
        target.write(FileKind.INDEX.fileName(fileNumber), FileKind.INDEX, fileNumber, file -> {
            FileAppender out = new FileAppender(file, FileHeader.BYTES);
            try (IndexReader reader = new IndexReader(source)) {
                for (int at = 0; at < frozen.size(); at++) {
                    SequenceImage image = frozen.get(at);
                    if (hasPagesToWrite(image)) {
                        images.revise(at, store(image, reader, out));
                    }
                }
            }
            out.flush();
        });
        return new Result(images, written);
    }

    private boolean hasPagesToWrite(SequenceImage image) {
        return image.pages().stream().anyMatch(this::mustBeWritten);
    }

    private boolean mustBeWritten(Page page) {
        return !(page instanceof Page.Stored stored) || isRetired.test(stored.fileNumber());
    }

    private SequenceImage store(SequenceImage image, IndexReader reader, FileAppender out) throws IOException {
        List<Page> pages = new ArrayList<>(image.pages().size());
        for (Page page : image.pages()) {
            Page.Resident entries = mustBeWritten(page) ? load(image, page, reader) : null;
            if (entries == null) {
                pages.add(page);
                continue;
            }
            long[] few = image.fewKeptIn(page);
            if (few.length > 0) {
                List<Page.Stored> pieces = appendRuns(entries, few, out);
                written.add(new Written(image.id(), pieces));
                pages.addAll(pieces);
                continue;
            }
            while (!pages.isEmpty() && canJoin(pages.get(pages.size() - 1), entries)) {
                Page.Resident before = load(image, pages.get(pages.size() - 1), reader);
                if (before == null) {
                    break;
                }
                pages.remove(pages.size() - 1);
                entries = before.followedBy(entries);
            }
            Page.Stored stored = append(entries, out);
            written.add(new Written(image.id(), List.of(stored)));
            pages.add(stored);
        }
        return image.withPages(pages);
    }

    /** A page of the file being written cannot be read back yet, and so is not joined. */
    private boolean canJoin(Page before, Page page) {
        return before instanceof Page.Stored stored
                && stored.fileNumber() != fileNumber
                && before.endOffset() == page.firstOffset()
                && (before.count() < 2 * page.count() || before.count() + page.count() <= ALWAYS_JOINED_ENTRIES)
                && before.count() + page.count() <= Page.MAX_ENTRIES;
    }

    /** Returns null for a page that cannot be read, which stays where it is. */
    private Page.@Nullable Resident load(SequenceImage image, Page page, IndexReader reader) throws IOException {
        try {
            return reader.read(page);
        } catch (IOException e) {
            onUnreadable.handle(image.id(), (Page.Stored) page, e);
            return null;
        }
    }

    private List<Page.Stored> appendRuns(Page.Resident page, long[] offsets, FileAppender out) throws IOException {
        List<Page.Stored> runs = new ArrayList<>();
        for (int from = 0, to = 1; from < offsets.length; from = to++) {
            while (to < offsets.length && offsets[to] == offsets[to - 1] + 1) {
                to++;
            }
            runs.add(append(page.slice(offsets[from], offsets[to - 1] + 1), out));
        }
        return runs;
    }

    private Page.Stored append(Page.Resident page, FileAppender out) throws IOException {
        ByteBuffer bytes = page.encode();
        long position = out.position();
        out.append(bytes);
        return new Page.Stored(
                page.firstOffset(),
                page.count(),
                page.lastTimeMillis(),
                fileNumber,
                position,
                FileHeader.checksum(bytes));
    }
}
