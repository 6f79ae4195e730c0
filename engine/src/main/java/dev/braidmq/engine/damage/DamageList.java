package dev.braidmq.engine.damage;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.PendingReads;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.store.Damaged;
import dev.braidmq.store.KnownDamage;
import dev.braidmq.store.Store;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Sequence;
import dev.braidmq.store.log.BlobRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is set aside as damaged, and whose it is. It is volatile and each node's own: another copy of the log may be sound,
 * and a restart finds the damage again when it is next read.
 *
 * <p>Setting aside moves nothing. A reader that must keep order stops at what is damaged, and any other passes over it. A
 * finding ends when nothing holds it any more, however that came about, or when it can be read again.
 */
public final class DamageList extends Task implements KnownDamage.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(DamageList.class);
    private static final long REVIEW_MILLIS = 1000;
    private static final int MAX_PROBLEMS = 5;

    private final DamageServices services;
    private final KnownDamage known;
    private final Owners owners;
    private final PendingReads commands;
    private final DamagedPages pages;
    private final Map<Damaged, Finding> findings = new LinkedHashMap<>();
    private @Nullable HolderSearch search;
    private long searchStartMillis;
    private long searchAtMillis;
    private long rereadAtMillis;

    @SuppressWarnings("this-escape") // The store only keeps the reference.
    public DamageList(DamageServices services) {
        super(services.scheduler());
        this.services = services;
        this.known = services.store().damage();
        this.owners = new Owners(services);
        this.commands = new PendingReads(services.scheduler(), services.groups().clock());
        this.pages = new DamagedPages(services, this::wayOut);
        known.listen(this);
    }

    /** Returns what is set aside, in the order that it was found, and then the pages of the paged map. */
    public List<DamageView> all() {
        return Stream.concat(
                        findings.values().stream().map(this::viewOf).filter(Objects::nonNull), pages.all().stream())
                .toList();
    }

    /** Returns a few lines for a health check. They name an owner only if the reader may know of its vhost. */
    public List<String> problems(Predicate<String> mayKnowVhost) {
        List<DamageView> all = all();
        List<String> problems = new ArrayList<>();
        for (DamageView one : all.subList(0, Math.min(all.size(), MAX_PROBLEMS))) {
            problems.add(one.problem(one.vhost() == null || mayKnowVhost.test(one.vhost())));
        }
        if (all.size() > MAX_PROBLEMS) {
            problems.add((all.size() - MAX_PROBLEMS) + " more are set aside as damaged; see braid damage");
        }
        if (known.hasOverflowed()) {
            problems.add(
                    "there is more damage than can be listed; give up what is, or stop the broker and run braid check");
        }
        return problems;
    }

    /**
     * Drops what is damaged from all who hold it. The result is how many messages that was, or else a {@link Refusal} or an
     * IOException. The caller has checked that an administrator asks.
     */
    public CompletableFuture<Long> giveUp(String id, Actor by) {
        services.recorder().requireRunning();
        if (pages.all().stream().anyMatch(page -> page.id().equals(id))) {
            GivingUpPage command = new GivingUpPage(services, pages, id, by);
            return commands.start(command).whenComplete((count, failure) -> command.ended());
        }
        Finding finding = findings.values().stream()
                .filter(one -> one.what.id().equals(id) && viewOf(one) != null)
                .findFirst()
                .orElseThrow(() -> Refusal.notFound("nothing is set aside as '" + id + "'; see braid damage"));
        return commands.start(new GivingUp(services, this, owners, finding, by));
    }

    @Override
    public void found(Damaged what, boolean isLive) {
        if (findings.isEmpty()) {
            rereadAtMillis = uptimeMillis() + RETRY_MILLIS;
        }
        Finding finding = new Finding(what);
        findings.put(what, finding);
        if (what instanceof Damaged.InPage in) {
            Sequence sequence = services.destinations().index().find(in.sequenceId());
            if (sequence != null) {
                finding.add(new Holder.OfPage(sequence, in.page()));
            }
        } else {
            finding.wantsSearch = true;
            finding.awaitsOwner = isLive && (search == null || !search.isRunning());
        }
        wake();
    }

    @Override
    public void reached(Damaged what, Sequence sequence, long offset, Entry entry) {
        Objects.requireNonNull(findings.get(what)).add(new Holder.OfEntry(sequence, offset, entry));
    }

    @Override
    protected void run() {
        if (search != null && search.hasEnded()) {
            endSearch(search.hasGaps());
        }
        List.copyOf(findings.values()).forEach(this::review);
        if (findings.isEmpty()) {
            return;
        }
        if (search == null) {
            beginSearch();
        }
        if (uptimeMillis() >= rereadAtMillis) {
            rereadAtMillis = uptimeMillis() + RETRY_MILLIS;
            findings.values().forEach(this::reread);
        }
        wakeAfter(REVIEW_MILLIS);
    }

    /** Forgets the holders that have let go. A blob may have moved on to others, so those are looked for. */
    void prune(Finding finding) {
        if (finding.holders.removeIf(holder -> owners.of(holder) == null)) {
            finding.awaitsOwner = false;
            finding.wantsSearch = finding.what instanceof Damaged.InBlob;
            wake();
        }
    }

    void healed(Finding finding) {
        if (forget(finding)) {
            LOG.warn("Damage {} can be read again; check the disk and the memory of this machine", finding.what.id());
            // A follower has nobody to wake, and must record nothing.
            if (!services.store().isFollowing()) {
                finding.holders.forEach(owners::wake);
            }
        }
    }

    private void review(Finding finding) {
        prune(finding);
        if (finding.holders.isEmpty() && finding.isSearched()) {
            LOG.info("Nothing needs this any more: {}", causeOf(finding));
            forget(finding);
        } else if (!finding.isLogged && !finding.holders.isEmpty()) {
            finding.isLogged = true;
            LOG.error("{}", Objects.requireNonNull(viewOf(finding)).problem(true));
        }
    }

    private void beginSearch() {
        List<Finding> wanting =
                findings.values().stream().filter(one -> one.wantsSearch).toList();
        if (wanting.isEmpty()) {
            return;
        } else if (uptimeMillis() < searchAtMillis) {
            wakeAfter(searchAtMillis - uptimeMillis());
            return;
        }
        Map<BlobRef, Finding> wanted = new HashMap<>();
        for (Finding finding : wanting) {
            wanted.put(((Damaged.InBlob) finding.what).blob(), finding);
            finding.wantsSearch = false;
            finding.isBeingSearched = true;
        }
        searchStartMillis = uptimeMillis();
        search = new HolderSearch(services, wanted, this::wake);
        search.wake();
    }

    /** It rests as long as it has searched. */
    private void endSearch(boolean hasGaps) {
        search = null;
        searchAtMillis = uptimeMillis() + Math.max(uptimeMillis() - searchStartMillis, hasGaps ? RETRY_MILLIS : 0);
        for (Finding finding : findings.values()) {
            if (finding.isBeingSearched) {
                finding.isBeingSearched = false;
                finding.wantsSearch |= hasGaps;
                finding.awaitsOwner &= hasGaps;
            }
        }
    }

    /** Readers no longer go to the disk for it, so this is what notices a file that has been mended. */
    private void reread(Finding finding) {
        if (!finding.isBeingReread) {
            finding.isBeingReread = true;
            services.store().readAgain(finding.what, failure -> {
                finding.isBeingReread = false;
                if (failure == null && !services.recorder().isStopping()) {
                    healed(finding);
                }
            });
        }
    }

    /** Returns whether it was still known. A command that is under way may have outlasted it. */
    private boolean forget(Finding finding) {
        finding.wantsSearch = false;
        finding.isBeingSearched = false;
        boolean wasKnown = findings.remove(finding.what, finding);
        if (wasKnown) {
            known.forget(finding.what);
        }
        return wasKnown;
    }

    private @Nullable DamageView viewOf(Finding finding) {
        List<Owners.Owner> all = finding.holders.stream()
                .map(owners::of)
                .filter(Objects::nonNull)
                .toList();
        String id = finding.what.id();
        if (all.isEmpty()) {
            return finding.awaitsOwner && finding.holders.isEmpty()
                    ? new DamageView(
                            id,
                            DamageView.Kind.MESSAGE,
                            null,
                            "an owner yet to be found",
                            0,
                            1,
                            causeOf(finding),
                            wayOut(id),
                            List.of())
                    : null;
        }
        Owners.Owner first = all.get(0);
        return new DamageView(
                id,
                first.kind(),
                first.vhost(),
                first.name(),
                all.size() - 1,
                first.messageCount(),
                causeOf(finding),
                wayOut(id),
                List.of());
    }

    /** The other nodes of a cluster have copies of their own, so nothing need be lost there. */
    private String wayOut(String id) {
        String giveUp = "to drop it, run braid damage give-up " + id;
        String mend = "to mend it from the other nodes, start this one with an empty data folder";
        Store store = services.store();
        return store.isFollowing() ? mend : store.isReplicated() ? mend + "; or, " + giveUp : giveUp;
    }

    private String causeOf(Finding finding) {
        return String.valueOf(
                Objects.requireNonNull(known.causeOf(finding.what)).getMessage());
    }
}
