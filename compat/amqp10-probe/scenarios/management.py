"""The management link pair, over which RabbitMQ's clients declare queues, exchanges and bindings."""
from typing import Any

from pika.spec import Exchange, Queue
from proton import int32

from amqp_wire import poll
from client import SETTLED, Delivery, Session, plain
from codec import composite, message, shown, symbolic
from fixture import Probe, address_of, outcome
from scenarios.registry import scenario

NODE = "/management"
PAIR: dict[str, Any] = {"name": "pair", "snd_settle_mode": SETTLED, "properties": symbolic({"paired": True})}


class Management:
    def __init__(self, session: Session, credit: int = 1000) -> None:
        self.sender = session.sender(NODE, source=composite("source", address=NODE), **PAIR)
        self.receiver = session.receiver(NODE, credit, target=composite("target", address=NODE), **PAIR)

    def request(self, method: str, path: str, body: object = None) -> Delivery:
        self.sender.post(message(properties={"message_id": "request", "to": path, "subject": method, "reply_to": "$me"},
                                 value=body), settled=True)
        return self.receiver.next()

    def call(self, method: str, path: str, body: object = None) -> list[Any]:
        """The status, and the body unless it is a refusal's text. The names of nodes are left out."""
        response = self.request(method, path, body)
        status, value = response.section("properties").subject, shown(response.section("value"))
        if status >= "400":
            self.sender.connection.log(f"{method} {path}: {status} {value}")
            return [status]
        if isinstance(value, dict) and "replicas" in value:
            value.update(leader=type(value.get("leader")).__name__, replicas=len(value["replicas"]["array"]))
        return [status, value]

    def status(self, method: str, path: str, body: object = None) -> str:
        return self.call(method, path, body)[0]


def queue_path(p: Probe, name: str = "q") -> str:
    return address_of(p.name(name, Queue))


@scenario
def management_link_pair(p: Probe, s: Session) -> object:
    management = Management(s)
    fields = ("snd_settle_mode", "source", "target", "properties")
    response = management.request("GET", queue_path(p))
    return {"sender": management.sender.attached.pick(*fields), "receiver": management.receiver.attached.pick(*fields),
            "response": response.shown(), "settled": response.first.settled,
            "many_requests": sorted({management.status("GET", queue_path(p)) for _ in range(20)}),
            "detach": [management.sender.detach(), management.receiver.detach()],
            "attached_again": Management(s).status("GET", queue_path(p))}


@scenario
def management_misuse(p: Probe, s: Session) -> object:
    def half_a_pair(s: Session) -> None:
        sender = s.sender(NODE, source=composite("source", address=NODE), **PAIR)
        sender.post(message(properties={"to": "/queues/q", "subject": "GET", "reply_to": "$me"}, value=None),
                    settled=True)
        sender.await_refusal()
    return p.each_tried(
        not_paired=lambda s: s.sender(NODE, snd_settle_mode=SETTLED), half_a_pair=half_a_pair,
        no_credit=lambda s: Management(s, 0).status("GET", queue_path(p)),
        unknown_path=lambda s: Management(s).status("GET", "/nothing"),
        unknown_method=lambda s: Management(s).status("PATCH", queue_path(p)),
        body_is_no_map=lambda s: Management(s).status("PUT", queue_path(p), "text"))


@scenario
def declaring_queues(p: Probe, s: Session) -> object:
    management = Management(s)
    bodies = {"defaults": {}, "quorum": {"arguments": {"x-queue-type": "quorum", "x-delivery-limit": 3}},
              "stream": {"arguments": {"x-queue-type": "stream", "x-max-age": "1h"}},
              "temporary": {"durable": False, "exclusive": True, "auto_delete": True}, "é /": {}}
    return {name: {"new": management.call("PUT", queue_path(p, name), body),
                   "again": management.status("PUT", queue_path(p, name), body),
                   "get": management.call("GET", queue_path(p, name))} for name, body in bodies.items()}


