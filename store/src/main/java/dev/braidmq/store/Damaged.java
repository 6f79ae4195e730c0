package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.index.Page;
import dev.braidmq.store.log.BlobRef;
import java.io.IOException;

/** What one checksum covers, and so what a flipped byte makes unreadable. */
public sealed interface Damaged {
    /** Hears of damage. It stops the work at hand by throwing, or lets it go on by returning. */
    interface Handler {
        void handle(Damaged what, DamageException cause) throws DamageException;

        /** Returns a failed read as damage if it is, and otherwise throws it. */
        default DamageException asDamage(Damaged what, IOException failure) throws IOException {
            if (failure instanceof DamageException damage) {
                return damage;
            }
            throw failure;
        }
    }

    /** Returns a name for it that is the same after a restart. */
    String id();

    record InBlob(BlobRef blob) implements Damaged {
        @Override
        public String id() {
            return Long.toString(blob.address());
        }
    }

    record InPage(long sequenceId, Page.Stored page) implements Damaged {
        @Override
        public String id() {
            return "page-" + page.fileNumber() + "-" + page.position();
        }
    }
}
