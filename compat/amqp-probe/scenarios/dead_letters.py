"""Expiry, limits and dead letters."""
import time
from typing import Any

from pika.spec import Basic, Confirm

from amqp_wire import Channel, Probe, marks, poll
from scenarios.registry import scenario


@scenario
def ttl_zero_needs_a_ready_consumer(p: Probe, ch: Channel) -> object:
    q, dead = ch.dead_lettering()
    ch.publish(q, "nobody waiting", expiration="0")
    expired = ch.drain(dead, 1)
    ch.consume(q)
    ch.publish(q, "consumer waiting", expiration="0")
    return [expired, marks(ch.events(1))]


@scenario
def messages_expire_only_at_the_head(p: Probe, ch: Channel) -> object:
    q, dead = ch.dead_lettering()
    ch.publish(q, "long", expiration="60000")
    ch.publish(q, "short", expiration="20")
    time.sleep(0.2)
    return {"counts": [ch.count(q), ch.count(dead)], "ready": ch.drain(q), "dead": ch.drain(dead, 1)}


@scenario
def requeue_keeps_the_original_deadline(p: Probe, ch: Channel) -> object:
    q, dead = ch.dead_lettering(message_ttl=300)
    ch.consume(q, "c")
    ch.publish(q, expiration="60000")
    ch.events(1)
    ch.call(Basic.Cancel("c"))
    time.sleep(0.4)
    while_unacked = ch.count(dead)
    ch.send(Basic.Reject(1, True))
    return {"dead_while_unacked": while_unacked, "ready": ch.drain(q), "dead": ch.drain(dead, 1)}


@scenario
def x_death_after_reject(p: Probe, ch: Channel) -> object:
    x, dlx = ch.exchange(), ch.exchange("fanout", "dlx")
    q, dead = ch.bind(ch.queue(dead_letter_exchange=dlx), x, "k"), ch.bind(ch.queue("dead"), dlx)
    ch.publish("k", exchange=x, headers={"own": 1, "CC": ["cc"], "BCC": ["bcc"]})
    ch.send(Basic.Reject(ch.take(q).delivery_tag, False))
    got = ch.await_get(dead)
    return [got.exchange, got.routing_key, got.redelivered, got.headers]


@scenario
def x_death_after_expiry(p: Probe, ch: Channel) -> object:
    q, dead = ch.dead_lettering()
    ch.publish(q, expiration="10", headers={"CC": ["cc"]})
    got = ch.await_get(dead)
    return [got.routing_key, got.props.expiration, got.headers]


@scenario
def x_death_counts_in_a_retry_loop(p: Probe, ch: Channel) -> object:
    work = ch.queue("work", dead_letter_exchange="", dead_letter_routing_key=p.name("wait"))
    ch.queue("wait", message_ttl=10, dead_letter_exchange="", dead_letter_routing_key=work)
    ch.publish(work)
    for _ in range(3):
        ch.send(Basic.Reject(ch.await_get(work).delivery_tag, False))
    return ch.await_get(work).headers


@scenario
def x_death_sent_by_a_client(p: Probe, ch: Channel) -> object:
    q, dead = ch.dead_lettering()
    headers = None
    for _ in range(2):
        ch.publish(q, headers=headers)
        ch.send(Basic.Reject(ch.take(q).delivery_tag, False))
        got = ch.await_get(dead, True)
        headers = got.props.headers
    return got.headers["x-death"]


@scenario
def dead_letter_cycle_without_reject_is_dropped(p: Probe, ch: Channel) -> object:
    dlx = ch.exchange("fanout")
    loop, witness = ch.bind(ch.queue(message_ttl=10, dead_letter_exchange=dlx), dlx), ch.bind(ch.queue("witness"), dlx)
    ch.publish(loop)
    time.sleep(0.2)
    return {"witness": ch.drain(witness, 1), "loop": ch.count(loop)}


@scenario
def overflow_modes(p: Probe, ch: Channel) -> object:
    def overflow(mode: str, kind: str) -> object:
        c = p.channel()
        q, dead = c.dead_lettering(kind + mode, max_length=2, overflow=mode, queue_type=kind)
        c.call(Confirm.Select())
        confirms = []
        for body in "abcd":
            c.publish(q, body)
            confirms += [e.NAME for e in c.events(1)]
        letters = iter(lambda: c.get(dead), None)
        return {"confirms": confirms, "kept": c.drain(q),
                "dead": [[e.body, e.headers["x-first-death-reason"]] for e in letters]}
    return {f"{kind} {mode}": overflow(mode, kind) for mode, kind in (
        ("drop-head", "classic"), ("reject-publish", "classic"), ("reject-publish-dlx", "classic"),
        ("reject-publish", "quorum"))}


@scenario
def one_full_queue_nacks_the_publish(p: Probe, ch: Channel) -> object:
    x = ch.exchange("fanout")
    full, roomy = ch.bind(ch.queue(max_length=1, overflow="reject-publish"), x), ch.bind(ch.queue("roomy"), x)
    ch.call(Confirm.Select())
    for body in "ab":
        ch.publish("", body, x)
    return [ch.confirms(2), ch.drain(full), ch.drain(roomy)]


@scenario
def length_limits_count_ready_bodies(p: Probe, ch: Channel) -> object:
    q, sized_q = ch.filled("ab", max_length=2), ch.queue("bytes", max_length_bytes=4)
    ch.get(q)
    ch.publish(q, "c")
    beside_unacked = poll(lambda: ch.count(q), 2)
    ch.send(Basic.Reject(1, True))
    for body in ("aa", "bb", "c"):
        ch.publish(sized_q, body, message_id="not counted")
    return {"beside_unacked": beside_unacked, "after_requeue": ch.drain(q), "bytes": ch.drain(sized_q)}


@scenario
def message_priorities(p: Probe, ch: Channel) -> object:
    def order(name: str, **options: Any) -> list[str]:
        q = ch.queue(name, **options)
        for priority in (None, 1, 0, 5, 9, 3, 200):
            ch.publish(q, str(priority), priority=priority)
        return ch.drain(q, 7)
    return {"plain": order("1"), "max_5": order("2", max_priority=5), "quorum": order("3", queue_type="quorum")}
