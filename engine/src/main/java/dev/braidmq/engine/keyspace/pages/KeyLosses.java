package dev.braidmq.engine.keyspace.pages;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.data.KeyType;
import dev.braidmq.engine.keyspace.data.Lost;
import dev.braidmq.store.paged.PageLoss;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Says in an operator's words what one database loses with damaged pages. */
public final class KeyLosses {
    private static final int MAX_NAME_CHARS = 200;
    private static final int MAX_NAMES_IN_A_LINE = 3;
    private static final int MAX_NAMES = 4096;

    private record Page(String id, String cause) {}

    private final String vhost;
    private final String where;
    private final Map<Page, List<Bytes>> whole = new LinkedHashMap<>();
    private final Map<Page, Long> unnamed = new LinkedHashMap<>();
    private final List<PageLoss> parts = new ArrayList<>();

    public KeyLosses(String vhost, int database) {
        this.vhost = vhost;
        this.where = " in database " + database + " of vhost '" + vhost + "'";
    }

    public void add(Bytes key, KeyType type, Lost lost) {
        Page page = new Page(lost.pageId(), lost.cause());
        if (lost.isWhole()) {
            whole.computeIfAbsent(page, absent -> new ArrayList<>()).add(key);
            return;
        }
        Collection<Bytes> names = lost.parts().keySet();
        String noun = type == KeyType.STREAM ? "pending entries of group" : type == KeyType.HASH ? "field" : "member";
        long count = lost.parts().values().stream().mapToLong(Long::longValue).sum();
        parts.add(lossOf(page, some(noun, names) + " of " + type.label() + " '" + shown(key) + "'", count, names));
    }

    public void add(UnknownNames names) {
        unnamed.merge(new Page(names.lost().pageId(), names.lost().cause()), names.count(), Long::sum);
    }

    public List<PageLoss> all() {
        List<PageLoss> all = new ArrayList<>();
        whole.forEach((page, keys) -> all.add(lossOf(page, some("key", keys), keys.size(), keys)));
        all.addAll(parts);
        unnamed.forEach((page, count) ->
                all.add(lossOf(page, count + (count == 1 ? " key" : " keys") + " of unknown name", count, List.of())));
        return all;
    }

    private PageLoss lossOf(Page page, String what, long count, Collection<Bytes> names) {
        List<String> shown =
                names.stream().limit(MAX_NAMES).map(KeyLosses::shown).toList();
        return new PageLoss(page.id, page.cause, vhost, what + where, count, shown);
    }

    private static String some(String noun, Collection<Bytes> names) {
        int more = names.size() - MAX_NAMES_IN_A_LINE;
        return names.stream()
                        .limit(MAX_NAMES_IN_A_LINE)
                        .map(KeyLosses::shown)
                        .collect(Collectors.joining("', '", noun + (names.size() == 1 ? " '" : "s '"), "'"))
                + (more > 0 ? " and " + more + " more" : "");
    }

    private static String shown(Bytes name) {
        String text = name.toString();
        return text.length() > MAX_NAME_CHARS ? text.substring(0, MAX_NAME_CHARS) + "..." : text;
    }
}
