"""Routing."""
import struct
from typing import Any

from pika import data
from pika.spec import Basic, Confirm, Exchange, Queue

from amqp_wire import REPLY_TO, Channel, Probe, args, poll, sized
from scenarios.registry import scenario


@scenario
def topic_matching(p: Probe, ch: Channel) -> object:
    keys = ["", ".", "..", "a", "a.", ".a", "a.b", "a..b", "a.b.c", "b.a.b", "a*", "*", "#"]
    patterns = ["", "#", "*", "#.#", "*.*", "#.*", "*.#.*", "a.#", "a.*", "#.b", "a.*.b", "a.#.b", "#.a.#", "a*", "."]
    x, q, seen = ch.exchange("topic"), ch.queue(), {}
    for pattern in patterns:
        ch.bind(q, x, pattern)
        for key in keys:
            ch.publish(key, key, x)
        seen[pattern] = ch.drain(q)
        ch.unbind(q, x, pattern)
    return seen


@scenario
def headers_matching(p: Probe, ch: Channel) -> object:
    messages = {"none": None, "a": {"a": 1}, "ab": {"a": 1, "b": 2}, "a_long": {"a": data.long(1)},
                "a_text": {"a": "1"}, "x": {"x-k": 3}, "ax": {"a": 1, "x-k": 3}}
    bindings = {"default": {"a": 1, "b": 2}, "void_value": {"a": None},
                "all_empty": args(match="all"), "any_empty": args(match="any")}
    bindings.update({mode: {"a": 1, **args(match=mode, k=3)} for mode in ("all", "any", "all-with-x", "any-with-x")})
    x, q = ch.exchange("headers"), ch.queue()
    seen: dict[str, object] = {}
    for name, arguments in bindings.items():
        ch.bind(q, x, "", arguments)
        for body, headers in messages.items():
            ch.publish("ignored", body, x, headers=headers)
        seen[name] = ch.drain(q)
        ch.unbind(q, x, "", arguments)
    return seen | {"bad_mode": p.attempt(lambda c: c.bind(q, x, "", args(match="some")))}


@scenario
def binding_identity_includes_arguments(p: Probe, ch: Channel) -> object:
    x, q, seen = ch.exchange(), ch.queue(), []
    for arguments in (None, None, {"n": 1}):
        ch.bind(q, x, "k", arguments)
    for arguments in ({"n": 2}, None, {"n": 1}):
        ch.unbind(q, x, "k", arguments)
        ch.publish("k", exchange=x)
        seen.append(len(ch.drain(q)))
    return seen


@scenario
def exchange_cycle_delivers_once(p: Probe, ch: Channel) -> object:
    x, y, q = ch.exchange("fanout"), ch.exchange("topic", "y", internal=True), ch.queue()
    for destination, source in ((y, x), (x, y), (x, x)):
        ch.call(Exchange.Bind(0, destination, source, "#"))
        ch.bind(q, source, "#")
    ch.publish("k", exchange=x)
    return {"exchange": ch.take(q).exchange, "extra": ch.drain(q),
            "publish_to_internal": p.attempt(lambda c: c.publish("k", exchange=y))}


@scenario
def alternate_exchange(p: Probe, ch: Channel) -> object:
    fallback, dead_end = ch.exchange(name="fallback"), ch.exchange(name="dead-end")
    x = ch.exchange(arguments={"alternate-exchange": fallback})
    q = ch.bind(ch.queue(), fallback, "caught")
    ch.bind(q, fallback, "bound")
    ch.call(Exchange.Bind(0, dead_end, x, "bound"))
    for key in ("caught", "lost", "bound"):
        ch.publish(key, key, x, mandatory=True)
    first = ch.take(q)
    return {"caught": [first.exchange, first.routing_key], "rest": ch.drain(q),
            "returned": [e.body for e in ch.events(2)]}


@scenario
def cc_and_bcc(p: Probe, ch: Channel) -> object:
    a, b, c = (ch.queue(name) for name in "abc")
    ch.publish(a, headers={"CC": [b, a], "BCC": [c]})
    copies = [ch.take(q) for q in (a, b, c)]
    return {"copies": [[e.routing_key, e.headers, e.message_count] for e in copies],
            "not_an_array": p.attempt(lambda other: other.publish(a, headers={"CC": b}))}


