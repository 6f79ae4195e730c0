package dev.braidmq.amqp10.link;

import dev.braidmq.amqp10.frames.Frame;
import dev.braidmq.amqp10.frames.Transfer;
import dev.braidmq.engine.Engine;
import dev.braidmq.engine.publish.Admission;
import dev.braidmq.engine.session.Session;
import dev.braidmq.net.Connection;
import dev.braidmq.shares.FairShares;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Holds one connection's publishers back while the engine admits no publish. They get no more credit, and the transfers that
 * their credit still covers are held in order. The socket is read meanwhile, so consumers and management go on.
 */
final class BackPressure {
    /** What holding a transfer takes beside its bytes. */
    private static final int HELD_BYTES = 192;

    private record Held(PublishingLink link, Frame frame, boolean isSettled) {
        int sizeBytes() {
            return HELD_BYTES + frame.body().capacity();
        }
    }

    private final Transport transport;
    private final Engine engine;
    private final Session client;
    private final FairShares.Share share;
    private final ArrayDeque<Held> held = new ArrayDeque<>(0);

    /** The grants of credit and of windows that are to be tried again. */
    private final Set<Runnable> withheld = new LinkedHashSet<>(2);

    private boolean isWatching;

    BackPressure(Transport transport, LinkServices services, Session client) {
        this.transport = transport;
        this.engine = services.engine;
        this.client = client;
        this.share = services.heldTransfers.open();
    }

    boolean isHolding() {
        return !held.isEmpty();
    }

    boolean isFull() {
        return share.room() <= 0;
    }

    boolean isBlocked() {
        return (isHolding() || !withheld.isEmpty()) && isDiskFull();
    }

    boolean allowsCredit() {
        return held.isEmpty() && client.admit(Admission.Work.PUBLISH) == Admission.GO;
    }

    /** Whether there would be room to hold another window's worth. */
    boolean allowsWindow() {
        return held.isEmpty() || share.held() < share.limit() / 4;
    }

    void withhold(Runnable grant) {
        withheld.add(grant);
        watch();
    }

    void forget(Runnable grant) {
        withheld.remove(grant);
    }

    /** Gives a link a transfer, now or when it may go on. */
    void pass(PublishingLink link, Transfer transfer, Frame frame) {
        if (held.isEmpty() && admits(link)) {
            link.take(transfer, frame);
        } else {
            Held waiting = new Held(link, frame.detached(), transfer.isSettled() || link.isMidSettledMessage());
            held.add(waiting);
            share.add(waiting.sizeBytes());
            watch();
        }
    }

    boolean releaseOne() {
        Held first = held.peek();
        if (first == null) {
            return false;
        } else if (!first.link.isReleased() && !admits(first.link)) {
            watch();
            return false;
        }
        held.remove();
        share.add(-first.sizeBytes());
        first.link.take(Transfer.of(first.frame), first.frame);
        if (held.isEmpty()) {
            grantWithheld();
        }
        return true;
    }

    /**
     * Whether some links have transfers that are to be published before they end. A full disk may last long, so then it is
     * only those that their client has settled. It will take any other to have failed.
     */
    boolean mustFinish(Predicate<Link> links) {
        boolean all = !isDiskFull();
        return held.stream()
                .anyMatch(each -> (all || each.isSettled) && !each.link.isReleased() && links.test(each.link));
    }

    /** Drops what is held for links that have ended. */
    void dropOrphans() {
        held.removeIf(each -> {
            share.add(each.link.isReleased() ? -each.sizeBytes() : 0);
            return each.link.isReleased();
        });
    }

    void close() {
        held.clear();
        withheld.clear();
        share.release();
    }

    /** The rest of a message does not wait for a publish rate. */
    private boolean admits(PublishingLink link) {
        return (link.isMidMessage() ? engine.admit(Admission.Work.PUBLISH) : client.admit(Admission.Work.PUBLISH))
                == Admission.GO;
    }

    private boolean isDiskFull() {
        return engine.admit(Admission.Work.PUBLISH).refuses();
    }

    private void watch() {
        if (!isWatching) {
            isWatching = true;
            transport.atProgress(this::progressed);
        }
    }

    private void progressed() {
        isWatching = false;
        grantWithheld();
        if (isHolding()) {
            watch();
            // What is held counts as input, and the end of a pause has that looked at.
            transport.pause(Connection.Pause.HOLDING);
        }
        transport.resume(Connection.Pause.HOLDING);
    }

    private void grantWithheld() {
        List<Runnable> grants = List.copyOf(withheld);
        withheld.clear();
        grants.forEach(Runnable::run);
    }
}
