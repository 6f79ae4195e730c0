"""Connections and channels."""
import socket
import struct
import time
from typing import Any

from pika import spec
from pika.spec import Basic, Confirm, Exchange, Queue

from amqp_wire import Action, Channel, Client, Closed, Probe, sized
from scenarios.registry import scenario


@scenario
def handshake(p: Probe, ch: Channel) -> object:
    start, tune = ch.client.start, ch.client.tune
    mechanisms = start.mechanisms.decode().split()
    return {"version": [start.version_major, start.version_minor], "mechanisms": sorted(mechanisms),
            "capabilities": start.server_properties["capabilities"],
            "tune": [tune.channel_max, tune.frame_max, tune.heartbeat]}


@scenario
def unsupported_protocol_header(p: Probe, ch: Channel) -> object:
    def answer(header: bytes) -> str:
        sock = p.connect()
        sock.sendall(header)
        return sock.recv(8, socket.MSG_WAITALL).hex()
    return {"future_version": answer(b"AMQP\0\0\x0a\0"), "not_amqp": answer(b"12345678")}


@scenario
def logins(p: Probe, ch: Channel) -> object:
    table = b"\5LOGINS" + sized(b"guest") + b"\10PASSWORDS" + sized(b"guest")
    cases: dict[str, Any] = {"bad_password": {"password": "wrong"}, "bad_vhost": {"vhost": p.name("none")},
                             "amqplain": {"sasl": ("AMQPLAIN", table)},
                             "bad_password_without_capabilities": {"password": "wrong", "capabilities": ()}}
    return {name: p.attempt(Channel.sync, **options) for name, options in cases.items()}


@scenario
def negotiated_limits(p: Probe, ch: Channel) -> object:
    def body_frame(size: int) -> Action:
        return lambda c: (c.send(Basic.Publish(routing_key=p.name("none"))), c.send_header(size),
                          c.send_frame(spec.FRAME_BODY, b"x" * size))
    return {"channel_number_above_max": p.attempt(lambda c: c.client.channel(9), channel_max=2),
            "channel_count_above_max": p.attempt(lambda c: [c.client.channel() for _ in range(2)], channel_max=2),
            "payload_of_frame_max": p.attempt(body_frame(8192), frame_max=8192),
            "payload_above_frame_max": p.attempt(body_frame(8193), frame_max=8192)}


@scenario
def silent_client_gets_heartbeats_then_is_dropped(p: Probe, ch: Channel) -> object:
    start = time.monotonic()
    client = Client(p, heartbeat=1)
    try:
        while client.pump():
            pass
    except Closed as end:
        return {"heartbeats_twice_an_interval": client.heartbeats >= 4, "end": str(end),
                "kept_for_three_intervals": time.monotonic() - start > 2.9}
    return None


@scenario
def channel_misuse(p: Probe, ch: Channel) -> object:
    return p.attempts(unopened=lambda c: Channel(c.client, 9).sync(),
                      opened_twice=lambda c: c.call(spec.Channel.Open()),
                      number_reused=lambda c: (c.close(), c.call(spec.Channel.Open())))


@scenario
def content_frames_out_of_order(p: Probe, ch: Channel) -> object:
    publish = Basic.Publish(routing_key=p.name("none"))
    return p.attempts(header_alone=lambda c: c.send_header(1),
                      body_alone=lambda c: c.send_frame(spec.FRAME_BODY, b"x"),
                      method_before_header=lambda c: c.send(publish),
                      body_too_long=lambda c: (c.send(publish), c.send_header(1), c.send_frame(spec.FRAME_BODY, b"xx")))


