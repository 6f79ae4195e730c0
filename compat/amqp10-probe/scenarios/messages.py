"""Messages between clients of AMQP 1.0: their sections, their bytes and their frames."""
import uuid

from proton import (UNDESCRIBED, Array, Data, Described, byte, char, float32, int32, short, symbol, timestamp, ubyte,
                    uint, ulong, ushort)

from client import Session
from codec import message, section
from fixture import Probe, outcome
from scenarios.registry import scenario

ID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
SIMPLE_VALUES = {"null": None, "true": True, "ubyte": ubyte(200), "ushort": ushort(60000), "uint": uint(4_000_000_000),
                 "ulong": ulong(5), "byte": byte(-1), "short": short(-2), "int": int32(-3), "long": -4,
                 "float": float32(1.5), "double": 2.5, "timestamp": timestamp(1_700_000_000_123), "binary": b"\0\xff",
                 "string": "é", "symbol": symbol("s")}
PROPERTIES = {"message_id": "id", "user_id": b"guest", "to": "/queues/elsewhere", "subject": "subject",
              "reply_to": "/queues/replies", "correlation_id": "correlation", "content_type": "text/plain",
              "content_encoding": "identity", "absolute_expiry_time": 4_000_000_000_000,
              "creation_time": 1_700_000_000_123, "group_id": "group", "group_sequence": 7,
              "reply_to_group_id": "reply-group"}
BODIES = {"data": section("data", b"abc"), "empty_data": section("data", b""),
          "two_data": section("data", b"ab") + section("data", b"cd"), "string": section("value", "text"),
          "null": section("value", None), "binary_value": section("value", b"abc"),
          "map": section("value", {"k": [1, 2]}), "sequences": section("sequence", [1]) + section("sequence", ["a"])}


@scenario
def every_section(p: Probe, s: Session) -> object:
    sent = message(
        header={"durable": True, "priority": 7, "ttl": 600_000, "first_acquirer": False, "delivery_count": 3},
        delivery_annotations={"x-opt-hop": "one"}, properties=PROPERTIES, footer={"x-opt-sum": b"\1"},
        annotations={"x-opt-list": [1, "a"], "x-opt-map": {"k": ID}, "x-opt-char": char("c"),
                     "x-opt-array": Array(UNDESCRIBED, Data.INT, int32(1), int32(2))},
        application={**SIMPLE_VALUES, "uuid": ID, "char": char("c")})
    seen = {}
    for kind in ("classic", "quorum", "stream"):
        queue = p.queue(kind, queue_type=kind)
        receiver, sender = s.receiver(queue), s.sender(queue)
        receiver.answer(1, echo=True)
        sender.outcome(sender.post(sent))
        seen[kind] = receiver.next().shown()
    return seen


@scenario
def bytes_are_kept(p: Probe, s: Session) -> object:
    """Among them are encodings that no encoder would choose, so a broker that encodes again is found out."""
    wide_properties = bytes.fromhex("00800000000000000073 d0 0000000c 00000003 b1 00000001 69 40 40")
    wide_application = bytes.fromhex("005374 d1 00000018 00000004 a1017a 71 00000001 a10161 81 0000000000000002")
    cases = {**BODIES, "wide": wide_properties + wide_application + bytes.fromhex("005375 b0 00000001 6d"),
             "described": section("value", Described(symbol("app:type"), [ID])),
             "footer": message(footer={"x-opt-sum": b"\1"})}
    queue = p.queue(queue_type="quorum")
    sender, receiver = s.sender(queue), s.receiver(queue, 100)
    return {name: [sender.outcome(sender.post(sent)), receiver.next().bare == sent] for name, sent in cases.items()}


@scenario
def headers(p: Probe, s: Session) -> object:
    queue = p.queue()
    sender, receiver = s.sender(queue), s.receiver(queue, 100)
    cases = {"absent": message(), "empty": message(header={}), "transient": message(header={"durable": False}),
             "durable": message(header={"durable": True})}
    return {name: [sender.outcome(sender.post(sent)), receiver.next().header] for name, sent in cases.items()}


@scenario
def annotations_of_the_broker_are_replaced(p: Probe, s: Session) -> object:
    queue = p.queue()
    s.sender(queue).send(annotations={"x-exchange": "forged", "x-routing-key": "forged", "x-other": "kept"})
    return s.receiver(queue, 1).next().annotations


@scenario
def several_frames(p: Probe, s: Session) -> object:
    queue = p.queue()
    sender, small = s.sender(queue), p.session(max_frame_size=512)
    large, tiny = message("".join(map(str, range(60_000)))), message(properties={"subject": "s"})
    seen = {"sent": [sender.outcome(sender.post(large)), sender.outcome(sender.post(tiny, step=1))]}
    first, second = small.receiver(queue, 2).take(2)
    return {**seen, "same": [first.bare == large, second.bare == tiny],
            "frames_fit": small.connection.largest_frame <= 512}


@scenario
def interleaved_frames(p: Probe, s: Session) -> object:
    queue = p.queue()
    one, other, sent = s.sender(queue), s.sender(queue), message("slow")
    slow = one.start(sent[:4], more=True)
    quick = other.send("quick")
    one.transfer(b"", more=True, delivery_id=slow)
    one.transfer(sent[4:])
    return [quick, one.outcome(slow), s.receiver(queue, 10).bodies(2)]


@scenario
def aborted_delivery(p: Probe, s: Session) -> object:
    queue = p.queue()
    sender = s.sender(queue)
    sender.start(message("aborted"), more=True)
    sender.transfer(b"", aborted=True)
    return [outcome(lambda: sender.send("next")), p.session().receiver(queue, 10).bodies(1)]


@scenario
def message_sizes(p: Probe, s: Session) -> object:
    queue = p.queue()
    limit = s.sender(queue).attached.max_message_size

    def of_size(size: int) -> object:
        def action(s: Session) -> str:
            sender = s.sender(queue)
            return sender.outcome(sender.post(b"\0\x53\x75\xb0" + (size - 8).to_bytes(4, "big") + bytes(size - 8)))
        return p.tried(action)
    small = p.filled(["x" * 2000], "small")
    return {"largest": of_size(limit), "too_large": of_size(limit + 1), "ready": p.ready(1),
            "too_large_for_the_receiver": p.tried(lambda s: s.receiver(small, 1, max_message_size=1000).next()),
            "kept_for_another": p.ready(1, "small")}
