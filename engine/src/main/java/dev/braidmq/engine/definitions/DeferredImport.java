package dev.braidmq.engine.definitions;

import dev.braidmq.engine.audit.Actor;
import dev.braidmq.engine.runtime.MemoryBudget;
import dev.braidmq.engine.runtime.Scheduler;
import dev.braidmq.engine.runtime.Task;
import dev.braidmq.engine.value.Refusal;
import dev.braidmq.engine.value.Text;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The definitions that a start had no room for, in memory or on the disk. They are imported as soon as it has. */
final class DeferredImport extends Task {
    private static final Logger LOG = LoggerFactory.getLogger(DeferredImport.class);
    private static final long POLL_MILLIS = 1000;

    private final Importer importer;
    private final MemoryBudget budget;
    private final long memoryBytes;
    private final Actor by;
    private @Nullable Definitions definitions;
    private @Nullable String problem;

    DeferredImport(
            Scheduler scheduler,
            Importer importer,
            MemoryBudget budget,
            Definitions definitions,
            long memoryBytes,
            Actor by) {
        super(scheduler);
        this.importer = importer;
        this.budget = budget;
        this.definitions = definitions;
        this.memoryBytes = memoryBytes;
        this.by = by;
    }

    @Nullable
    String problem() {
        return problem;
    }

    @Override
    protected void run() {
        if (definitions != null && budget.hasRoom(memoryBytes)) {
            CompletableFuture<?> unused =
                    importer.define(definitions, false, Runnable::run, by).whenComplete(this::ended);
        } else {
            waitFor(POLL_MILLIS);
        }
    }

    private void waitFor(long millis) {
        if (problem == null) {
            problem = "the definitions given at the start wait for " + (memoryBytes / 1024 + 1)
                    + " KiB of the memory budget, or for disk space, apart from their vhosts, users and permissions;"
                    + " delete what is not needed, and they are imported";
            LOG.error("Not all is imported: {}", problem);
        }
        wakeAfter(millis);
    }

    private void ended(Definitions.@Nullable Outcome outcome, @Nullable Throwable failure) {
        if (failure instanceof Refusal refusal
                && (refusal.kind() == Refusal.Kind.NO_MEMORY || refusal.kind() == Refusal.Kind.NO_SPACE)) {
            // It has come to need more, as some of what it found at the start has been deleted.
            waitFor(RETRY_MILLIS);
            return;
        }
        definitions = null;
        if (outcome == null) {
            problem = "the rest of the definitions given at the start could not be imported; see the log, and restart";
            LOG.error(
                    "Cannot import the rest of the definitions: {}",
                    Text.printable(failure instanceof Refusal refusal ? refusal.text() : String.valueOf(failure)));
            return;
        }
        problem = null;
        outcome.skipped().forEach(one -> LOG.warn("Skipped {}", Text.printable(one.what() + ": " + one.reason())));
        outcome.notes().forEach(one -> LOG.warn("Check {}", Text.printable(one.what() + ": " + one.reason())));
        LOG.info("Imported the rest of the definitions: made or replaced {}", outcome.changed());
    }
}