@scenario
def malformed_frames(p: Probe, ch: Channel) -> object:
    def method(payload: bytes) -> Action:
        return lambda c: c.send_frame(spec.FRAME_METHOD, payload)

    def header(payload: bytes) -> Action:
        return lambda c: (c.send(Basic.Publish(routing_key=q)), c.send_frame(spec.FRAME_HEADER, payload))

    def on_channel_0(kind: int, payload: bytes) -> Action:
        return lambda c: c.client.control.send_frame(kind, payload)
    q = ch.queue()
    qos = struct.pack(">IIHB", Basic.Qos.INDEX, 0, 1, 0)
    declare = struct.pack(">IHBB", Queue.Declare.INDEX, 0, 0, 4)
    empty = struct.pack(">HHQH", Basic.INDEX, 0, 0, 0)
    return p.attempts(
        wrong_end=lambda c: c.send_frame(spec.FRAME_METHOD, qos, b"\0"), unknown_type=lambda c: c.send_frame(9, qos),
        unknown_type_on_channel_0=on_channel_0(9, qos),
        heartbeat_on_a_channel=lambda c: c.send_frame(spec.FRAME_HEARTBEAT, b""),
        heartbeat_with_payload=on_channel_0(spec.FRAME_HEARTBEAT, b"x"),
        header_on_channel_0=on_channel_0(spec.FRAME_HEADER, empty),
        body_on_channel_0=on_channel_0(spec.FRAME_BODY, b""),
        channel_method_on_channel_0=on_channel_0(spec.FRAME_METHOD, qos),
        connection_method_on_a_channel=lambda c: c.send(spec.Connection.Open("/")),
        second_connection_open=lambda c: c.client.control.send(spec.Connection.Open("/")),
        reply_as_request=lambda c: c.send(Basic.QosOk()),
        empty_method=method(b""), short_method=method(qos[:-2]), long_method=method(qos + b"x"),
        long_method_without_fields=method(struct.pack(">I", spec.Tx.Select.INDEX) + b"x"),
        long_declare=method(declare + sized(b"") + b"x"), table_past_its_frame=method(declare + b"\0\0\1\0"),
        short_header=header(empty[:4]), short_header_alone=lambda c: c.send_frame(spec.FRAME_HEADER, empty[:4]),
        header_of_other_class=header(struct.pack(">HHQH", Queue.INDEX, 0, 0, 0)),
        header_with_weight=header(struct.pack(">HHQH", Basic.INDEX, 1, 0, 0)),
        body_on_unopened_channel=lambda c: Channel(c.client, 9).send_frame(spec.FRAME_BODY, b"x"),
        header_on_unopened_channel=lambda c: Channel(c.client, 9).send_frame(spec.FRAME_HEADER, empty),
        unknown_method=method(struct.pack(">HH", Basic.INDEX, 999)),
        unknown_field_type=method(declare + sized(b"\1k?\0")),
        string_past_its_table=method(declare + sized(b"\1kS\0\0\1\0")),
        missing_property=header(empty[:-2] + b"\x80\0"),
        malformed_headers=header(empty[:-2] + b"\x20\0" + sized(b"\1k?\0")))


@scenario
def unimplemented_options(p: Probe, ch: Channel) -> object:
    return p.attempts(immediate=lambda c: c.publish(p.name("none"), immediate=True),
                      prefetch_size=lambda c: c.call(Basic.Qos(prefetch_size=1)),
                      recover_without_requeue=lambda c: c.call(Basic.Recover(False)),
                      flow_off=lambda c: c.call(spec.Channel.Flow(False)),
                      flow_on=lambda c: c.call(spec.Channel.Flow(True)))


@scenario
def reply_texts_that_clients_match(p: Probe, ch: Channel) -> object:
    def text(action: Action) -> str | None:
        try:
            action(p.channel())
        except Closed as refusal:
            return refusal.text
        return None
    q = ch.queue()
    ch.consume(q, exclusive=True)
    return [text(lambda c: c.count(p.name("none"))), text(lambda c: c.bind(q, p.name("none"))),
            text(lambda c: c.consume(q)), text(lambda c: c.queue(durable=False))]


@scenario
def nowait_methods_get_no_reply(p: Probe, ch: Channel) -> object:
    q, x = p.name("q", Queue), p.name("x", Exchange)
    for method in (Queue.Declare(queue=q, durable=True), Exchange.Declare(0, x, "topic"), Queue.Bind(0, q, x),
                   Basic.Consume(0, q, "c"), Basic.Cancel("c"), Queue.Purge(0, q), Confirm.Select(),
                   Exchange.Delete(0, x), Queue.Delete(0, q)):
        method.nowait = True
        ch.send(method)
    return [ch.call(Basic.Qos()).NAME, p.exists(Queue, q)]
