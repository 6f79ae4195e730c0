"""Input that breaks the protocol, and what the broker says to it."""
import struct
from collections.abc import Callable

from proton import Described, ulong

from client import AMQP_HEADER, Connection, Sender, Session, frame
from codec import composite, encode, message, section
from fixture import Probe, outcome
from scenarios.registry import scenario


@scenario
def malformed_frames(p: Probe, s: Session) -> object:
    def answer(data: bytes) -> object:
        return p.tried(lambda s: (s.connection.write(data), s.sync()))
    flow = encode(composite("flow", next_incoming_id=0, incoming_window=9, next_outgoing_id=0, outgoing_window=9))
    cases = {"extended_header": struct.pack(">IBBHI", 12 + len(flow), 3, 0, 0, 0) + flow,
             "oversized": struct.pack(">IBBH", s.connection.opened.max_frame_size + 1, 2, 0, 0),
             "offset_too_small": struct.pack(">IBBH", 8, 1, 0, 0), "sasl_frame": frame(flow, kind=1),
             "offset_past_the_end": struct.pack(">IBBHI", 12, 9, 0, 0, 0), "not_described": frame(encode("text")),
             "unknown_performative": frame(encode(Described(ulong(0x99), []))), "cut_short": frame(flow[:-2]),
             "unknown_type_code": frame(b"\0\x53\x13\xc0\2\1\x3f"),
             "count_beyond_the_size": frame(b"\0\x53\x13\xd0\0\0\0\5\x7f\xff\xff\xff\x40"),
             "missing_fields": frame(encode(composite("attach"))),
             "field_of_another_type": frame(encode(Described(ulong(0x16), ["handle"])))}
    return {**{name: answer(data) for name, data in cases.items()}, "others_go_on": outcome(s.sync)}


@scenario
def frames_out_of_place(p: Probe, s: Session) -> object:
    def then_sync(action: Callable[[Session], object]) -> object:
        return p.tried(lambda s: (action(s), s.sync()))
    return {"second_open": then_sync(lambda s: s.connection.send("open", container_id="again")),
            "second_begin": then_sync(lambda s: s.send("begin", next_outgoing_id=0, incoming_window=1,
                                                       outgoing_window=1)),
            "channel_without_session": then_sync(lambda s: s.connection.send("detach", 5, handle=0)),
            "transfer_without_link": then_sync(lambda s: s.send(
                "transfer", message(), handle=9, delivery_id=0, delivery_tag=b"t", message_format=0)),
            "flow_without_link": then_sync(lambda s: s.flow(handle=9, delivery_count=0, link_credit=1)),
            "detach_without_link": then_sync(lambda s: s.send("detach", handle=9)),
            "handle_in_use": then_sync(lambda s: (s.sender(None), s.sender(None, handle=0))),
            "transfer_to_a_source": then_sync(lambda s: s.send(
                "transfer", message(), handle=s.receiver(p.queue()).handle, delivery_id=0, delivery_tag=b"t"))}


@scenario
def malformed_handshakes(p: Probe, s: Session) -> object:
    def during_sasl(data: bytes) -> object:
        connection = p.socket()
        connection.start_sasl()
        connection.write(data)
        return outcome(lambda: connection.read_frame()[1].kind)

    def before_open(action: Callable[[Connection], object]) -> object:
        connection = p.socket()
        connection.log_in("ANONYMOUS", None)
        action(connection)
        return outcome(connection.await_refusal)
    return {"open_without_login": during_sasl(frame(encode(composite("open", container_id="probe")))),
            "header_without_login": during_sasl(AMQP_HEADER),
            "oversized_login": during_sasl(struct.pack(">IBBH", 10_000_000, 2, 1, 0)),
            "begin_before_open": before_open(lambda c: c.send(
                "begin", next_outgoing_id=0, incoming_window=1, outgoing_window=1)),
            "open_without_container": before_open(lambda c: c.send("open"))}


@scenario
def malformed_messages(p: Probe, s: Session) -> object:
    queue = p.queue()

    def answer(sent: bytes) -> object:
        def action(s: Session) -> str:
            sender = s.sender(queue)
            return sender.outcome(sender.post(sent))
        return p.tried(action)
    cases = {"empty": b"", "no_body": message(None, properties={"subject": "s"}), "not_a_section": encode("text"),
             "unknown_section": encode(Described(ulong(0x99), [])) + message(),
             "cut_in_the_properties": message(properties={"subject": "subject"})[:10],
             "cut_in_the_body": message("a body")[:-2], "header_after_the_body": message() + section("header", {}),
             "properties_are_no_list": encode(Described(ulong(0x73), "text")) + message(),
             "odd_map": b"\0\x53\x74\xc1\4\1\xa1\1k" + message(),
             "annotation_without_x": message(annotations={"plain": 1}),
             "nested_application_property": message(application={"list": [1]})}
    return {name: answer(sent) for name, sent in cases.items()}


@scenario
def malformed_transfers(p: Probe, s: Session) -> object:
    queue, sent = p.queue(), message()

    def answer(action: Callable[[Sender], int]) -> object:
        def on_a_link(s: Session) -> str:
            sender = s.sender(queue)
            return sender.outcome(action(sender))
        return p.tried(on_a_link)

    def continued(sender: Sender, **fields: object) -> int:
        number = sender.start(sent[:2], more=True)
        sender.transfer(sent[2:], **fields)
        return number
    return {"no_delivery_id": answer(lambda sender: sender.start(sent, delivery_id=None)),
            "id_changes": answer(lambda sender: continued(sender, delivery_id=5)),
            "settled_changes": answer(lambda sender: (
                sender.start(sent[:2], more=True, settled=True), sender.transfer(sent[2:], settled=False))[0]),
            "other_format": answer(lambda sender: sender.start(sent, message_format=1))}
