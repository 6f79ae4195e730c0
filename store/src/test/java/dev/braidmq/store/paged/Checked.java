package dev.braidmq.store.paged;

import dev.braidmq.store.Inspection;
import dev.braidmq.store.disk.SimulatedDisk;
import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Entry;
import dev.braidmq.store.index.Index;
import dev.braidmq.store.index.OffsetSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What checking the folder of a {@link PagedStore} finds. */
final class Checked implements Inspection.Findings {
    final Index index = new Index();
    final List<DamageException> damage = new ArrayList<>();
    final List<UnreadablePageException> lost = new ArrayList<>();
    final Inspection inspection;

    Checked(SimulatedDisk disk) throws IOException {
        PagedStore machine = new PagedStore(disk, 0);
        machine.map = index.paged();
        inspection = new Inspection(disk, index, machine, this);
        inspection.verify();
    }

    @Override
    public void damaged(DamageException found) {
        damage.add(found);
    }

    @Override
    public void lostPage(UnreadablePageException page) {
        lost.add(page);
    }

    @Override
    public void lost(long sequenceId, OffsetSet offsets) {}

    @Override
    public void sound(long sequenceId, Entry entry) {}

    @Override
    public void verifyHeld(Inspection.SoundBlobs blobs) {}
}
