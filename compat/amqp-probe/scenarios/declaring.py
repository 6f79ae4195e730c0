"""Declaring and deleting."""
import time
from typing import Any

from pika import data
from pika.spec import Basic, Exchange, Queue

from amqp_wire import Channel, Probe, marks, poll
from scenarios.registry import scenario


@scenario
def queue_redeclare(p: Probe, ch: Channel) -> object:
    ch.queue(max_length=5)
    changes: dict[str, dict[str, Any]] = {
        "same": {}, "durable": {"durable": False}, "auto_delete": {"auto_delete": True},
        "exclusive": {"exclusive": True}, "other_value": {"max_length": 6}, "added": {"message_ttl": 9},
        "unknown_added": {"colour": "red"}, "type_classic": {"queue_type": "classic"},
        "type_quorum": {"queue_type": "quorum"}, "wider_integer": {"max_length": data.long(5)}}
    base: dict[str, Any] = {"max_length": 5}
    seen = {name: p.attempt(lambda c: c.queue(**(base | change))) for name, change in changes.items()}
    return {**seen, "dropped": p.attempt(lambda c: c.queue())}


@scenario
def arguments_that_count_in_a_redeclare(p: Probe, ch: Channel) -> object:
    values: dict[str, Any] = {
        "expires": 60_000, "message_ttl": 9, "max_length": 5, "max_length_bytes": 500, "overflow": "reject-publish",
        "dead_letter_exchange": "", "single_active_consumer": True, "max_priority": 5, "delivery_limit": 3,
        "max_age": "1h", "consumer_timeout": 600_000, "queue_mode": "lazy", "queue_version": 2,
        "queue_master_locator": "client-local", "queue_leader_locator": "balanced", "max_in_memory_length": 5,
        "max_in_memory_bytes": 500, "quorum_initial_group_size": 1}

    def refused(kind: str, name: str, cases: dict[str, dict[str, Any]]) -> list[str]:
        return [key for key, given in cases.items()
                if p.attempt(lambda c: c.queue(name, queue_type=kind, **given)) != "ok"]
    seen = {}
    for kind in ("classic", "quorum"):
        ch.queue(kind, queue_type=kind)
        # A quorum queue compares its timeout as RabbitMQ 4.3 does, and the recording's does not.
        added = {key: {key: value} for key, value in values.items() if (kind, key) != ("quorum", "consumer_timeout")}
        seen[f"added to {kind}"] = refused(kind, kind, added)
    whole: dict[str, dict[str, Any]] = {
        "classic": {"queue_mode": "lazy", "consumer_timeout": 600_000, "colour": "red"},
        "quorum": {"quorum_initial_group_size": 1, "dead_letter_strategy": "at-most-once"},
        "stream": {"max_age": "1h", "stream_max_segment_size_bytes": 500_000, "initial_cluster_size": 1,
                   "queue_leader_locator": "balanced", "consumer_timeout": 600_000}}
    for kind, given in whole.items():
        ch.queue("whole-" + kind, queue_type=kind, **given)
        less = {key: {other: given[other] for other in given if other != key} for key in given}
        seen[f"left out of {kind}"] = refused(kind, "whole-" + kind, less)
    return seen


@scenario
def queue_argument_validation(p: Probe, ch: Channel) -> object:
    cases: list[tuple[str, Any]] = [
        ("message_ttl", -1), ("message_ttl", "5"), ("message_ttl", 0), ("expires", 0), ("max_length", -1),
        ("max_priority", 256), ("overflow", "bogus"), ("dead_letter_routing_key", "k"), ("queue_mode", "lazy"),
        ("dead_letter_exchange", "absent"), ("single_active_consumer", 1), ("delivery_limit", 1), ("colour", 1)]
    return {f"{k}={v!r}": p.attempt(lambda c: c.queue(f"q{i}", **{k: v})) for i, (k, v) in enumerate(cases)}


@scenario
def exchange_redeclare(p: Probe, ch: Channel) -> object:
    x = ch.exchange()
    return p.attempts(same=lambda c: c.exchange(), type=lambda c: c.exchange("topic"),
                      durable=lambda c: c.exchange(durable=True), internal=lambda c: c.exchange(internal=True),
                      auto_delete=lambda c: c.exchange(auto_delete=True),
                      alternate=lambda c: c.exchange(arguments={"alternate-exchange": x}),
                      unknown_argument=lambda c: c.exchange(arguments={"colour": "red"}),
                      passive_other_type=lambda c: c.exchange("bogus", passive=True),
                      unknown_type=lambda c: c.exchange("bogus", "y"))


@scenario
def reserved_names(p: Probe, ch: Channel) -> object:
    names = ("amq.direct", "amq.fanout", "amq.topic", "amq.headers", "amq.match", "amq.rabbitmq.trace",
             "amq.rabbitmq.log")
    seen: dict[str, object] = {"predeclared": [name for name in names if p.exists(Exchange, name)]}
    return {**seen, **p.attempts(
        new_queue=lambda c: c.call(Queue.Declare(queue="amq." + p.name("q"), exclusive=True)),
        new_exchange=lambda c: c.call(Exchange.Declare(0, "amq." + p.name("x"), "direct")),
        redeclare=lambda c: c.call(Exchange.Declare(0, "amq.direct", "direct", durable=True)),
        delete=lambda c: c.call(Exchange.Delete(exchange="amq." + p.name("x"))))}


