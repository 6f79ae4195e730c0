"""Streams: where a link starts, and which messages its filters pass."""
import time
from typing import Any

from proton import Described, int32, symbol, timestamp, ulong

from client import SETTLED, Receiver, Session
from codec import composite, shown, symbolic
from fixture import Probe, outcome
from scenarios.registry import scenario

ORDERS: dict[str, dict[str, Any]] = {
    "a": {"header": {"priority": 9}, "properties": {"subject": "order.new", "group_id": "g1", "creation_time": 1000},
          "application": {"region": "emea", "price": int32(10), "rush": True, "weight": 1.5}},
    "b": {"properties": {"subject": "order.paid", "message_id": ulong(2)},
          "application": {"region": "apac", "price": int32(25), "rush": False, "my key": "100%"}},
    "c": {"properties": {"subject": "refund.new", "content_type": "text/plain"}, "application": {"region": "emea"}},
    "d": {}}


def described(name: str, value: object) -> Described:
    return Described(symbol(name), value)


def reader(s: Session, stream: str, offset: object = "first", **filters: Any) -> Receiver:
    if offset is not None:
        filters["offset"] = described("rabbitmq:stream-offset-spec", offset)
    named = {name.replace("_", "-"): value for name, value in filters.items()}
    return s.receiver(None, source=composite("source", address=stream, filter=symbolic(named) or None))


def read(receiver: Receiver, last: str) -> str:
    """The bodies up to one that the link is sure to get."""
    receiver.grant(100)
    bodies = ""
    while not bodies.endswith(last):
        bodies += receiver.next().body
    receiver.detach()
    return bodies


def orders(p: Probe, s: Session) -> str:
    stream = p.queue(queue_type="stream")
    sender = s.sender(stream)
    for body, sections in ORDERS.items():
        sender.send(body, **sections)
    return stream


def passed(s: Session, stream: str, **filters: Any) -> object:
    """The filters that the broker says are in force, and the bodies that they pass."""
    def action() -> object:
        receiver = reader(s, stream, **filters)
        receiver.answer(100, drain=True)
        receiver.detach()
        in_effect = set(receiver.attached.source.filter or ()) - {"offset"}
        return [*sorted(in_effect), "".join(d.body for d in receiver.inbox)]
    return outcome(action)


@scenario
def stream_offsets(p: Probe, s: Session) -> object:
    stream = p.filled("abc", queue_type="stream")
    offsets = {"default": None, "first": "first", "symbol": symbol("first"), "last": "last", "next": "next",
               "ulong": ulong(1), "long": 2, "past_the_end": ulong(100), "age": "1h", "long_ago": timestamp(1000),
               "ahead": timestamp(int(time.time() + 3600) * 1000)}
    receivers = {name: reader(s, stream, offset) for name, offset in offsets.items()}
    for receiver in receivers.values():
        receiver.answer(0, echo=True)
    s.sender(stream).send("z")
    beyond = {name: receivers.pop(name) for name in ("past_the_end", "ahead")}
    seen = {name: read(receiver, "z") for name, receiver in receivers.items()}
    for name, receiver in beyond.items():
        receiver.answer(100, drain=True)
        seen[name] = "".join(receiver.bodies())
    return seen


@scenario
def stream_deliveries(p: Probe, s: Session) -> object:
    stream = p.filled("abcd", queue_type="stream")
    receiver = reader(s, stream)
    receiver.grant(2)
    first, second = receiver.take(2)
    first.settle("released")
    second.settle("rejected")
    return {"filter": shown(receiver.attached.source.filter), "second": second.shown(),
            "without_credit": receiver.bodies(), "drained": [receiver.answer(10, drain=True), receiver.bodies()],
            "read_again": read(reader(s, stream), "d")}


@scenario
def odd_stream_links(p: Probe, s: Session) -> object:
    stream, queue = p.filled("a", queue_type="stream"), p.filled("a", "classic")
    first = symbolic({"rabbitmq:stream-offset-spec": "first"})
    subject = described("amqp:properties-filter", symbolic({"subject": "s"}))
    return p.each_tried(
        bad_offset=lambda s: reader(s, stream, "yesterday"),
        negative_offset=lambda s: list(reader(s, stream, -1).attached.source.filter or {}),
        undescribed=lambda s: s.receiver(None, 1, composite("source", address=stream, filter=first)).next().body,
        settled=lambda s: s.receiver(stream, snd_settle_mode=SETTLED),
        unknown_filter=lambda s: passed(s, stream, selector=described("apache.org:selector-filter:string", "a = 1")),
        offset_on_a_queue=lambda s: list(reader(s, queue).attached.source.filter or ()),
        expression_on_a_queue=lambda s: passed(s, queue, subject=subject))


