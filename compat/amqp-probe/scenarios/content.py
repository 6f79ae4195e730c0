"""Content."""
import struct
from typing import Any

from pika.spec import Basic, BasicProperties

from amqp_wire import Channel, Probe, sized
from scenarios.registry import scenario


@scenario
def property_validation(p: Probe, ch: Channel) -> object:
    cases: list[tuple[str, Any]] = [
        ("user_id", "guest"), ("user_id", "other"), ("expiration", "soon"), ("expiration", "-1"),
        ("expiration", ""), ("expiration", "1.5"), ("expiration", "315360000001"), ("delivery_mode", 7)]
    return {f"{k}={v}": p.attempt(lambda c: c.publish(p.name("none"), **{k: v})) for k, v in cases}


@scenario
def bodies_are_reframed(p: Probe, ch: Channel) -> object:
    q, small, seen = ch.queue(), p.channel(frame_max=8192), {}
    for size in (0, 8184, 8185, 300000):
        body = (bytes(range(256)) * 1200)[:size].decode("latin-1")
        ch.publish(q, body)
        got = small.await_get(q, True)
        seen[size] = {"intact": got.body == body, "fits": all(len(c) <= 8184 for c in got.chunks)}
    return seen


@scenario
def message_size_limit(p: Probe, ch: Channel) -> object:
    limit = 16 * 1024 * 1024
    return [p.attempt(lambda c: c.publish(p.name("none"), "x" * size)) for size in (limit, limit + 1)]


@scenario
def properties_round_trip(p: Probe, ch: Channel) -> object:
    q = ch.queue()
    full = dict(content_type="a/b", content_encoding="e", headers={"h": "é"}, delivery_mode=2, priority=200,
                correlation_id="c", reply_to="r", expiration="60000", message_id="m", timestamp=1, type="t",
                user_id="guest", app_id="a", cluster_id="k")
    seen = {}
    cases: dict[str, Any] = {"full": full, "none": {}, "empty": {"headers": {}, "content_type": "", "priority": 0}}
    for name, props in cases.items():
        ch.publish(q, **props)
        seen[name] = {k: v for k, v in vars(ch.take(q).props).items() if v is not None}
    return seen


@scenario
def field_types_survive(p: Probe, ch: Channel) -> object:
    values = {"t": b"\1", "b": b"\xff", "B": b"\xff", "s": b"\xff\xfe", "u": b"\xff\xfe", "I": b"\xff" * 4,
              "i": b"\xff" * 4, "l": b"\xff" * 8, "f": struct.pack(">f", 1.5), "d": struct.pack(">d", 1.5),
              "D": b"\2\0\0\1\1", "S": sized(b"\xff\0"), "x": sized(b"\xff\0"), "T": struct.pack(">Q", 1), "V": b"",
              "A": sized(b"b\1V"), "F": sized(b"\1zV\1aV")}
    fields = [b"\1" + kind.encode() * 2 + value for kind, value in values.items()]
    raw = struct.pack(">H", BasicProperties.FLAG_HEADERS) + sized(b"".join(fields))
    q, dead = ch.dead_lettering()
    ch.publish(q, raw_props=raw)
    delivered = ch.take(q)
    ch.send(Basic.Reject(1, False))
    rewritten = ch.await_get(dead).raw_header
    return {"changed": [chr(f[1]) for f in fields if f not in delivered.raw_header],
            "changed_by_dead_lettering": [chr(f[1]) for f in fields if f not in rewritten]}