@scenario
def return_comes_before_confirm(p: Probe, ch: Channel) -> object:
    ch.publish(p.name("none"), "before confirm mode")
    ch.call(Confirm.Select())
    ch.publish(p.name("none"), "lost", mandatory=True, message_id="id")
    returned, confirm = ch.events(2)
    ch.call(Confirm.Select())
    ch.publish(p.name("none"), "silently dropped")
    return [vars(returned.method), returned.body, returned.props.message_id,
            [[e.NAME, e.delivery_tag] for e in [confirm] + ch.events(1)]]


@scenario
def direct_reply_to(p: Probe, ch: Channel) -> object:
    q, server = ch.queue(), p.channel()
    ch.consume(REPLY_TO, "c", no_ack=True)
    ch.publish(q, reply_to=REPLY_TO)
    address = server.await_get(q).props.reply_to
    server.publish(address, "answer", mandatory=True)
    replies = [[e.consumer_tag, e.body, e.routing_key == address] for e in ch.events(1)]
    seen: dict[str, object] = {
        "rewritten": address.startswith(REPLY_TO + "."), "replies": replies, "returns": len(server.events()),
        "declarable": p.exists(Queue, address)}
    ch.call(Basic.Cancel("c"))
    return seen | {"declarable_after_cancel": p.exists(Queue, address)} | p.attempts(
        with_acks=lambda c: c.consume(REPLY_TO), no_consumer=lambda c: c.publish(q, reply_to=REPLY_TO),
        two_consumers=lambda c: [c.consume(REPLY_TO, no_ack=True) for _ in range(2)])


def hash_owners(ch: Channel, x: str, queues: list[str], messages: list[dict[str, Any]]) -> str:
    """For each message, the number of the queue that got it."""
    for number, message in enumerate(messages):
        fields: dict[str, Any] = {"key": "", **message}
        ch.publish(body=str(number), exchange=x, **fields)
    poll(lambda: sum(ch.count(q) for q in queues), len(messages))
    owners = {int(body): str(at) for at, q in enumerate(queues) for body in ch.drain(q)}
    return "".join(owners[number] for number in range(len(messages)))


@scenario
def consistent_hash_spread(p: Probe, ch: Channel) -> object:
    def exchange(name: str, arguments: object = None) -> str:
        x = ch.exchange("x-consistent-hash", name, arguments=arguments)
        for q, weight in zip(queues, (3, 1, 20, 7, 12, 9)):
            ch.bind(q, x, str(weight))
        return x

    def header(kind: str, value: bytes) -> dict[str, Any]:
        return {"raw_props": b"\x20\0" + sized(b"\1h" + kind.encode() + value)}
    queues = [ch.queue(name) for name in "fbdace"]
    keys = [{"key": "é" * (n % 3) + "order-"[:n] * (n % 7) + str(n) * (n % 4)} for n in range(100)]
    x = exchange("keys")
    seen = {"keys": hash_owners(ch, x, queues, keys)}
    ch.bind(queues[0], x, "50")
    seen["bound_twice"] = hash_owners(ch, x, queues, keys)
    ch.unbind(queues[3], x, "7")
    seen["unbound"] = hash_owners(ch, x, queues, keys)
    ch.bind(queues[3], x, "7")
    seen["bound_again"] = hash_owners(ch, x, queues, keys)
    headers: dict[str, list[dict[str, Any]]] = {
        "text": [header("S", sized(b"user%d" % n)) for n in range(20)],
        "bytes": [header("x", sized(bytes([255 - n, n]))) for n in range(20)],
        "whole": [header("l", struct.pack(">q", (-7) ** n)) for n in range(20)],
        "real": [header("d", struct.pack(">d", (n - 5) / 3)) for n in range(20)],
        "time": [header("T", struct.pack(">Q", 1_700_000_000 + n)) for n in range(20)],
        "other": [header("t", b"\0"), header("t", b"\1"), header("V", b""), {}]}
    x = exchange("header", {"hash-header": "h"})
    seen.update({kind: hash_owners(ch, x, queues, messages) for kind, messages in headers.items()})
    for name, kind in (("message_id", str), ("correlation_id", str), ("timestamp", int)):
        x = exchange(name, {"hash-property": name})
        seen[name] = hash_owners(ch, x, queues, [{}, *({name: kind(1_700_000_000 + n)} for n in range(20))])
    return seen
