package dev.braidmq.store.paged;

import java.util.List;

/**
 * One feature's part in one {@link PageRepair}. It learns from a {@link Survey} what the damaged pages held, and puts back what
 * it can. Its first two methods may meet more damage, and the repair then begins again with a new one.
 */
public interface PageMender {
    /** Gives the survey more to read, now that it has read all else. Returns false if it needs no more. */
    boolean surveyMore();

    /** Works out what is to be put back, and returns what cannot be. It is called once, and changes what no entry means. */
    List<PageLoss> plan();

    /** Carries out the plan. Nothing has happened since but that the pages were cut out. */
    void mend();
}
