package dev.braidmq.broker.protocol;

import dev.braidmq.engine.group.GroupTopics;
import dev.braidmq.engine.message.Dialect;
import java.util.ArrayList;
import java.util.List;

/** What the protocols tell an engine before it opens its log. */
public final class EngineSetup {
    private final List<Dialect> dialects = new ArrayList<>();
    private GroupTopics groupTopics = new GroupTopics("retry:", "dead:");
    private long keyspaceBytes = Runtime.getRuntime().maxMemory() / 3;

    /** Adds the reader of a protocol's message properties. Stored messages name it by its id, which must never change. */
    public void addDialect(Dialect dialect) {
        if (dialects.stream().anyMatch(other -> other.id() == dialect.id())) {
            throw new IllegalArgumentException("two dialects have the id " + dialect.id() + "; give each its own");
        }
        dialects.add(dialect);
    }

    /** Lowers the memory that keys may take, which is at most a third of the heap. */
    public void limitKeyspace(long maxBytes) {
        keyspaceBytes = Math.min(keyspaceBytes, maxBytes);
    }

    /** Says how the protocol that has consumer groups names their topics of retries and dead letters. */
    public void nameGroupTopics(GroupTopics names) {
        groupTopics = names;
    }

    public GroupTopics groupTopics() {
        return groupTopics;
    }

    public List<Dialect> dialects() {
        return List.copyOf(dialects);
    }

    public long keyspaceBytes() {
        return keyspaceBytes;
    }
}
