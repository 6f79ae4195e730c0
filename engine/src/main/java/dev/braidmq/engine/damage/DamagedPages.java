package dev.braidmq.engine.damage;

import dev.braidmq.engine.runtime.Slice;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.store.paged.PageLoss;
import dev.braidmq.store.paged.PageRepair;
import dev.braidmq.store.paged.PagedMap;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Surveys the damaged pages of the paged map. One that can be rebuilt from others is, at once. Any other stays until an operator
 * gives it up, since its file may yet be mended. It logs no record, so a follower runs it too.
 */
final class DamagedPages extends Task {
    private static final Logger LOG = LoggerFactory.getLogger(DamagedPages.class);

    /** What a page would lose changes as keys are deleted, so it is surveyed again, with this much rest for each unit of work. */
    private static final int REST_FACTOR = 20;

    /** What a survey has found. Without losses of its own, a page has a remark on what it waits for. */
    private record Surveyed(List<PageLoss> losses, String remark, long againAtMillis) {}

    final PagedMap map;

    /** The map surveys for one repair at a time, and an operator's goes first. */
    @Nullable
    GivingUpPage command;

    private final DamageServices services;
    private final UnaryOperator<String> wayOut;
    private final Map<String, Surveyed> surveyed = new HashMap<>();
    private final Set<String> logged = new HashSet<>();
    private @Nullable PageRepair repair;
    private long startMillis;

    // What is lost with the pages that a record has had taken out, and the count of which that is true.
    private List<PageLoss> lost = List.of();
    private long lostCount;

    DamagedPages(DamageServices services, UnaryOperator<String> wayOut) {
        super(services.scheduler());
        this.services = services;
        this.wayOut = wayOut;
        this.map = services.destinations().index().paged();
        map.damage().listen(this::wake);
    }

    List<DamageView> all() {
        Map<String, DamageView> all = new LinkedHashMap<>();
        for (UnreadablePageException page : map.damage().all()) {
            Surveyed found = surveyed.getOrDefault(page.id(), new Surveyed(List.of(), "contents yet to be found", 0));
            all.put(page.id(), viewOf(page.id(), page.problem(), found.losses, found.remark));
        }
        lost().stream()
                .collect(Collectors.groupingBy(PageLoss::pageId, LinkedHashMap::new, Collectors.toList()))
                .forEach((id, losses) -> all.put(id, viewOf(id, losses.get(0).cause(), losses, "")));
        return new ArrayList<>(all.values());
    }

    /** Returns what is lost with the pages that have been taken out. */
    List<PageLoss> lost() {
        long count = services.lostKeys().count();
        if (count != lostCount) {
            lost = count == 0 ? List.of() : services.lostKeys().all();
            lostCount = count;
        }
        return lost;
    }

    void forgetLost() {
        lostCount = -1;
    }

    @Nullable
    UnreadablePageException find(String id) {
        return map.damage().all().stream()
                .filter(page -> page.id().equals(id))
                .findFirst()
                .orElse(null);
    }

    /** Ends a repair whose survey has just ended. */
    void finish(PageRepair ended) {
        try {
            ended.finish();
        } catch (RuntimeException | Error e) {
            services.store().fail(e);
            throw e;
        }
        forgetLost();
    }

    @Override
    protected void run() {
        if (command != null) {
            if (repair != null) {
                repair.close();
                repair = null;
            }
            return;
        }
        List<UnreadablePageException> pages = map.damage().all();
        surveyed.keySet()
                .retainAll(pages.stream().map(UnreadablePageException::id).toList());
        for (UnreadablePageException page : pages) {
            Surveyed before = surveyed.get(page.id());
            if (repair == null && (before == null || before.againAtMillis <= uptimeMillis())) {
                repair = new PageRepair(map, page);
                startMillis = uptimeMillis();
            }
        }
        if (repair == null) {
            logNews();
            services.lostKeys().resumeExpiry();
        } else {
            survey(repair);
            postpone();
        }
    }

    private void survey(PageRepair running) {
        Slice slice = newSlice();
        List<PageLoss> losses;
        try {
            losses = running.survey(() -> !slice.isOverAfter(Slice.DECISION));
        } catch (UnreadablePageException failure) {
            end(running, List.of(), "contents that cannot be found (" + failure.problem() + ")");
            return;
        }
        if (losses != null && losses.isEmpty()) {
            repair = null;
            finish(running);
        } else if (losses != null) {
            end(
                    running,
                    losses,
                    "no loss of its own, which goes with " + losses.get(0).pageId() + ",");
        }
    }

    private void end(PageRepair ended, List<PageLoss> losses, String remark) {
        repair = null;
        map.damage().reread();
        long againAtMillis = uptimeMillis() + Math.max(RETRY_MILLIS, REST_FACTOR * (uptimeMillis() - startMillis));
        for (UnreadablePageException page : ended.pages()) {
            List<PageLoss> own = losses.stream()
                    .filter(loss -> loss.pageId().equals(page.id()))
                    .toList();
            surveyed.put(page.id(), new Surveyed(own, remark, againAtMillis));
        }
    }

    private void logNews() {
        forgetLost();
        List<DamageView> all = all();
        logged.retainAll(all.stream().map(DamageView::id).toList());
        for (DamageView one : all) {
            if (logged.add(one.id())) {
                LOG.error("{}", one.problem(true));
            }
        }
    }

    private DamageView viewOf(String id, String cause, List<PageLoss> losses, String remark) {
        PageLoss first = losses.isEmpty() ? null : losses.get(0);
        return new DamageView(
                id,
                DamageView.Kind.PAGE,
                first == null ? null : first.scope(),
                first == null ? remark : first.what(),
                Math.max(0, losses.size() - 1),
                first == null ? 0 : first.count(),
                cause,
                wayOut.apply(id),
                losses.stream()
                        .map(loss -> new DamageView.Loss(loss.scope(), loss.what(), loss.count(), loss.names()))
                        .toList());
    }
}