@scenario
def stream_filter_values(p: Probe, s: Session) -> object:
    stream = p.queue(queue_type="stream")
    sender = s.sender(stream)
    for body, value in (("a", "red"), ("b", "blue"), ("c", None), ("d", "green"), ("z", "red")):
        sender.send(body, annotations={"x-stream-filter-value": value} if value else {})

    def values(wanted: object, **more: Any) -> str:
        return read(reader(s, stream, values=described("rabbitmq:stream-filter", wanted), **more), "z")
    return {"one": values("red"), "two": values(["red", "blue"]),
            "and_unfiltered": values("red", unfiltered=described("rabbitmq:stream-match-unfiltered", True))}


@scenario
def property_filters(p: Probe, s: Session) -> object:
    stream = orders(p, s)

    def properties(wanted: dict[str, Any]) -> Described:
        return described("amqp:properties-filter", symbolic(wanted))

    def application(**wanted: Any) -> Described:
        return described("amqp:application-properties-filter", wanted)
    cases = {"subject": properties({"subject": "order.new"}), "prefix": properties({"subject": "&p:order."}),
             "suffix": properties({"subject": "&s:.new"}), "id": properties({"message-id": ulong(2)}),
             "two_fields": properties({"subject": "&s:.new", "group-id": "g1"}),
             "symbol": properties({"content-type": symbol("text/plain")}),
             "time": properties({"creation-time": timestamp(1000)}), "unknown_field": properties({"colour": "red"}),
             "by_code": Described(ulong(0x173), symbolic({"subject": "order.paid"})),
             "application": application(region="emea"), "number": application(price=int32(25)),
             "wider_number": application(price=25), "boolean": application(rush=False),
             "application_prefix": application(region="&p:ap"), "null": application(price=None),
             "too_many": application(**{f"k{n}": n for n in range(17)})}
    return {**{name: passed(s, stream, f=value) for name, value in cases.items()},
            "both": passed(s, stream, f=properties({"subject": "&p:order."}), g=application(region="emea"))}


@scenario
def sql_filters(p: Probe, s: Session) -> object:
    stream = orders(p, s)
    expressions = [
        "region = 'emea'", "region <> 'emea'", "region != 'emea'", 'region = "apac"', "price > 10", "price >= 10.0",
        "price * 2 + 5 = 25", "price / 2 = 5", "price % 2 = 1", "-price < -20", "price / 0 = 1", "weight < 2.0E0",
        "rush", "NOT rush", "rush = TRUE OR price > 20", "region = 'emea' AND price IS NULL", "price IS NOT NULL",
        "region IN ('apac', 'amer')", "region NOT IN ('apac')", "region LIKE 'e_e%'", "region NOT LIKE 'a%'",
        "[my key] LIKE '100!%' ESCAPE '!'", "region > 'b'", "region = 10", "region + 'x' = 'emeax'",
        "p.subject LIKE 'order.%'", "properties.group_id = 'g1'", "p.message_id = 2", "p.creation_time < UTC()",
        "h.priority > 4", "header.priority = 4", "a.region = 'apac'", "application_properties.price = 10",
        "NOT (price = 10)", "rush and rush", "TRUE", "price BETWEEN 1 AND 20", "region =", "p.colour = 'red'",
        "m.x = 1", ""]
    seen = {text: passed(s, stream, sql_filter=described("amqp:sql-filter", text)) for text in expressions}
    return {**seen, "by_code": passed(s, stream, sql_filter=Described(ulong(0x120), "price = 10")),
            "other_name": passed(s, stream, other=described("amqp:sql-filter", "price = 10")),
            "too_long": passed(s, stream, sql_filter=described("amqp:sql-filter", f"region = '{'x' * 5000}'"))}


@scenario
def filters_see_messages_of_0_9_1(p: Probe, s: Session) -> object:
    stream = p.queue(queue_type="stream")
    for body, region in (("a", "emea"), ("b", "apac"), ("z", "emea")):
        p.old.publish(p.name("q"), body, headers={"region": region}, correlation_id="c")
    return read(reader(s, stream, sql_filter=described(
        "amqp:sql-filter", "region = 'emea' AND p.correlation_id = 'c'")), "z")