@scenario
def types_of_arguments(p: Probe, s: Session) -> object:
    arguments = {"x-max-length": int32(3), "x-message-ttl": 4, "x-single-active-consumer": True}
    return Management(s).call("PUT", queue_path(p), {"arguments": arguments})[1]["arguments"]


@scenario
def refused_queues(p: Probe, s: Session) -> object:
    management, new = Management(s), queue_path(p, "new")
    queue, locked = p.queue(), p.queue("locked", exclusive=True)
    requests: dict[str, Any] = {
        "other_arguments": ("PUT", queue, {"arguments": {"x-max-length": 1}}),
        "other_type": ("PUT", queue, {"arguments": {"x-queue-type": "quorum"}}),
        "other_flags": ("PUT", queue, {"auto_delete": True}), "reserved": ("PUT", "/queues/amq.mine", {}),
        "empty_name": ("PUT", "/queues/", {}), "line_feed": ("PUT", queue_path(p, "a\nb"), {}),
        "unknown_property": ("PUT", new, {"colour": "red"}),
        "bad_argument": ("PUT", new, {"arguments": {"x-max-length": "many"}}),
        "unknown_type": ("PUT", new, {"arguments": {"x-queue-type": "other"}}),
        "exclusive_quorum": ("PUT", new, {"exclusive": True, "arguments": {"x-queue-type": "quorum"}}),
        "declare_locked": ("PUT", locked, {"exclusive": True}), "get_locked": ("GET", locked),
        "purge_locked": ("DELETE", locked + "/messages"), "delete_locked": ("DELETE", locked),
        "get_missing": ("GET", new), "purge_missing": ("DELETE", new + "/messages"), "delete_missing": ("DELETE", new),
        "purge_stream": ("DELETE", p.queue("stream", queue_type="stream") + "/messages")}
    return {name: management.status(*request) for name, request in requests.items()}


@scenario
def counting_purging_and_deleting(p: Probe, s: Session) -> object:
    management, queue = Management(s), p.filled("abc")
    receiver = s.receiver(queue, 1)
    receiver.next()
    info = management.call("GET", queue)[1]
    seen: dict[str, object] = {"counts": [info["message_count"], info["consumer_count"]],
                               "purge": management.call("DELETE", queue + "/messages")}
    s.sender(queue).send()
    return {**seen, "delete": management.call("DELETE", queue), "receiver": outcome(receiver.await_refusal),
            "afterwards": management.call("GET", queue)}


@scenario
def queues_that_go_by_themselves(p: Probe, s: Session) -> object:
    owner, watcher = p.session(), Management(s)
    management, exclusive, automatic = Management(owner), queue_path(p, "exclusive"), queue_path(p, "automatic")
    management.call("PUT", exclusive, {"exclusive": True})
    management.call("PUT", automatic, {"auto_delete": True})
    seen: dict[str, object] = {
        "another_session_reads": outcome(lambda: owner.connection.session().receiver(exclusive))}
    owner.receiver(automatic).detach()
    seen["auto_delete"] = poll(lambda: watcher.status("GET", automatic), "404")
    owner.end()
    seen["after_the_session"] = watcher.status("GET", exclusive)
    owner.connection.close()
    owner.connection.sock.close()
    seen["after_the_connection"] = poll(lambda: watcher.status("GET", exclusive), "404")
    return seen


@scenario
def declaring_exchanges(p: Probe, s: Session) -> object:
    management = Management(s)
    path, other = ("/exchanges/" + p.name(name, Exchange) for name in ("x", "other"))
    requests: dict[str, Any] = {
        "new": ("PUT", path, {"type": "topic"}), "again": ("PUT", path, {"type": "topic", "durable": True}),
        "other_type": ("PUT", path, {}), "unknown_type": ("PUT", other, {"type": "other"}),
        "unknown_property": ("PUT", other, {"colour": "red"}), "reserved": ("PUT", "/exchanges/amq.mine", {}),
        "built_in": ("PUT", "/exchanges/amq.direct", {}), "default": ("PUT", "/exchanges/", {}),
        "delete": ("DELETE", path), "delete_missing": ("DELETE", path),
        "delete_built_in": ("DELETE", "/exchanges/amq.direct")}
    return {name: management.call(*request) for name, request in requests.items()}


