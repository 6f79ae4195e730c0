"""Logins, vhosts, permissions, and the life of connections and sessions."""
from typing import Any

from client import AMQP_HEADER, SASL_HEADER, Session, frame, plain
from codec import composite, encode, shown
from fixture import Probe, outcome
from scenarios.registry import scenario


@scenario
def handshake(p: Probe, s: Session) -> object:
    opened = s.connection.opened
    return {"mechanisms": shown(s.connection.mechanisms), "product": opened.properties.get("product"),
            "major_version": opened.properties.get("version", "").split(".")[0],
            "names_its_node": "node" in opened.properties,
            "open": opened.pick("max_frame_size", "channel_max", "idle_time_out", "offered_capabilities"),
            "begin": shown(s.begun.fields)}


@scenario
def protocol_headers(p: Probe, s: Session) -> object:
    def answer(header: bytes) -> object:
        connection = p.socket()
        connection.write(header)
        return outcome(lambda: connection.read(8).hex())
    return {"without_sasl": answer(AMQP_HEADER), "tls": answer(b"AMQP\2\1\0\0"), "future": answer(b"AMQP\3\1\1\0")}


@scenario
def logins(p: Probe, s: Session) -> object:
    cases = {"anonymous": ("ANONYMOUS", None), "anonymous_with_trace": ("ANONYMOUS", b"someone"),
             "plain_with_identity": ("PLAIN", b"guest\0guest\0guest"), "bad_password": plain(password="wrong"),
             "unknown_user": plain(p.name("nobody")), "plain_without_separators": ("PLAIN", b"guest"),
             "external_without_tls": ("EXTERNAL", b""), "unknown_mechanism": ("CRAM-MD5", b"")}
    return {name: p.tried(Session.sync, login=login) for name, login in cases.items()}


@scenario
def pipelined_handshake(p: Probe, s: Session) -> object:
    mechanism, response = plain()
    connection = p.socket()
    connection.write(SASL_HEADER + frame(encode(composite("sasl_init", mechanism=mechanism, initial_response=response)),
                                         kind=1) + AMQP_HEADER + frame(encode(composite("open", container_id="probe"))))
    return [connection.read(8).hex(), connection.read_frame()[1].kind, shown(connection.read_frame()[1]),
            connection.read(8).hex(), connection.read_frame()[1].kind]


@scenario
def vhosts(p: Probe, s: Session) -> object:
    in_default = p.queue()
    with p.api:
        p.api.queue("own")
        names = {"named_default": "vhost:/", "host_name": "broker.example", "own": "vhost:" + p.api.vhost}
        seen: dict[str, object] = {
            name: [p.tried(lambda s: s.sender(address).send(), hostname=hostname)
                   for address in (in_default, "/queues/own")] for name, hostname in names.items()}
        seen["missing"] = p.tried(Session.sync, hostname="vhost:" + p.name("none"))
        seen["not_permitted"] = p.tried(Session.sync, hostname=names["own"], login=plain(*p.api.user("outsider", "")))
    return seen


@scenario
def permissions(p: Probe, s: Session) -> object:
    with p.api:
        p.api.queue("mine")
        p.api.queue("theirs")
        p.api.put("exchanges/{v}/mine", {"type": "topic"})
        user, password = p.api.user("limited", "", "^mine$")
        p.api.put("topic-permissions/{v}/" + user, {"exchange": "mine", "write": "^allowed", "read": "^allowed"})
        actions = {
            "read": lambda s: s.receiver("/queues/mine"),
            "read_refused": lambda s: s.receiver("/queues/theirs"),
            "write": lambda s: s.sender("/exchanges/mine/allowed").send(),
            "write_refused": lambda s: s.sender("/exchanges/amq.direct/k").send(),
            "default_exchange_refused": lambda s: s.sender("/queues/mine").send(),
            "anonymous_refused": lambda s: s.sender(None).send(properties={"to": "/exchanges/amq.direct/k"}),
            "topic_refused": lambda s: s.sender("/exchanges/mine/other").send(),
            "topic_refused_in_cc": lambda s: s.sender("/exchanges/mine/allowed").send(annotations={"x-cc": ["other"]}),
            "declare_refused": lambda s: s.receiver("/queue/new"),
            "own_user_id": lambda s: s.sender("/exchanges/mine/allowed").send(properties={"user_id": user.encode()}),
            "other_user_id": lambda s: s.sender("/exchanges/mine/allowed").send(properties={"user_id": b"guest"})}
        return {name: p.tried(action, hostname="vhost:" + p.api.vhost, login=plain(user, password))
                for name, action in actions.items()}


@scenario
def negotiated_limits(p: Probe, s: Session) -> object:
    cases: dict[str, Any] = {"frame_512": {"max_frame_size": 512}, "frame_511": {"max_frame_size": 511},
                             "idle_500_ms": {"idle_time_out": 500}, "idle_0": {"idle_time_out": 0}}
    return {**{name: p.tried(Session.sync, **fields) for name, fields in cases.items()},
            "lower_channel_max": p.connection(channel_max=3).opened.pick("channel_max"),
            "lower_handle_max": s.connection.session(handle_max=3).begun.pick("handle_max"),
            "highest_channel": p.tried(lambda s: s.connection.session(s.connection.opened.channel_max)),
            "channel_above_max": p.tried(lambda s: s.connection.session(s.connection.opened.channel_max + 1)),
            "highest_handle": p.tried(lambda s: s.sender(None, handle=s.begun.handle_max)),
            "handle_above_max": p.tried(lambda s: s.sender(None, handle=s.begun.handle_max + 1))}


@scenario
def heartbeats(p: Probe, s: Session) -> object:
    s.connection.write(frame(b""))
    idle = p.connection(idle_time_out=1000)
    return {"sent": outcome(lambda: idle.wait(lambda: idle.heartbeats)), "taken": outcome(s.sync)}


@scenario
def endings(p: Probe, s: Session) -> object:
    queue = p.queue()
    seen = {"close_sender": s.sender(queue).detach(), "detach_sender": s.sender(queue).detach(closed=False),
            "close_receiver": s.receiver(queue).detach(), "detach_receiver": s.receiver(queue).detach(closed=False),
            "handle_used_again": s.sender(queue, handle=0).send(), "end": outcome(s.end),
            "channel_used_again": s.connection.session(s.channel).sender(queue).send(),
            "close": outcome(s.connection.close)}
    return seen


@scenario
def errors_stay_in_their_scope(p: Probe, s: Session) -> object:
    sender = s.sender(p.queue())
    other = s.connection.session()
    other.flow(handle=9, delivery_count=0, link_credit=1)
    return [outcome(s.connection.await_refusal), sender.send(),
            outcome(lambda: s.sender("/queues/" + p.name("none"))), sender.send()]
