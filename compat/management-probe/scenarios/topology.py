"""Queues, exchanges, bindings, policies and definitions, and how requests for them are refused."""
from urllib.parse import quote, unquote

from management_api import Probe, described, pick
from scenarios.registry import scenario

QUORUM: dict[str, object] = {"x-queue-type": "quorum"}
GET = {"count": 5, "ackmode": "ack_requeue_false", "encoding": "auto"}
MESSAGE = {"routing_key": "q", "payload": "hello", "payload_encoding": "string", "properties": {}}


@scenario
def what_is_not_there(probe: Probe) -> object:
    paths = ("vhosts/{v}-absent", "users/{v}-absent", "queues/{v}/absent", "exchanges/{v}/absent", "connections/absent",
             "policies/{v}/absent", "permissions/{v}/absent", "queues/{v}-absent/q")
    lists = ("queues/{v}-absent", "exchanges/{v}-absent", "bindings/{v}-absent", "policies/{v}-absent", "nothing",
             "users/{v}-absent/permissions", "aliveness-test/{v}-absent", "channels/absent")
    requests = [*((method, path) for method in ("GET", "DELETE") for path in paths), *(("GET", path) for path in lists)]
    answers = {f"{method} {path}": probe.send(method, path) for method, path in requests}
    return {request: [answer.status, pick(answer.json or {}, "error", "reason")] for request, answer in answers.items()}


@scenario
def changes_to_what_is_not_there(probe: Probe) -> object:
    return {
        "queue": probe.outcome("PUT", "queues/{v}-absent/q", {"durable": True}),
        "exchange": probe.outcome("PUT", "exchanges/{v}-absent/x", {"type": "direct"}),
        "policy": probe.outcome("PUT", "policies/{v}-absent/p", {"pattern": "", "definition": {"max-length": 1}}),
        "binding": probe.outcome("POST", "bindings/{v}/e/amq.direct/q/absent", {"routing_key": "k"}),
        "publish": probe.outcome("POST", "exchanges/{v}/absent/publish", MESSAGE),
        "get": probe.outcome("POST", "queues/{v}/absent/get", GET),
        "purge": probe.outcome("DELETE", "queues/{v}/absent/contents"),
    }


@scenario
def bad_requests(probe: Probe) -> object:
    probe.queue("q")
    return {
        "not_json": probe.outcome("PUT", "queues/{v}/n", b"{"),
        "not_a_flag": probe.outcome("PUT", "queues/{v}/n", {"durable": "maybe"}),
        "bad_argument": probe.outcome("PUT", "queues/{v}/n", {"durable": True, "arguments": {"x-max-length": "5"}}),
        "other_arguments": probe.outcome("PUT", "queues/{v}/q", {"durable": True, "arguments": {"x-max-length": 5}}),
        "other_type": probe.outcome("PUT", "queues/{v}/q", {"durable": True, "arguments": QUORUM}),
        "exchange_type": probe.outcome("PUT", "exchanges/{v}/x", {"type": "round"}),
        "reserved_name": probe.outcome("PUT", "exchanges/{v}/amq.mine", {"type": "direct"}),
        "policy_without_definition": probe.outcome("PUT", "policies/{v}/p", {"pattern": ""}),
        "policy_value": probe.outcome("PUT", "policies/{v}/p", {"pattern": "", "definition": {"max-length": "x"}}),
        "page": probe.outcome("GET", "queues/{v}?page=0"),
        "method": probe.send("POST", "queues", {}).status,
    }


@scenario
def queues_of_each_type(probe: Probe) -> object:
    channel = probe.channel()
    channel.confirm_delivery()
    probe.put("policies/{v}/p", {"pattern": "", "definition": {"max-length-bytes": 10 ** 9}, "apply-to": "queues"})
    kinds = ("classic", "quorum", "stream")
    for kind in kinds:
        probe.queue(kind, {"x-queue-type": kind})
        for body in (b"one", b"three"):
            channel.basic_publish("", kind, body)
    for kind in kinds[:2]:
        channel.basic_get(kind)
    seen = {}
    for kind, held in zip(kinds, (1, 1, 0)):
        sizes = ("message_bytes", "message_bytes_ready", "message_bytes_unacknowledged") if held else ()
        # RabbitMQ's figures for one queue come in several parts.
        row = probe.settled("queues/{v}/" + kind, lambda it: it["policy"] and all(it[size] for size in sizes) and (
            it["messages"], it["messages_unacknowledged"], it["message_stats"]["publish"]) == (2, held, 2))
        seen[kind] = described(
            row, "name", "vhost", "type", "durable", "auto_delete", "exclusive", "arguments", "state", "consumers",
            "messages_ready", "policy", "effective_policy_definition", "delivery_limit", *sizes)
        if kind != "classic":
            seen[kind]["is_on_its_node"] = row["members"] == row["online"] == [row["leader"]] == [row["node"]]
    return seen


@scenario
def deleting_queues(probe: Probe) -> object:
    probe.queue("q")
    probe.post("exchanges/{v}/amq.default/publish", MESSAGE)
    return {
        "not_empty": probe.outcome("DELETE", "queues/{v}/q?if-empty=true"),
        "purged": probe.outcome("DELETE", "queues/{v}/q/contents"),
        "empty": probe.outcome("DELETE", "queues/{v}/q?if-empty=true&if-unused=true"),
    }


