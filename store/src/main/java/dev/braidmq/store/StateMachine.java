package dev.braidmq.store;

import dev.braidmq.store.format.Recordable;
import dev.braidmq.store.log.LogReplay;
import java.util.List;

/**
 * The state that the records of a log describe. A record that makes no sense gives IllegalArgumentException, and one of
 * an unknown kind gives NewerRecordException.
 */
public interface StateMachine extends LogReplay.Applier {
    /** Returns records that would rebuild the state over the restored index. Another thread will encode them. They
     * leave out the paged map, which is frozen right afterwards. */
    List<? extends Recordable> snapshot();
}
