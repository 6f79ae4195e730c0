"""Settlement, and the four outcomes in both directions."""
from typing import Any

from client import SETTLED, UNSETTLED, Delivery, Session
from codec import composite, message, shown, symbolic
from fixture import Probe, address_of, outcome
from scenarios.registry import for_each_queue_type, scenario


def history(delivery: Delivery) -> object:
    """What a delivery says of earlier ones. Times lose their value."""
    annotations = delivery.annotations
    for death in annotations.get(":x-opt-deaths", {}).get("array", []):
        for key in (":first-time", ":last-time"):
            death[key] = death[key].split(":")[0]
    return {"body": delivery.body, "header": delivery.header, "annotations": annotations}


def dead_lettering(p: Probe, kind: str, **arguments: Any) -> tuple[str, str]:
    queue, dead = p.old.dead_lettering(queue_type=kind, **arguments)
    return address_of(queue), address_of(dead)


@scenario
def sender_settle_modes(p: Probe, s: Session) -> object:
    queue = p.queue()
    mixed = s.sender(queue)
    settled = mixed.post(message(), settled=True)

    def against_the_mode(mode: int) -> object:
        def action(s: Session) -> None:
            sender = s.sender(queue, snd_settle_mode=mode)
            sender.post(message(), settled=mode != SETTLED)
            sender.await_refusal()
        return p.tried(action)
    return {"unsettled": mixed.send(), "settled_is_answered": settled in s.outcomes, "ready": p.ready(2),
            "settled_on_unsettled_link": against_the_mode(UNSETTLED),
            "unsettled_on_settled_link": against_the_mode(SETTLED)}


@for_each_queue_type
def receiver_settle_modes(p: Probe, s: Session, kind: str) -> object:
    queue = p.filled("ab", queue_type=kind)
    seen = {}
    for name, mode in (("settled", SETTLED), ("unsettled", UNSETTLED)):
        receiver = s.receiver(queue, 1, snd_settle_mode=mode)
        first = receiver.next().first
        seen[name] = [bool(first.settled), first.pick("delivery_id", "message_format")]
        receiver.detach()
    return {**seen, "left": s.receiver(queue, 10).bodies(1)}


@for_each_queue_type
def accepted_ranges(p: Probe, s: Session, kind: str) -> object:
    queue = p.filled("abcde", queue_type=kind)
    receiver = s.receiver(queue, 5)
    a, b, _, d, e = deliveries = receiver.take(5)
    b.settle(last=d)
    b.settle("released")
    s.send("disposition", role=True, first=e.id + 1, last=e.id + 2 ** 30, settled=True, state=composite("accepted"))
    a.settle(settled=False)
    receiver.wait(lambda: s.settled_by_sender)
    receiver.detach()
    return {"distinct_tags": len({bytes(d.first.delivery_tag) for d in deliveries}),
            "settled_by_the_broker": s.settled_by_sender[0].pick("first", "settled", "state"),
            "left": s.receiver(queue, 10).bodies(1)}


@for_each_queue_type
def released(p: Probe, s: Session, kind: str) -> object:
    receiver = s.receiver(p.filled("a", queue_type=kind), 10)
    first = receiver.next()
    first.settle("released")
    return {"first": history(first), "again": history(receiver.next())}


@for_each_queue_type
def rejected(p: Probe, s: Session, kind: str) -> object:
    queue, dead = dead_lettering(p, kind)
    s.sender(queue).send(header={"durable": True, "ttl": 600_000})
    s.receiver(queue, 10).next().settle("rejected", error=composite("error", condition="app:bad", description="no"))
    return history(s.receiver(dead, 1).next())


@for_each_queue_type
def modified(p: Probe, s: Session, kind: str) -> object:
    queue, dead = dead_lettering(p, kind)
    s.sender(queue).send(annotations={"x-opt-kept": "old", "x-opt-reason": "old"})
    receiver = s.receiver(queue, 10)
    delivery, seen = receiver.next(), {}
    steps: dict[str, Any] = {
        "plain": {}, "failed": {"delivery_failed": True},
        "annotated": {"message_annotations": symbolic({"x-opt-reason": "busy", "x-opt-tries": 3})},
        "failed_and_annotated": {"delivery_failed": True, "message_annotations": symbolic({"x-opt-tries": 4})}}
    for name, fields in steps.items():
        delivery.settle("modified", **fields)
        delivery = receiver.next()
        seen[name] = history(delivery)
    delivery.settle("modified", delivery_failed=True, undeliverable_here=True,
                    message_annotations=symbolic({"x-opt-reason": "hopeless"}))
    return {**seen, "undeliverable": history(s.receiver(dead, 1).next())}


@scenario
def modified_annotations_reach_0_9_1(p: Probe, s: Session) -> object:
    receiver = s.receiver(p.filled("a", queue_type="quorum"), 1)
    receiver.next().settle("modified", delivery_failed=True, message_annotations=symbolic({"x-opt-reason": "busy"}))
    event = p.old.await_get(p.name("q"))
    return [event.redelivered, event.headers]


@scenario
def odd_dispositions(p: Probe, s: Session) -> object:
    def after(name: str, state: object, settled: bool = True) -> object:
        def action(s: Session) -> None:
            delivery = s.receiver(p.filled("a", name, queue_type="quorum"), 1).next()
            s.send("disposition", role=True, first=delivery.id, settled=settled, state=state)
            s.sync()
        return p.tried(action)
    return {"no_state": after("a", None),
            "received": after("b", composite("received", section_number=0, section_offset=0), False),
            "annotation_without_x": after("c", composite("modified", message_annotations=symbolic({"reason": "r"})))}


@for_each_queue_type
def unsettled_come_back(p: Probe, s: Session, kind: str) -> object:
    seen = {}
    for ending in ("detach", "end", "close", "socket"):
        queue = p.filled("a", ending, queue_type=kind)
        other = p.session()
        receiver = other.receiver(queue, 1)
        receiver.next()
        endings: dict[str, Any] = {"detach": receiver.detach, "end": other.end, "close": other.connection.close,
                                   "socket": other.connection.sock.close}
        endings[ending]()
        seen[ending] = s.receiver(queue, 1).next().header
    return seen


@scenario
def delivery_limit(p: Probe, s: Session) -> object:
    queue, dead = dead_lettering(p, "quorum", delivery_limit=1)
    s.sender(queue).send()
    receiver = s.receiver(queue, 10)
    for _ in range(2):
        receiver.next().settle("modified", delivery_failed=True)
    return history(s.receiver(dead, 1).next())


@scenario
def time_to_live(p: Probe, s: Session) -> object:
    queue, dead = dead_lettering(p, "classic")
    s.sender(queue).send(header={"ttl": 1})
    return history(s.receiver(dead, 1).next())


@scenario
def full_queue(p: Probe, s: Session) -> object:
    sender = s.sender(p.queue(max_length=1, overflow="reject-publish"))
    seen = [sender.send(), sender.send()]
    s.receiver(address_of(p.name("q")), 1, snd_settle_mode=SETTLED).next()
    return [*seen, outcome(sender.send)]


@scenario
def message_priority(p: Probe, s: Session) -> object:
    queue = p.queue(max_priority=9)
    sender = s.sender(queue)
    for priority in (1, None, 9, 5):
        sender.send(str(priority), header={"durable": True, "priority": priority})
    return [[d.body, shown(d.section("header").priority)] for d in s.receiver(queue, 10).take(4)]
