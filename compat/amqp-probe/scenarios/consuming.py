"""Consuming and acknowledging."""
import contextlib

from pika.spec import Basic, Queue

from amqp_wire import Action, Channel, Closed, Method, Probe, by_consumer, marks
from scenarios.registry import scenario


@scenario
def unknown_delivery_tags(p: Probe, ch: Channel) -> object:
    q = ch.filled("abcd")
    return p.attempts(ack=lambda c: c.send(Basic.Ack(7)), reject=lambda c: c.send(Basic.Reject(7)),
                      ack_zero=lambda c: c.send(Basic.Ack(0)), ack_zero_multiple=lambda c: c.send(Basic.Ack(0, True)),
                      multiple_beyond=lambda c: (c.get(q), c.send(Basic.Ack(7, True))),
                      twice=lambda c: (c.get(q), c.send(Basic.Ack(1)), c.send(Basic.Ack(1))),
                      auto_acked=lambda c: (c.get(q, True), c.send(Basic.Ack(1))))


@scenario
def multiple_flag(p: Probe, ch: Channel) -> object:
    def left_after(name: str, *methods: Method) -> list[str]:
        c = p.channel()
        q = c.filled("abcd", name)
        for method in [Basic.Get(0, q)] * 3 + list(methods):
            c.send(method)
        c.send(Basic.Recover(True))
        while c.reply().NAME != "Basic.RecoverOk":
            pass
        return c.drain(q)
    return {"ack_all": left_after("1", Basic.Ack(0, True)), "ack_two": left_after("2", Basic.Ack(2, True)),
            "nack_all": left_after("3", Basic.Nack(0, True, False)),
            "over_gap": left_after("4", Basic.Ack(2), Basic.Nack(3, True, False))}


@scenario
def requeue_order(p: Probe, ch: Channel) -> object:
    def order(kind: str) -> list[str]:
        q = ch.filled("abcd", kind, queue_type=kind)
        tags = [ch.take(q).delivery_tag for _ in range(3)]
        for index in (2, 0, 1):
            ch.send(Basic.Reject(tags[index], True))
        return ch.drain(q, 4)
    return {kind: order(kind) for kind in ("classic", "quorum")}


@scenario
def unacked_return_when_channel_ends(p: Probe, ch: Channel) -> object:
    def after(name: str, end: Action) -> list[str]:
        q, other = ch.filled("abc", name), p.channel()
        other.qos(2)
        other.consume(q)
        other.events(2)
        with contextlib.suppress(Closed):
            end(other)
        return ch.drain(q, 3)
    return {"close": after("1", Channel.close), "socket": after("2", lambda c: c.client.sock.close()),
            "channel_error": after("3", lambda c: c.get(p.name("none")))}


@scenario
def cancel_keeps_unacked(p: Probe, ch: Channel) -> object:
    q = ch.filled("ab")
    ch.consume(q, "c")
    ch.events(2)
    ch.call(Basic.Cancel("c"))
    ready = ch.count(q)
    ch.send(Basic.Ack(1))
    ch.close()
    return [ready, p.channel().drain(q, 1)]


@scenario
def delivery_tags_count_per_channel(p: Probe, ch: Channel) -> object:
    q = ch.filled("abc")
    tags = [ch.take(q, True).delivery_tag, ch.take(q).delivery_tag]
    generated = ch.consume(q)
    tags += [e.delivery_tag for e in ch.events(1)]
    ch.call(Basic.Recover(True))
    again = ch.events(2)
    return [tags, marks(again), [e.delivery_tag for e in again], generated[:9]]


@scenario
def counts_and_purge_skip_unacked(p: Probe, ch: Channel) -> object:
    q = ch.filled("abc")
    seen = {"get_ok": ch.take(q).message_count, "declare_ok": ch.count(q),
            "purge_ok": ch.call(Queue.Purge(0, q)).message_count}
    ch.send(Basic.Reject(1, True))
    return {**seen, "left": ch.drain(q, 1)}


@scenario
def prefetch_is_fixed_when_consuming_starts(p: Probe, ch: Channel) -> object:
    q = ch.filled("abcdefgh")
    ch.qos(1)
    ch.consume(q, "1")
    ch.qos(2)
    ch.consume(q, "2")
    seen: dict[str, object] = {"first": by_consumer(ch.events(3)), "get_ignores_it": ch.take(q).body}
    ch.send(Basic.Ack(1))
    seen["after_ack"] = by_consumer(ch.events(1))
    ch.consume(q, "3", no_ack=True)
    return seen | {"no_ack_ignores_it": by_consumer(ch.events(3))}