@scenario
def bindings(p: Probe, s: Session) -> object:
    management, queue = Management(s), p.old.queue()
    exchange, inner = p.old.exchange(), p.old.exchange("fanout", "inner")
    p.old.bind(queue, inner)
    sender, seen = s.sender(f"/exchanges/{exchange}/a%20b"), {}
    for kind, letter, name in (("queue", "q", queue), ("exchange", "e", inner)):
        binding = {"source": exchange, f"destination_{kind}": name, "binding_key": "a b", "arguments": {}}
        seen[kind] = [management.call("POST", "/bindings", binding), sender.send(),
                      management.call("GET", f"/bindings?src={exchange}&dst{letter}={name}&key=a+b"),
                      management.call("DELETE", f"/bindings/src={exchange};dst{letter}={name};key=a%20b;args="),
                      sender.send()]
    return seen


@scenario
def bindings_with_arguments(p: Probe, s: Session) -> object:
    management, queue, exchange = Management(s), p.old.queue(), p.old.exchange("headers")
    for colour in ("red", "blue"):
        management.call("POST", "/bindings", {"source": exchange, "destination_queue": queue, "binding_key": "",
                                              "arguments": {"colour": colour}})
    listed = management.call("GET", f"/bindings?src={exchange}&dstq={queue}&key=")[1]
    red = next(binding for binding in listed if binding["arguments"] == {"colour": "red"})
    sender = s.sender(f"/exchanges/{exchange}")
    return [len(listed), management.status("DELETE", red["location"]),
            [sender.send(application={"colour": colour}) for colour in ("red", "blue")]]


@scenario
def refused_bindings(p: Probe, s: Session) -> object:
    management, queue, none = Management(s), p.old.queue(), p.name("none")

    def bind(source: str, destination: str, **more: Any) -> str:
        return management.status("POST", "/bindings", {
            "source": source, "destination_queue": destination, "binding_key": "k", "arguments": {}, **more})
    return {"missing_source": bind(none, queue), "missing_destination": bind("amq.direct", none),
            "default_exchange": bind("", queue), "unknown_field": bind("amq.direct", queue, colour="red"),
            "locked_queue": bind("amq.direct", p.old.queue("locked", exclusive=True)),
            "bad_path": management.status("DELETE", "/bindings/nonsense"),
            "unbind_missing": management.status("DELETE", f"/bindings/src={none};dstq={queue};key=k;args="),
            "list_missing": management.call("GET", f"/bindings?src={none}&dstq={queue}&key=k")}


@scenario
def management_permissions(p: Probe, s: Session) -> object:
    with p.api:
        p.api.queue("theirs")
        login = plain(*p.api.user("limited", "", "^mine$"))
        requests: dict[str, Any] = {
            "declare": ("PUT", "/queues/mine", {}), "declare_refused": ("PUT", "/queues/other", {}),
            "get": ("GET", "/queues/theirs"), "purge_refused": ("DELETE", "/queues/theirs/messages"),
            "delete_refused": ("DELETE", "/queues/theirs"), "exchange_refused": ("PUT", "/exchanges/other", {}),
            "bind_refused": ("POST", "/bindings", {
                "source": "amq.direct", "destination_queue": "mine", "binding_key": "k", "arguments": {}})}
        return {name: p.tried(lambda s: Management(s).status(*request), hostname="vhost:" + p.api.vhost, login=login)
                for name, request in requests.items()}