@scenario
def default_exchange(p: Probe, ch: Channel) -> object:
    q, x = ch.queue(), ch.exchange()
    return p.attempts(declare=lambda c: c.call(Exchange.Declare(0, "", "direct", durable=True)),
                      passive=lambda c: c.call(Exchange.Declare(0, "", "direct", passive=True)),
                      delete=lambda c: c.call(Exchange.Delete(exchange="")),
                      bind=lambda c: c.bind(q, "", "k"), unbind=lambda c: c.unbind(q, "", q),
                      as_destination=lambda c: c.call(Exchange.Bind(0, "", x)))


@scenario
def missing_queues_and_exchanges(p: Probe, ch: Channel) -> object:
    q, x, none = ch.queue(), ch.exchange(), p.name("none")
    return p.attempts(passive=lambda c: c.count(none), get=lambda c: c.get(none), consume=lambda c: c.consume(none),
                      purge=lambda c: c.call(Queue.Purge(0, none)), publish=lambda c: c.publish("k", exchange=none),
                      bind_queue=lambda c: c.bind(none, x), bind_exchange=lambda c: c.bind(q, none),
                      unbind=lambda c: c.unbind(none, none), cancel=lambda c: c.call(Basic.Cancel("none")),
                      delete_queue=lambda c: c.call(Queue.Delete(0, none)),
                      delete_exchange=lambda c: c.call(Exchange.Delete(0, none)))


@scenario
def empty_queue_name_means_last_declared(p: Probe, ch: Channel) -> object:
    x, q = ch.exchange(), ch.call(Queue.Declare(queue="", exclusive=True)).queue
    ch.bind("", x, "")
    ch.publish("", "empty key", x)
    ch.publish(q, "queue name as key", x)
    return {"prefix": q[:8], "got": marks(iter(lambda: ch.get(""), None)),
            "none_declared": p.attempt(lambda c: c.get("")), "passive": p.attempt(lambda c: (c.queue(), c.count(""))),
            "newlines": ch.call(Queue.Declare(queue=p.name("a\r\nb"), exclusive=True)).queue}


@scenario
def exclusive_queue(p: Probe, ch: Channel) -> object:
    q = ch.queue(exclusive=True)
    seen = p.attempts(declare=lambda c: c.queue(exclusive=True), passive=lambda c: c.count(q), get=lambda c: c.get(q),
                      consume=lambda c: c.consume(q), bind=lambda c: c.bind(q, "amq.direct"),
                      purge=lambda c: c.call(Queue.Purge(0, q)), delete=lambda c: c.call(Queue.Delete(0, q)),
                      publish=lambda c: c.publish(q))
    ch.close()
    left = ch.client.channel().drain(q, 1)
    ch.client.close()
    return seen | {"after_channel_close": left, "exists_after_connection_close": p.exists(Queue, q)}


@scenario
def conditional_deletes(p: Probe, ch: Channel) -> object:
    q, x = ch.filled("abc"), ch.exchange()
    ch.bind(q, x)
    ch.qos(1)
    ch.consume(q)
    ch.events(1)
    seen = p.attempts(if_empty=lambda c: c.call(Queue.Delete(0, q, if_empty=True)),
                      if_unused=lambda c: c.call(Queue.Delete(0, q, if_unused=True)),
                      exchange_if_unused=lambda c: c.call(Exchange.Delete(0, x, if_unused=True)))
    return {**seen, "deleted_count": ch.call(Queue.Delete(0, q)).message_count}


@scenario
def auto_delete_queue(p: Probe, ch: Channel) -> object:
    q = ch.filled("ab", auto_delete=True)
    seen = {"get": p.attempt(lambda c: c.get(q)), "after_get": p.exists(Queue, q)}
    for tag in "12":
        ch.consume(q, tag)
    for tag in "12":
        ch.call(Basic.Cancel(tag))
        seen["after_cancel_" + tag] = poll(lambda: p.exists(Queue, q), tag == "1")
    return seen


@scenario
def auto_delete_exchange(p: Probe, ch: Channel) -> object:
    x, y, q = ch.exchange(auto_delete=True), ch.exchange(name="y", auto_delete=True), ch.queue()
    ch.call(Exchange.Bind(0, y, x))
    ch.bind(q, y, "1")
    ch.bind(q, y, "2")
    ch.unbind(q, y, "1")
    one_left = [p.exists(Exchange, x), p.exists(Exchange, y)]
    ch.call(Queue.Delete(0, q))
    return {"one_binding_left": one_left, "queue_deleted": [p.exists(Exchange, x), p.exists(Exchange, y)]}


@scenario
def queue_expires(p: Probe, ch: Channel) -> object:
    (idle, dead), consumed = ch.dead_lettering(expires=1500), ch.queue("consumed", expires=1500)
    ch.consume(consumed)
    time.sleep(0.9)
    ch.publish(idle)  # must not renew the lease
    time.sleep(1.2)
    return {"published_to": p.exists(Queue, idle), "consumed": p.exists(Queue, consumed), "dead": ch.count(dead)}


@scenario
def non_durable_queue_is_shared(p: Probe, ch: Channel) -> object:
    q = ch.filled("a", durable=False)
    return p.channel().drain(q, 1)
