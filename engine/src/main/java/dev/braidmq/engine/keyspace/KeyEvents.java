package dev.braidmq.engine.keyspace;

import dev.braidmq.engine.access.Permission.Right;
import dev.braidmq.engine.audit.Action;
import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.keyspace.events.EventClasses;
import dev.braidmq.engine.keyspace.events.KeyEvent;
import dev.braidmq.engine.keyspace.events.KeyNotifier;
import dev.braidmq.engine.keyspace.state.KeyValue;

/**
 * One client's keyspace notifications. Most events are named for a command, so whoever runs one emits its event, after its
 * edits. The engine emits those that no command is named for, such as {@code new} and {@code expired}.
 */
public final class KeyEvents {
    private final KeyAccess keys;
    private final KeyNotifier notifier;
    private final String vhost;

    /** Whether a key is being removed and made again, which does not count as new. */
    private boolean replacing;

    KeyEvents(KeyAccess keys, KeyNotifier notifier, String vhost) {
        this.keys = keys;
        this.notifier = notifier;
        this.vhost = vhost;
    }

    public EventClasses classes() {
        return notifier.classesOf(vhost);
    }

    /** Returns those that the broker's settings turn on in every vhost. */
    public EventClasses fixedClasses() {
        return notifier.everywhere();
    }

    /** Sets the vhost's classes for good. A change needs the right to configure every name. */
    public void setClasses(EventClasses classes) {
        if (classes.equals(classes())) {
            return;
        }
        if (!keys.rights.has(Right.CONFIGURE, null)) {
            throw keys.rights.refusal(Right.CONFIGURE, null);
        }
        keys.room.requireToLog(0);
        notifier.setClasses(vhost, classes);
        keys.rights.actor().did(Action.CONFIG_SET.event().with("notify_keyspace_events", classes.toString()));
    }

    public boolean isOn(KeyEvent event) {
        return classes().includes(event);
    }

    public void emit(KeyEvent event, Bytes key) {
        emit(event, keys.database().number(), key);
    }

    public void emit(KeyEvent event, int database, Bytes key) {
        notifier.emit(vhost, database, key, event);
    }

    /** Emits an event that has taken something from a key, and then {@code del} if the key went with it. */
    public void emitRemoval(KeyEvent event, Bytes key) {
        emit(event, key);
        emitIfMissing(KeyEvent.DEL, key);
    }

    public void emitIfMissing(KeyEvent event, Bytes key) {
        if (isOn(event) && !exists(key)) {
            emit(event, key);
        }
    }

    /** Runs what puts a result in a key's place. It emits the event, or {@code del} if an empty result removed the key. */
    public void emitStore(KeyEvent event, Bytes key, Runnable store) {
        boolean existed = exists(key);
        replacing = existed;
        try {
            store.run();
        } finally {
            replacing = false;
        }
        if (exists(key)) {
            emit(event, key);
        } else if (existed) {
            emit(KeyEvent.DEL, key);
        }
    }

    void emitNew(Bytes key) {
        if (!replacing) {
            emit(KeyEvent.NEW, key);
        }
    }

    private boolean exists(Bytes key) {
        return keys.find(key, KeyValue.class) != null;
    }
}
