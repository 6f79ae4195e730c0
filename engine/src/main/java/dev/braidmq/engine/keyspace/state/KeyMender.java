package dev.braidmq.engine.keyspace.state;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.engine.keyspace.pages.Extent;
import dev.braidmq.engine.keyspace.pages.KeyLosses;
import dev.braidmq.engine.keyspace.pages.Prefix;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.store.paged.PageLoss;
import dev.braidmq.store.paged.PageMender;
import dev.braidmq.store.paged.Survey;
import dev.braidmq.store.paged.UnreadablePageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The keyspace's part in the repair of damaged pages. It surveys the values of all keys, and the extents that the pages have a part
 * of. What can be worked out from other entries is put back. What cannot is marked as {@link Lost}, so no key changes what it
 * holds, and no record is needed.
 */
final class KeyMender implements PageMender {
    /** A key whose extent is damaged, and what it loses, if anything. */
    private record Plan(
            Database database,
            Bytes key,
            Extent extent,
            @Nullable Lost lost) {}

    private final Keyspace keyspace;
    private final Survey survey;
    private final Map<Long, DatabaseMender> databases = new LinkedHashMap<>();

    /** A stream has no mender, since its two tables of pending entries mend each other. */
    private final Map<Extent, @Nullable MemberMender<?>> extents = new HashMap<>();

    private final Map<Extent, Long> owners = new HashMap<>();
    private final List<Plan> plans = new ArrayList<>();

    KeyMender(Keyspace keyspace, Survey survey) {
        this.keyspace = keyspace;
        this.survey = survey;
        if (isNeeded()) {
            survey.read(Prefix.MOVED.from(), Prefix.MOVED.to(), null);
        }
    }

    @Override
    public boolean surveyMore() {
        if (!isNeeded()) {
            return false;
        }
        keyspace.cache.fileAll(unfiled -> {});
        List<Database> current = keyspace.databases().stream()
                .filter(database -> database.pages.id() != 0)
                .toList();
        databases.entrySet().removeIf(each -> each.getValue().database.pages.id() != each.getKey());
        int count = databases.size() + extents.size();
        for (Database database : current) {
            databases.computeIfAbsent(database.pages.id(), id -> new DatabaseMender(database, survey));
        }
        databases.values().forEach(mender -> mender.owners().forEach(this::surveyIfDamaged));
        return databases.size() + extents.size() > count;
    }

    @Override
    public List<PageLoss> plan() {
        List<PageLoss> all = new ArrayList<>();
        for (DatabaseMender mender : databases.values()) {
            Database database = mender.database;
            KeyLosses losses = new KeyLosses(database.vhost, database.number);
            mender.owners().forEach((extent, owner) -> {
                owners.put(extent, database.pages.id());
                if (extents.containsKey(extent)) {
                    Lost lost = lostOf(extent, mender.valueOf(owner));
                    plans.add(new Plan(database, owner.name(), extent, lost));
                    if (lost != null) {
                        losses.add(owner.name(), owner.type(), lost);
                    }
                }
            });
            mender.plan(losses);
            all.addAll(losses.all());
        }
        return all;
    }

    @Applies
    @Override
    public void mend() {
        for (DatabaseMender mender : databases.values()) {
            mender.putBack();
        }
        if (!pagesIn(Prefix.MOVED).isEmpty() || databases.values().stream().anyMatch(DatabaseMender::losesValues)) {
            keyspace.pages.keepOnly(owners);
        }
        for (DatabaseMender mender : databases.values()) {
            mender.mend();
        }
        for (Plan plan : plans) {
            mend(plan);
        }
        keyspace.cache.trim();
    }

    @Applies
    private void mend(Plan plan) {
        if (plan.lost != null && plan.lost.isWhole()) {
            plan.database.lose(plan.key, plan.lost);
            return;
        }
        KeyValue value = plan.database.require(plan.key, KeyValue.class);
        MemberMender<?> members = extents.get(plan.extent);
        if (members != null) {
            members.mend(value);
        } else {
            value.mend();
        }
        if (plan.lost != null) {
            value.lost = plan.lost;
        }
        plan.database.settle();
    }

    private boolean isNeeded() {
        return !survey.pagesIn(Prefix.DATABASES.from(), Prefix.MOVED.to()).isEmpty();
    }

    private List<UnreadablePageException> pagesIn(Prefix prefix) {
        return survey.pagesIn(prefix.from(), prefix.to());
    }

    private void surveyIfDamaged(Extent extent, DatabaseMender.Owner owner) {
        if (extents.containsKey(extent) || pagesIn(extent.prefix()).isEmpty()) {
            return;
        }
        if (KeyValue.of(owner.type(), keyspace.pages) instanceof Members<?> kind) {
            extents.put(extent, new MemberMender<>(kind, extent, survey));
        } else {
            extents.put(extent, null);
            survey.read(extent.prefix().from(), extent.prefix().to(), null);
        }
    }

    private @Nullable Lost lostOf(Extent extent, KeyValue value) {
        Map<Bytes, Long> parts = value instanceof Members<?> members
                ? Objects.requireNonNull(extents.get(extent))
                        .plan(members.table().size())
                : lostPending((StreamValue) value);
        if (parts != null && parts.isEmpty()) {
            return null;
        }
        if (parts != null && value.lost != null) {
            // A key has one loss, so an earlier one becomes part of this.
            value.lost.parts().forEach((name, count) -> parts.merge(name, count, Math::max));
        }
        UnreadablePageException page = pagesIn(extent.prefix()).get(0);
        return new Lost(page.id(), page.problem(), value.expiresMillis != 0, parts == null ? Map.of() : parts);
    }

    /** Counts, for each group, the pending entries that are left neither in its own table nor in a consumer's. */
    private Map<Bytes, Long> lostPending(StreamValue stream) {
        Map<Bytes, Long> lost = new TreeMap<>();
        stream.groups.forEach((name, group) -> {
            long[] left = {group.pending.size()};
            group.pending.forEachReadable(entry -> left[0]--);
            for (StreamValue.GroupConsumer consumer : group.consumers.values()) {
                consumer.pending.forEachReadable(
                        entry -> left[0] -= group.pending.isDamaged(entry.id(), survey) ? 1 : 0);
            }
            if (left[0] > 0) {
                lost.put(name, left[0]);
            }
        });
        return lost;
    }
}
