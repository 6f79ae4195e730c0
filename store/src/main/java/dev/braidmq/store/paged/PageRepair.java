package dev.braidmq.store.paged;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a damaged page out of a {@link PagedMap}, together with any others that are needed to tell what it held. It first
 * surveys, which changes nothing, and can then finish in one step. It logs no record: pages are each node's own affair, and
 * a {@link PageMender} keeps whatever is lost from being taken for something that never was. Owned by the engine thread.
 */
public final class PageRepair {
    private static final Logger LOG = LoggerFactory.getLogger(PageRepair.class);

    /** What is put back is held in memory first. */
    private static final long MAX_ENTRIES = 200_000;

    private final PagedMap map;
    private List<UnreadablePageException> pages;
    private @Nullable Survey survey;
    private List<PageMender> menders = List.of();
    private List<PageLoss> losses = List.of();

    public PageRepair(PagedMap map, UnreadablePageException page) {
        this.map = map;
        this.pages = List.of(page);
    }

    /** Returns the pages that it would take out. There are none if they can be read again, or have left the map. */
    public List<UnreadablePageException> pages() {
        return pages;
    }

    /**
     * Reads for as long as it may. Returns null if there is more to read, and otherwise what would be lost. The map surveys for
     * one repair at a time, so this begins again if another has come between.
     *
     * @throws UnreadablePageException if a read fails that may yet succeed, or too much is damaged
     */
    public @Nullable List<PageLoss> survey(BooleanSupplier mayGoOn) {
        while (true) {
            Survey running = survey != null && survey == map.survey && !survey.isStale ? survey : begin();
            try {
                if (!running.advance(mayGoOn)) {
                    return null;
                } else if (!running.met.isEmpty()) {
                    beginAgainWith(running.met);
                } else if (menders.stream().noneMatch(PageMender::surveyMore) && plan()) {
                    return losses;
                }
            } catch (UnreadablePageException page) {
                if (!page.isDamage() || pages.stream().anyMatch(page::isSameAs)) {
                    close();
                    throw page;
                }
                beginAgainWith(List.of(page));
            }
        }
    }

    /** Cuts the pages out and has their owners mend. It must follow the end of the survey at once. If it throws, stop the store. */
    public void finish() {
        map.damage().cut(pages);
        menders.forEach(PageMender::mend);
        if (losses.isEmpty()) {
            pages.forEach(page -> LOG.warn(
                    "{}; the page was rebuilt or dropped, and no key or message is lost, but check the disk",
                    page.problem()));
        }
        map.damage().reread();
        map.damage().tell();
    }

    /** Ends a survey that is not wanted any more. */
    public void close() {
        if (map.survey == survey) {
            map.survey = null;
        }
        survey = null;
    }

    private Survey begin() {
        close();
        // A page that is sound only in memory could otherwise turn out damaged in the middle of the mending.
        map.tree.cache.clear();
        pages = confirmed();
        Survey begun = new Survey(map, pages);
        menders = pages.isEmpty() ? List.of() : map.damage().mendersFor(begun);
        survey = begun;
        map.survey = begun;
        return begun;
    }

    private void beginAgainWith(Collection<UnreadablePageException> more) {
        close();
        pages = new ArrayList<>(pages);
        pages.addAll(more);
    }

    /** Reads the pages once more, and returns false if they are not as they were. */
    private boolean plan() {
        close();
        List<UnreadablePageException> now = confirmed();
        if (now.size() != pages.size()
                || !pages.stream().allMatch(page -> now.stream().anyMatch(page::isSameAs))) {
            return false;
        }
        losses = menders.stream().flatMap(mender -> mender.plan().stream()).toList();
        return true;
    }

    /** Damaged neighbours go too, since a neighbour takes over the range of a page that is cut out. */
    private List<UnreadablePageException> confirmed() {
        Map<byte[], UnreadablePageException> found = new TreeMap<>(Node::compare);
        ArrayDeque<Runnable> reads = new ArrayDeque<>();
        pages.forEach(page -> reads.add(() -> map.tree.seek(page.from())));
        long count = 0;
        for (Runnable read = reads.poll(); read != null; read = reads.poll()) {
            try {
                read.run();
            } catch (UnreadablePageException page) {
                if (!page.isDamage()) {
                    throw page;
                } else if (found.put(page.from(), page) == null) {
                    byte[] end = page.to();
                    reads.add(() -> map.tree.seekBelow(page.from()));
                    reads.add(() -> map.tree.seek(end == null ? page.from() : end));
                    count += page.count();
                }
                if (count > MAX_ENTRIES) {
                    throw page.withCause(new IOException(page.problem() + "; more than " + MAX_ENTRIES
                            + " entries are out of reach, so stop the broker and salvage its data"));
                }
            }
        }
        return List.copyOf(found.values());
    }
}
