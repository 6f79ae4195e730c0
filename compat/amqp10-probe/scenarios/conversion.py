"""Messages that cross between AMQP 1.0 and AMQP 0-9-1."""
import datetime
import decimal
import struct
from typing import Any

from pika.spec import Basic
from proton import UNDESCRIBED, Array, Data, int32, symbol, ulong

from amqp_wire import Closed, Event, sized
from client import Session
from codec import message
from fixture import Probe, address_of
from scenarios.messages import BODIES, ID, PROPERTIES, SIMPLE_VALUES
from scenarios.registry import scenario


def seen_in_0_9_1(event: Event) -> dict[str, object]:
    properties = {name: value for name, value in vars(event.props).items() if value is not None and name != "headers"}
    return {**properties, "headers": event.headers or {}, "body": b"".join(event.chunks).hex()}


def to_0_9_1(p: Probe, s: Session, **cases: bytes) -> dict[str, object]:
    sender, seen = s.sender(p.queue()), {}
    for name, sent in cases.items():
        sender.outcome(sender.post(sent))
        try:
            seen[name] = seen_in_0_9_1(p.channel().await_get(p.name("q"), True))
        except Closed as refusal:
            seen[name] = {"closed": str(refusal)}
    return dict(seen)


def from_0_9_1(p: Probe, s: Session, **cases: dict[str, Any]) -> dict[str, object]:
    receiver, seen = s.receiver(p.queue(), 100), {}
    for name, properties in cases.items():
        p.old.publish(p.name("q"), **properties)
        seen[name] = receiver.next().shown()
    return dict(seen)


@scenario
def properties_to_0_9_1(p: Probe, s: Session) -> object:
    return to_0_9_1(
        p, s, bare=message(), transient=message(header={"durable": False}),
        every=message(header={"durable": True, "priority": 7, "ttl": 600_000}, properties=PROPERTIES),
        plain_reply_to=message(properties={"reply_to": "replies"}),
        escaped_reply_to=message(properties={"reply_to": "/queues/a%20b"}),
        exchange_reply_to=message(properties={"reply_to": "/exchanges/x/k"}),
        long_group=message(properties={"group_id": "g" * 256}),
        basic_type=message(annotations={"x-basic-type": "order"}))


@scenario
def ids_to_0_9_1(p: Probe, s: Session) -> object:
    ids = {"uuid": ID, "ulong": ulong(12), "binary": b"\1\2", "long_string": "i" * 256, "with_nul": "a\0b"}
    return to_0_9_1(p, s, **{name: message(properties={"message_id": value, "correlation_id": value})
                             for name, value in ids.items()})


@scenario
def headers_to_0_9_1(p: Probe, s: Session) -> object:
    return to_0_9_1(
        p, s, simple=message(application=SIMPLE_VALUES), uuid=message(application={"uuid": ID}),
        long_name=message(application={"n" * 256: 1, "kept": 2}),
        annotations=message(annotations={"x-text": "t", "x-list": [1, "a"], "x-map": {symbol("k"): True}}),
        array=message(annotations={"x-array": Array(UNDESCRIBED, Data.INT, int32(1))}),
        both=message(annotations={"x-same": "annotation"}, application={"x-same": "property"}),
        cc=message(annotations={"x-cc": ["other"]}), footer=message(footer={"x-opt-sum": 1}))


@scenario
def bodies_to_0_9_1(p: Probe, s: Session) -> object:
    return to_0_9_1(p, s, **BODIES)


@scenario
def properties_from_0_9_1(p: Probe, s: Session) -> object:
    return from_0_9_1(
        p, s, bare={}, empty_body={"body": ""}, transient={"delivery_mode": 1},
        every={"content_type": "text/plain", "content_encoding": "identity", "delivery_mode": 2, "priority": 7,
               "correlation_id": "correlation", "reply_to": "a b", "expiration": "600000", "message_id": "id",
               "timestamp": 1_700_000_000, "type": "order", "user_id": "guest", "app_id": "app", "cluster_id": "c"},
        uuids={"message_id": ID.urn, "correlation_id": ID.urn},
        encoded_body={"type": "amqp-1.0", "body": BODIES["map"].decode("latin-1")})


@scenario
def headers_from_0_9_1(p: Probe, s: Session) -> object:
    numbers = b"".join(b"\1" + kind + kind + struct.pack(">" + layout, 1) for kind, layout in (
        (b"b", "b"), (b"B", "B"), (b"s", "h"), (b"u", "H"), (b"I", "i"), (b"i", "I"), (b"l", "q"), (b"f", "f"),
        (b"d", "d")))
    return from_0_9_1(
        p, s, numbers={"raw_props": b"\x20\0" + sized(numbers)},
        simple={"headers": {"text": "é", "bytes": b"\0\xff", "true": True, "void": None,
                            "time": datetime.datetime(2023, 11, 14)}},
        not_utf_8={"raw_props": b"\x20\0" + sized(b"\1kS" + sized(b"\xff"))},
        nested={"headers": {"list": [1], "table": {"k": 1}, "x-list": [1, "a"], "x-table": {"k": 1}, "x-text": "t"}},
        cc={"headers": {"CC": ["other"], "BCC": ["hidden"]}})


@scenario
def decimal_header_from_0_9_1(p: Probe, s: Session) -> object:
    p.old.publish(p.old.queue(), headers={"price": decimal.Decimal("1.5"), "kept": "k"})
    return p.tried(lambda s: [s.receiver(p.queue(), 1).next().shown()])


@scenario
def routing_is_told_both_ways(p: Probe, s: Session) -> object:
    exchange = p.old.exchange()
    queue = p.old.bind(p.old.queue(), exchange, "k")
    s.sender(f"/exchanges/{exchange}/k").send()
    event = p.old.await_get(queue, True)
    p.old.publish("k", exchange=exchange)
    return [event.exchange, event.routing_key, s.receiver(address_of(queue), 1).next().annotations]


@scenario
def dead_letter_keeps_its_bytes(p: Probe, s: Session) -> object:
    """A consumer of AMQP 0-9-1 rejects a message of AMQP 1.0, which both protocols then read."""
    queue, dead = p.old.dead_lettering()
    sent = message(properties={"message_id": ID}, application={"n": ulong(1)}, value={"k": [1]})
    sender = s.sender(address_of(queue))
    sender.outcome(sender.post(sent))
    p.old.send(Basic.Reject(p.old.await_get(queue).delivery_tag, False))
    event = p.old.await_get(dead)
    p.old.send(Basic.Reject(event.delivery_tag, True))
    return [event.headers, s.receiver(address_of(dead), 1).next().bare == sent]
