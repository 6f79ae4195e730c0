package dev.braidmq.nsq;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.braidmq.engine.delivery.Consumer;
import dev.braidmq.engine.delivery.Delivery;
import dev.braidmq.engine.delivery.Leases;
import dev.braidmq.engine.delivery.Subscription;
import dev.braidmq.engine.delivery.Verdict;
import dev.braidmq.engine.session.Session;
import dev.braidmq.engine.topic.Topics;
import dev.braidmq.engine.value.Refusal;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** A connection's subscription to a channel. A message's id is its lease's tag, so it keeps no list of its own. */
final class Subscriber implements Consumer {
    private final NsqConnection connection;
    private final Client client;
    private final Leases leases;
    private final Subscription subscription;

    Subscriber(NsqConnection connection, Session session, Topics.Name topic, Topics.Name channel) {
        this.connection = connection;
        this.client = connection.client;
        this.leases = session.consumers().open(this::timedOut);
        this.subscription =
                session.topics().subscribe(leases, topic, channel, client.identity.messageTimeoutMillis(), this);
        client.state = Client.SUBSCRIBED;
    }

    void handle(Line line) {
        switch (line.command()) {
            case FIN -> {
                long id = line.id();
                if (holds(line, id)) {
                    leases.settle(id, false, Verdict.ACKNOWLEDGE);
                    client.finishCount++;
                }
            }
            case REQ -> {
                long id = line.id();
                long delayMillis = Math.min(line.number("timeout"), NsqOptions.MAX_DELAY_MILLIS);
                if (holds(line, id)) {
                    leases.defer(id, delayMillis);
                    client.requeueCount++;
                }
            }
            case TOUCH -> {
                long id = line.id();
                if (holds(line, id)) {
                    leases.renew(id, NsqOptions.MAX_MESSAGE_TIMEOUT_MILLIS);
                }
            }
            case RDY -> ready(line);
            default -> startClosing();
        }
    }

    void resume() {
        leases.resume();
    }

    ObjectNode describe() {
        return client.describe(subscription.heldCount());
    }

    @Override
    public boolean hasRoom() {
        return connection.takesDeliveries();
    }

    /** What sampling passes over is finished for the whole channel, as in nsqd. */
    @Override
    public void deliver(Delivery delivery, long id) {
        int sampleRate = client.identity.sampleRate();
        if (sampleRate > 0 && ThreadLocalRandom.current().nextInt(100) >= sampleRate) {
            leases.passOver(id);
        } else {
            client.messageCount++;
            connection.frames.message(delivery, id);
        }
    }

    @Override
    public void ended() {
        connection.hangUp("its channel was deleted");
    }

    @Override
    public void refused(Refusal refusal) {
        connection.closeWith(new NsqException(NsqException.UNAUTHORIZED, refusal.text()));
    }

    @Override
    public void failed(String reason) {
        connection.closeWith(new NsqException("E_SUB_FAILED", reason));
    }

    private void ready(Line line) {
        if (client.state == Client.CLOSING) {
            return;
        }
        long count = line.hasWord() ? line.number("count") : 1;
        if (count > NsqOptions.MAX_READY) {
            throw NsqException.invalid("RDY count " + count + " out of range 0-" + NsqOptions.MAX_READY);
        }
        setReady((int) count);
    }

    private void startClosing() {
        if (client.state == Client.CLOSING) {
            throw NsqException.invalid("cannot CLS in current state");
        }
        client.state = Client.CLOSING;
        setReady(0);
        // It waits for the commit, so that a client that has seen it knows its earlier FINs to be safe.
        connection.frames.response("CLOSE_WAIT");
    }

    private void setReady(int count) {
        client.readyCount = count;
        subscription.setWindow(count);
    }

    /** Answering a message that has timed out is the one mistake that leaves the connection open. */
    private boolean holds(Line line, long id) {
        boolean holds = leases.holds(id);
        if (!holds) {
            String shown = id == Line.UNKNOWN_ID ? "" : " " + HexFormat.of().toHexDigits(id);
            connection.frames.error(
                    "E_" + line.command() + "_FAILED " + line.command() + shown + " failed ID not in flight");
        }
        return holds;
    }

    private void timedOut(long id, long timeoutMillis) {
        leases.settle(id, false, Verdict.REQUEUE);
    }
}