@scenario
def global_prefetch_is_shared_and_live(p: Probe, ch: Channel) -> object:
    queues = [ch.filled("abc", name) for name in "12"]
    ch.qos(2, True)
    for q in queues:
        ch.consume(q)
    first = len(ch.events(2))
    ch.qos(5, True)
    return [first, len(ch.events(3))]


@scenario
def global_prefetch_and_consumers_without_acks(p: Probe, ch: Channel) -> object:
    free, held = ch.filled("abc", "free"), ch.filled("1", "held")
    ch.qos(1, True)
    ch.consume(free, "free", no_ack=True)
    seen = {"alone": by_consumer(ch.events(3))}
    ch.consume(held, "held")
    (taken,) = ch.events(1)
    for body in "de":
        ch.publish(free, body)
    seen["while_used_up"] = by_consumer(ch.events())
    ch.send(Basic.Ack(taken.delivery_tag))
    return seen | {"after_ack": by_consumer(ch.events(2 - len(seen["while_used_up"])))}


@scenario
def consumer_conflicts(p: Probe, ch: Channel) -> object:
    shared, held = ch.queue("shared"), ch.queue("held")
    ch.consume(shared, "c")
    ch.consume(held, exclusive=True)
    return p.attempts(tag_on_other_channel=lambda c: c.consume(shared, "c"),
                      tag_twice=lambda c: (c.consume(shared, "c"), c.consume(shared, "c")),
                      exclusive_on_used=lambda c: c.consume(shared, exclusive=True),
                      join_exclusive=lambda c: c.consume(held), get_beside_exclusive=lambda c: c.get(held))


@scenario
def round_robin_and_consumer_priority(p: Probe, ch: Channel) -> object:
    q = ch.queue()
    ch.consume(q, "low1")
    ch.consume(q, "low2")
    ch.qos(2)
    ch.consume(q, "high", priority=5)
    for body in "abcdef":
        ch.publish(q, body)
    return by_consumer(ch.events(6))


@scenario
def single_active_consumer(p: Probe, ch: Channel) -> object:
    q = ch.queue(single_active_consumer=True)
    for tag in "123":
        ch.consume(q, tag)
    for body in "ab":
        ch.publish(q, body)
    seen: dict[str, object] = {
        "first": by_consumer(ch.events(2)), "count": ch.call(Queue.Declare(queue=q, passive=True)).consumer_count}
    ch.call(Basic.Cancel("1"))
    ch.publish(q, "c")
    return seen | {"after_cancel": by_consumer(ch.events(1))} | p.attempts(
        exclusive=lambda c: c.consume(q, exclusive=True), get=lambda c: c.get(q))


@scenario
def single_active_consumer_of_higher_priority(p: Probe, ch: Channel) -> object:
    def takers(kind: str) -> object:
        c = p.channel()
        q = c.queue(kind, queue_type=kind, single_active_consumer=True)
        c.qos(5)
        c.consume(q, "low")
        c.publish(q, "a")
        c.events(1)
        c.consume(q, "high", priority=9)
        c.publish(q, "b")
        before = c.events(1 if kind == "classic" else 0)
        c.send(Basic.Ack(0, True))
        c.publish(q, "c")
        after = c.events(2 - len(before))
        c.send(Basic.Ack(0, True))
        c.call(Basic.Cancel("high"))
        c.publish(q, "d")
        return [by_consumer(events) for events in (before, after, c.events(1))]
    return {kind: takers(kind) for kind in ("classic", "quorum")}


@scenario
def queue_delete_cancels_consumers(p: Probe, ch: Channel) -> object:
    q, unaware = ch.filled("a"), p.channel(capabilities=())
    ch.consume(q, "c")
    ch.events(1)
    unaware.consume(q)
    p.channel().call(Queue.Delete(0, q))
    notices = [[e.NAME, e.consumer_tag, e.nowait] for e in ch.events(1)]
    ch.send(Basic.Ack(1))
    return {"notices": notices, "without_capability": len(unaware.events()), "tag_reused": ch.consume(ch.queue(), "c")}
