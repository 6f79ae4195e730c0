package dev.braidmq.engine.format1;

import dev.braidmq.engine.Administration;
import dev.braidmq.store.format.FileHeader;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an operator is told when data of format 1 has been upgraded. */
public final class Format1Upgrade {
    private static final Logger LOG = LoggerFactory.getLogger(Format1Upgrade.class);

    private Format1Upgrade() {}

    /**
     * Runs once on each node, on the engine thread, when the last record of format 1 has been applied and no client has
     * changed anything yet. It may only read, since a follower runs it too.
     */
    public static void report(Administration administration, List<String> warnings) {
        LOG.info(
                "Upgraded the data from format 1 to format {} (vhosts: {}, users: {}); earlier releases cannot open it",
                FileHeader.VERSION,
                administration.vhosts().size(),
                administration.users().size());
        warnings.forEach(warning -> LOG.warn("{}", warning));
    }
}