@scenario
def exchanges(probe: Probe) -> object:
    body = {"type": "topic", "durable": False, "arguments": {"alternate-exchange": "other"}}
    return {
        "declared": [probe.outcome("PUT", "exchanges/{v}/x", body) for _ in range(2)],
        "read": described(
            probe.get("exchanges/{v}/x"), "name", "vhost", "type", "durable", "auto_delete", "internal", "arguments"),
        "other_type": probe.outcome("PUT", "exchanges/{v}/x", body | {"type": "direct"}),
        "default": pick(probe.get("exchanges/{v}/amq.default"), "name", "type"),
        "deleted": probe.outcome("DELETE", "exchanges/{v}/x"),
    }


@scenario
def publishing_and_getting(probe: Probe) -> object:
    probe.queue("q")
    probe.queue("full", {"x-max-length": 0, "x-overflow": "reject-publish"})
    properties = {"delivery_mode": 2, "content_type": "text/plain", "headers": {"n": 1, "list": ["a"]}}
    messages = (MESSAGE | {"properties": properties}, MESSAGE | {"routing_key": "nowhere"},
                MESSAGE | {"payload": "/wA=", "payload_encoding": "base64", "properties": {"priority": 1}})
    return {
        "routed": [probe.post("exchanges/{v}/amq.default/publish", message) for message in messages],
        "requeued": probe.post("queues/{v}/q/get", GET | {"count": 1, "ackmode": "ack_requeue_true", "truncate": 2}),
        "got": probe.post("queues/{v}/q/get", GET),
        "empty": probe.post("queues/{v}/q/get", GET),
        "full": probe.outcome("POST", "exchanges/{v}/amq.default/publish", MESSAGE | {"routing_key": "full"}),
    }


@scenario
def bindings_by_their_keys(probe: Probe) -> object:
    """Terraform keeps the key from the header "location", and finds the binding by it in a list."""
    probe.queue("q")
    path, seen = "bindings/{v}/e/amq.topic/q/q", {}
    for key in ("", "a.#", "a b+c", "a/b~c%", "ключ"):
        made = probe.send("POST", path, {"routing_key": key, "arguments": {}})
        named = unquote(made.headers["location"].split("/")[-1])
        one = f"{path}/{quote(named, safe='')}"
        seen[key] = {"made": made.status, "named": named, "read": described(probe.get(one), "routing_key"),
                     "listed": [row["properties_key"] for row in probe.get(path)],
                     "deleted": [probe.outcome("DELETE", one), probe.get(path)]}
    return seen


@scenario
def bindings_with_arguments(probe: Probe) -> object:
    probe.put("exchanges/{v}/x", {"type": "fanout"})
    path = "bindings/{v}/e/amq.headers/e/x"
    places = [probe.send("POST", path, {"routing_key": "", "arguments": {"n": n}}).headers["location"] for n in (1, 2)]
    keys = ("source", "destination", "destination_type", "routing_key", "arguments")
    return {
        "keys_are_listed": sorted(unquote(place.split("/")[-1]) for place in places) == sorted(
            row["properties_key"] for row in probe.get(path)),
        "deleted": probe.outcome("DELETE", f"{path}/{places[0].split('/')[-1]}"),
        "to": [pick(row, *keys) for row in probe.get("exchanges/{v}/x/bindings/destination")],
        "from": [pick(row, *keys) for row in probe.get("exchanges/{v}/amq.headers/bindings/source")],
    }


@scenario
def bindings_of_what_is_not_there(probe: Probe) -> object:
    paths = ("bindings/{v}/e/amq.topic/q/absent", "bindings/{v}/e/absent/e/amq.topic", "queues/{v}/absent/bindings",
             "exchanges/{v}/absent/bindings/source", "exchanges/{v}/absent/bindings/destination")
    return {path: probe.get(path) for path in paths} | {
        "one": probe.outcome("GET", paths[0] + "/k"), "deleted": probe.outcome("DELETE", paths[0] + "/k")}


@scenario
def policies(probe: Probe) -> object:
    body = {"vhost": "", "name": "", "pattern": "^q", "apply-to": "queues", "priority": 2,
            "definition": {"max-length": 5, "dead-letter-exchange": "x"}}
    return {
        "set": [probe.outcome("PUT", "policies/{v}/p", body) for _ in range(2)],
        "read": described(probe.get("policies/{v}/p"), *body),
        "listed": [row["name"] for row in probe.get("policies/{v}")],
        "deleted": probe.outcome("DELETE", "policies/{v}/p"),
    }


@scenario
def definitions(probe: Probe) -> object:
    probe.queue("q", QUORUM)
    probe.put("exchanges/{v}/x", {"type": "direct", "durable": True})
    probe.post("bindings/{v}/e/x/q/q", {"routing_key": "k"})
    probe.put("policies/{v}/p", {"pattern": "^q", "definition": {"max-length": 5}})
    exported = probe.get("definitions/{v}")
    probe.put("vhosts/{v}-copy", {})
    return {
        "whole": described({key: value[:0] if key.endswith(("parameters", "topic_permissions")) else value
                            for key, value in probe.get("definitions").items()}),
        "of_vhost": described(exported),
        "imported": probe.send("POST", "definitions/{v}-copy", exported).status,
        "copied": [pick(row, "source", "routing_key") for row in probe.get("queues/{v}-copy/q/bindings")],
    }
