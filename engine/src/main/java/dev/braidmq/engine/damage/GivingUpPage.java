package dev.braidmq.engine.damage;

import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.PendingRead;
import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import dev.braidmq.store.paged.PageLoss;
import dev.braidmq.store.paged.PageRepair;
import dev.braidmq.store.paged.UnreadablePageException;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An operator's command to give up a page of the paged map. It takes the page out of this node's map, unless a record has had that
 * done, and then logs the removal of what is lost. Its result is how many keys, members and pending entries that was.
 */
final class GivingUpPage implements PendingRead.Step<Long> {
    private static final Logger LOG = LoggerFactory.getLogger(GivingUpPage.class);
    private static final long POLL_MILLIS = 10;

    private final DamageServices services;
    private final DamagedPages pages;
    private final String id;
    private final Actor by;
    private @Nullable PageRepair repair;
    private @Nullable List<PageLoss> losses;
    private long droppedCount;

    GivingUpPage(DamageServices services, DamagedPages pages, String id, Actor by) {
        this.services = services;
        this.pages = pages;
        this.id = id;
        this.by = by;
    }

    @Override
    public @Nullable Long attempt(Task pending) throws IOException {
        if (pages.command != null && pages.command != this) {
            pending.wakeAfter(POLL_MILLIS);
            return null;
        }
        pages.command = this;
        if (losses == null) {
            losses = takeOut(pending.newSlice());
        } else if (services.lostKeys().giveUp(id, pending.newSlice(), count -> droppedCount += count)) {
            for (PageLoss loss : losses) {
                String names = loss.names().isEmpty() ? "" : ": " + String.join(", ", loss.names());
                LOG.warn("{}", Text.printable("Damage " + id + " was given up, with " + loss.what() + names));
            }
            by.did(Action.DAMAGE_DROP.named(id).with("messages", droppedCount));
            return droppedCount;
        }
        pending.postpone();
        return null;
    }

    /** Hears that it has ended, however it went. */
    void ended() {
        if (repair != null) {
            repair.close();
        }
        if (pages.command == this) {
            pages.command = null;
            pages.forgetLost();
            pages.wake();
        }
    }

    /** Returns what is lost with the page, or null if there is more to read. */
    private @Nullable List<PageLoss> takeOut(Slice slice) throws IOException {
        UnreadablePageException page = repair == null ? pages.find(id) : null;
        if (page != null) {
            repair = new PageRepair(pages.map, page);
        }
        if (repair != null) {
            List<PageLoss> found;
            try {
                found = repair.survey(() -> !slice.isOverAfter(Slice.DECISION));
            } catch (UnreadablePageException failure) {
                throw failure.getCause();
            }
            if (found == null) {
                return null;
            } else if (repair.pages().stream().anyMatch(each -> each.id().equals(id))) {
                pages.finish(repair);
                return own(found);
            }
        }
        pages.map.damage().reread();
        List<PageLoss> own = own(pages.lost());
        if (own.isEmpty()) {
            throw Refusal.precondition("nothing was given up, as " + id + " can be read again or is not needed");
        }
        return own;
    }

    private List<PageLoss> own(List<PageLoss> all) {
        return all.stream().filter(loss -> loss.pageId().equals(id)).toList();
    }
}
