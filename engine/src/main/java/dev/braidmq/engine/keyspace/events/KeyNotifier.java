package dev.braidmq.engine.keyspace.events;

import dev.braidmq.engine.keyspace.data.Bytes;
import dev.braidmq.engine.runtime.Recorder;

/** Passes the events that are turned on to the protocol that publishes them. */
public final class KeyNotifier {
    /** Hears of an event as it is recorded, so what it sends must wait for the commit. It may not touch a key. */
    public interface Listener {
        void happened(String vhost, int database, Bytes key, KeyEvent event, EventClasses classes);
    }

    private record Served(EventClasses everywhere, Listener listener) {}

    private final Recorder recorder;
    private final NotificationTable table;
    private volatile Served served = new Served(EventClasses.NONE, (vhost, database, key, event, classes) -> {});

    public KeyNotifier(Recorder recorder, NotificationTable table) {
        this.recorder = recorder;
        this.table = table;
    }

    /** Sets the listener, and the classes that are on in every vhost. Any thread may call it. */
    public void serve(EventClasses everywhere, Listener listener) {
        served = new Served(everywhere, listener);
    }

    public EventClasses everywhere() {
        return served.everywhere;
    }

    public EventClasses classesOf(String vhost) {
        return table.classesOf(vhost).plus(served.everywhere);
    }

    public void setClasses(String vhost, EventClasses classes) {
        recorder.record(table.settingOf(vhost, classes));
    }

    public void emit(String vhost, int database, Bytes key, KeyEvent event) {
        EventClasses classes = classesOf(vhost);
        if (classes.includes(event)) {
            served.listener.happened(vhost, database, key, event, classes);
        }
    }
}
