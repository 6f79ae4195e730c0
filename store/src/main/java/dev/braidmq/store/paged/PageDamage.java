package dev.braidmq.store.paged;

import dev.braidmq.store.format.DamageException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The pages of a {@link PagedMap} that could not be read, up to a bound, and who mends their ranges. Owned by the engine thread. */
public final class PageDamage {
    private static final int MAX_KEPT = 128;
    private static final int REREAD_SECONDS = 10;

    /** An I/O error that lasts so long is a bad sector, and so is damage. */
    private static final int FAILING_SECONDS = 60;

    private record Failure(UnreadablePageException page, long sinceSecond) {}

    final List<OwnedRange> owners = new ArrayList<>();

    private final Tree tree;
    private final List<Function<Survey, PageMender>> menders = new ArrayList<>();
    private final Map<StoredPage, Failure> failures = new LinkedHashMap<>();
    private final BlockingQueue<Runnable> suspects = new ArrayBlockingQueue<>(MAX_KEPT);
    private Consumer<IOException> onPassingError = failure -> {};
    private Runnable listener = () -> {};
    private long second;

    /** A mended page needs no record, but it is in use until both checkpoints have been replaced. */
    private int checkpointsWanted;

    PageDamage(Tree tree) {
        this.tree = tree;
    }

    /** Has a feature take part in every repair. */
    public void mendWith(Function<Survey, PageMender> mender) {
        menders.add(mender);
    }

    /** Has someone told when a page is found damaged or is mended, and each second between. That can be in the middle of a read, so it may only take note. */
    public void listen(Runnable newListener) {
        listener = newListener;
    }

    /** Returns the damaged pages that are known, in the order that they were found. */
    public List<UnreadablePageException> all() {
        return failures.values().stream()
                .map(Failure::page)
                .filter(UnreadablePageException::isDamage)
                .toList();
    }

    /** Hears, on any thread, that a checkpoint's page for a key could not be read. The running map may have it too. */
    public void suspect(byte[] key, IOException failure) {
        // What finds no room is met again by the next checkpoint or the next marking.
        suspects.offer(() -> {
            if (read(key) == null && failure instanceof DamageException && tree.root.count > 0) {
                tree.rewriteLastSought();
                checkpointsWanted = 2;
            }
        });
    }

    void reportTo(Consumer<IOException> problems) {
        onPassingError = problems;
    }

    void report(IOException failure) {
        onPassingError.accept(failure);
    }

    /** Takes note of a failed read, and returns what to throw. */
    UnreadablePageException failed(StoredPage page, IOException cause, byte[] from, byte @Nullable [] to) {
        Failure before = failures.get(page);
        // A file that cannot be opened, for want of descriptors or rights, says nothing of its sectors.
        long since = before == null || cause instanceof FileSystemException ? second : before.sinceSecond;
        IOException judged = cause instanceof DamageException || second - since < FAILING_SECONDS
                ? cause
                : new DamageException("the disk", "every read for a minute has failed (" + cause.getMessage() + ")");
        UnreadablePageException failure = new UnreadablePageException(judged, page, from, to);
        if (before != null || failures.size() < MAX_KEPT) {
            failures.put(page, new Failure(failure, failure.isDamage() ? second - FAILING_SECONDS : since));
        }
        if (!failure.isDamage()) {
            report(cause);
        } else if (before == null || !before.page.isDamage()) {
            tell();
        }
        return failure;
    }

    void forget(StoredPage page) {
        if (!failures.isEmpty() && failures.remove(page) != null) {
            tell();
        }
    }

    /** Looks into what other threads have met, and now and then reads again what has failed. */
    void secondPassed() {
        for (Runnable look = suspects.poll(); look != null; look = suspects.poll()) {
            look.run();
        }
        if (++second % REREAD_SECONDS == 0) {
            reread();
        }
        if (!failures.isEmpty()) {
            tell();
        }
    }

    /** Forgets the pages that can be read again, or have left the map. */
    public void reread() {
        for (Failure failure : List.copyOf(failures.values())) {
            UnreadablePageException now = read(failure.page.from());
            if (now == null || !now.page.equals(failure.page.page)) {
                forget(failure.page.page);
            }
        }
    }

    List<PageMender> mendersFor(Survey survey) {
        return menders.stream().map(mender -> mender.apply(survey)).toList();
    }

    /** Cuts out pages that are in order. Neighbours go together, or the second would first take over the range of the first. */
    void cut(List<UnreadablePageException> pages) {
        for (int first = 0, last = 0; last < pages.size(); last++) {
            byte[] to = pages.get(last).to();
            if (last + 1 == pages.size()
                    || !Arrays.equals(to, pages.get(last + 1).from())) {
                RangeRemoval.run(tree, pages.get(first).from(), to);
                first = last + 1;
            }
            failures.remove(pages.get(last).page);
            checkpointsWanted = 2;
        }
    }

    void tell() {
        listener.run();
    }

    boolean wantsCheckpoint() {
        return checkpointsWanted > 0;
    }

    void frozen() {
        checkpointsWanted = Math.max(0, checkpointsWanted - 1);
    }

    private @Nullable UnreadablePageException read(byte[] key) {
        try {
            tree.seek(key);
            return null;
        } catch (UnreadablePageException noted) {
            return noted;
        }
    }
}
