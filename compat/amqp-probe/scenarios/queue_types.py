"""Quorum queues and streams."""
from typing import Any

from pika.spec import Basic, Confirm, Queue

from amqp_wire import Channel, Probe, args
from scenarios.registry import scenario


@scenario
def quorum_queue_rules(p: Probe, ch: Channel) -> object:
    q = ch.queue(queue_type="quorum")
    cases: dict[str, Any] = {"durable": False, "exclusive": True, "auto_delete": True, "max_priority": 5}
    seen = {k: p.attempt(lambda c: c.queue(k, queue_type="quorum", **{k: v})) for k, v in cases.items()}
    return {**seen, **p.attempts(
        server_named=lambda c: c.call(Queue.Declare(queue="", durable=True, arguments=args(queue_type="quorum"))),
        redeclare_without_type=lambda c: c.queue(), global_qos=lambda c: (c.qos(1, True), c.consume(q)),
        delete_if_empty=lambda c: c.call(Queue.Delete(0, q, if_empty=True)))}


@scenario
def quorum_delivery_limit(p: Probe, ch: Channel) -> object:
    q, dead = ch.dead_lettering(queue_type="quorum", delivery_limit=2)
    ch.consume(q)
    ch.publish(q)
    deliveries = []
    for _ in range(3):
        (got,) = ch.events(1)
        deliveries.append([got.redelivered, got.headers])
        ch.send(Basic.Reject(got.delivery_tag, True))
    return {"deliveries": deliveries, "dead": ch.await_get(dead).headers}


@scenario
def quorum_default_delivery_limit(p: Probe, ch: Channel) -> object:
    q, deliveries = ch.filled("a", queue_type="quorum"), 0
    while deliveries < 30 and (got := ch.get(q)):
        deliveries += 1
        ch.send(Basic.Reject(got.delivery_tag, True))
    return deliveries


@scenario
def stream_rules(p: Probe, ch: Channel) -> object:
    q = ch.queue(queue_type="stream")
    return p.attempts(no_prefetch=lambda c: c.consume(q), no_ack=lambda c: (c.qos(1), c.consume(q, no_ack=True)),
                      get=lambda c: c.get(q), purge=lambda c: c.call(Queue.Purge(0, q)),
                      ttl=lambda c: c.queue("ttl", queue_type="stream", message_ttl=5))


@scenario
def stream_offsets(p: Probe, ch: Channel) -> object:
    def read(expected: int, **arguments: Any) -> object:
        c = p.channel()
        c.qos(10)
        c.consume(q, **arguments)
        events = c.events(expected)
        c.send(Basic.Ack(0, True))
        c.client.close()
        return [[e.body, e.headers] for e in events]
    q = ch.queue(queue_type="stream")
    ch.call(Confirm.Select())
    for body in "abc":
        ch.publish(q, body)
        ch.events(1)
    return {"first": read(3, stream_offset="first"), "offset_1": read(2, stream_offset=1), "default": read(0),
            "last": read(1, stream_offset="last"), "beyond_end": read(0, stream_offset=99)}
