package dev.braidmq.engine.dedup;

import dev.braidmq.engine.mailbox.Mailbox;
import dev.braidmq.engine.runtime.Applies;
import dev.braidmq.engine.runtime.Durable;

/** The keys that a mailbox has stored under one rule over some time. They are forgotten together. */
@Durable
final class Generation {
    final long id;
    final Mailbox mailbox;
    final Rule rule;
    final long salt;

    /** By the {@link WindowClock}. */
    final long openedMillis;

    final GenerationPages pages;

    private int count;
    private long latestMillis;

    /** Whether this node has failed to add a key to it. */
    private boolean metDamage;

    Generation(long id, Mailbox mailbox, Rule rule, long salt, long openedMillis) {
        this.id = id;
        this.mailbox = mailbox;
        this.rule = rule;
        this.salt = salt;
        this.openedMillis = openedMillis;
        this.pages = new GenerationPages(mailbox.index().paged(), id, salt);
    }

    int count() {
        return count;
    }

    /** Returns the highest time of its sightings. */
    long latestMillis() {
        return latestMillis;
    }

    /** Whether further keys had better go to a new generation. */
    boolean isWornOut() {
        return metDamage || count == Integer.MAX_VALUE;
    }

    @Applies
    void restore(int sightings, long millis) {
        count = sightings;
        latestMillis = millis;
    }

    @Applies
    void add(int number, Sighting sighting, int replaced) {
        metDamage |= !pages.add(number, sighting, replaced);
        count = number + 1;
        latestMillis = Math.max(latestMillis, sighting.millis());
    }
}
