package dev.braidmq.engine.vhost;

import dev.braidmq.engine.runtime.Change;
import dev.braidmq.engine.runtime.RecordTypes;
import dev.braidmq.engine.value.Fields;
import dev.braidmq.engine.value.Limits;
import dev.braidmq.store.format.FieldReader;
import dev.braidmq.store.format.FieldWriter;

/** The records of vhosts. */
public final class VhostChanges {
    private VhostChanges() {}

    static void register(RecordTypes types, VhostTable vhosts) {
        types.add(Added.TYPE, in -> Added.read(in, vhosts));
        types.add(Closed.TYPE, in -> Closed.read(in, vhosts));
        types.add(Deleted.TYPE, in -> Deleted.read(in, vhosts));
        types.add(SettingsSet.TYPE, in -> SettingsSet.read(in, vhosts));
    }

    public record Added(VhostTable vhosts, String name) implements Change {
        static final int TYPE = 10;

        static Added read(FieldReader in, VhostTable vhosts) {
            return new Added(vhosts, Fields.readText(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, name);
        }

        @Override
        public void apply() {
            vhosts.add(name);
        }
    }

    /** A vhost is gone for clients. Records that delete what it holds follow, and then its own {@link Deleted}. */
    public record Closed(VhostTable vhosts, Vhost vhost) implements Change {
        static final int TYPE = 16;

        static Closed read(FieldReader in, VhostTable vhosts) {
            return new Closed(vhosts, vhosts.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
        }

        @Override
        public void apply() {
            vhosts.close(vhost);
        }
    }

    /** A vhost was deleted, with all that was in it. */
    public record Deleted(VhostTable vhosts, Vhost vhost) implements Change {
        static final int TYPE = 11;

        static Deleted read(FieldReader in, VhostTable vhosts) {
            return new Deleted(vhosts, vhosts.read(in));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
        }

        @Override
        public void apply() {
            vhosts.delete(vhost);
        }
    }

    public record SettingsSet(Vhost vhost, VhostSettings settings) implements Change {
        static final int TYPE = 122;

        static SettingsSet read(FieldReader in, VhostTable vhosts) {
            return new SettingsSet(
                    vhosts.read(in),
                    new VhostSettings(
                            Fields.readText(in),
                            Fields.readTexts(in),
                            Fields.readText(in),
                            in.flag(),
                            Limits.read(in)));
        }

        @Override
        public int type() {
            return TYPE;
        }

        @Override
        public void writeTo(FieldWriter out) {
            Fields.writeText(out, vhost.name());
            Fields.writeText(out, settings.description());
            Fields.writeTexts(out, settings.tags());
            Fields.writeText(out, settings.defaultQueueType());
            settings.limits().writeTo(out.flag(settings.isProtected()));
        }

        @Override
        public void apply() {
            vhost.setSettings(settings);
        }
    }
}
