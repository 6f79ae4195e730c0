package dev.braidmq.store;

import dev.braidmq.store.format.DamageException;
import dev.braidmq.store.log.LogFile;
import dev.braidmq.store.paged.PageDamage;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * How far up the log the damage that marking meets may point. A blob links only to earlier ones, and a page names only
 * blobs that are older than any checkpoint that has its file. Owned by the maintenance thread.
 */
final class DamageReach implements Damaged.Handler {
    private final Damaged.Handler report;
    private final Problems problems;
    private final PageDamage pages;

    /** For each index file in use, the address of the first checkpoint with it that was marked. */
    private final Map<Long, Long> fileAddresses = new HashMap<>();

    /** The same for each file of the paged map. */
    private final Map<Long, Long> pageFileAddresses = new HashMap<>();

    private long reachAddress;

    DamageReach(Damaged.Handler report, Problems problems, PageDamage pages) {
        this.pages = pages;
        this.report = report;
        this.problems = problems;
    }

    void beginPass(Checkpoint marked) {
        note(fileAddresses, marked.indexFileUse().keySet(), marked);
        note(pageFileAddresses, marked.paged().files(), marked);
        reachAddress = 0;
    }

    /** Takes note of a page of the paged map that the pass cannot read. */
    void passOverPage(long file, byte[] from, IOException failure) {
        pages.suspect(from, failure);
        if (!(failure instanceof DamageException)) {
            problems.report(failure);
        }
        reachAddress = Math.max(reachAddress, pageFileAddresses.getOrDefault(file, Long.MAX_VALUE));
    }

    /** Takes note of something whose links or entries the pass cannot follow. */
    @Override
    public void handle(Damaged what, DamageException cause) throws DamageException {
        report.handle(what, cause);
        long address = what instanceof Damaged.InPage in
                ? fileAddresses.getOrDefault(in.page().fileNumber(), Long.MAX_VALUE)
                : ((Damaged.InBlob) what).blob().address();
        reachAddress = Math.max(reachAddress, address);
    }

    @Override
    public DamageException asDamage(Damaged what, IOException failure) throws IOException {
        return report.asDamage(what, failure);
    }

    /** Whether a file may hold live blobs that the pass has not seen, so that it must stay as it is. */
    boolean covers(LogFile file) {
        return file.fromAddress() < reachAddress;
    }

    private static void note(Map<Long, Long> addresses, Set<Long> files, Checkpoint marked) {
        addresses.keySet().retainAll(files);
        files.forEach(file -> addresses.putIfAbsent(file, marked.position().address()));
    }
}
