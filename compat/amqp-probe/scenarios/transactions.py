"""Transactions."""
from pika.spec import Basic, Confirm, Tx

from amqp_wire import Channel, Probe
from scenarios.registry import scenario


@scenario
def tx_publishes_wait_for_commit(p: Probe, ch: Channel) -> object:
    q = ch.queue()
    ch.call(Tx.Select())
    ch.publish(q, "rolled back")
    ch.call(Tx.Rollback())
    ch.publish(q, "committed")
    ch.publish(p.name("none"), mandatory=True)
    before = [ch.count(q), len(ch.events())]
    ch.call(Tx.Commit())
    return {"before": before, "ahead_of_commit_ok": [e.NAME for e in ch.inbox], "after": ch.drain(q)}


@scenario
def tx_rollback_leaves_deliveries_unacked(p: Probe, ch: Channel) -> object:
    q = ch.filled("ab")
    ch.call(Tx.Select())
    for _ in range(2):
        ch.send(Basic.Ack(ch.take(q).delivery_tag))
    ch.call(Tx.Rollback())
    ready = ch.count(q)
    ch.send(Basic.Ack(1))
    ch.call(Tx.Commit())
    ch.send(Basic.Ack(2))
    ch.close()
    return [ready, p.channel().drain(q, 1)]


@scenario
def tx_misuse(p: Probe, ch: Channel) -> object:
    return p.attempts(commit=lambda c: c.call(Tx.Commit()), rollback=lambda c: c.call(Tx.Rollback()),
                      confirm_after_tx=lambda c: (c.call(Tx.Select()), c.call(Confirm.Select())),
                      tx_after_confirm=lambda c: (c.call(Confirm.Select()), c.call(Tx.Select())),
                      bad_ack_before_commit=lambda c: (c.call(Tx.Select()), c.send(Basic.Ack(7))))
