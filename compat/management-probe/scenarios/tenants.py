"""Vhosts, limits, operator policies and topic permissions."""
from management_api import Probe, described, pick
from scenarios.registry import scenario

METADATA = ("description", "tags", "default_queue_type")


@scenario
def vhosts(probe: Probe) -> object:
    def change(fields: dict[str, object]) -> object:
        return {"outcome": probe.outcome("PUT", path, fields), **pick(probe.get(path), *METADATA)}

    path = "vhosts/{v}-shop"
    body = {"description": "The shop", "tags": "a,b", "default_queue_type": "quorum", "tracing": False}
    return {
        "made": [probe.outcome("PUT", path, body) for _ in range(2)],
        "read": described(probe.get(path), "name", "tracing", *METADATA),
        "queue": [probe.outcome("PUT", "queues/{v}-shop/q", {"type": "", "durable": True}),
                  pick(probe.get("queues/{v}-shop/q"), "type", "arguments")],
        "changed": change({"description": "", "tags": ["c"]}),
        "left_alone": change({}),
        "traced": [[probe.outcome("PUT", path, fields), probe.get(path)["tracing"]]
                   for fields in ({"tracing": True}, {}, {"tracing": False})],
        "not_taken": [probe.outcome("PUT", path, {"protected_from_deletion": True, "limits": {"max-queues": 1}}),
                      probe.get("vhost-limits/{v}-shop")],
        "bad_type": probe.outcome("PUT", path, {"default_queue_type": "round"}),
        "deleted": probe.outcome("DELETE", path),
    }


@scenario
def deletion_protection(probe: Probe) -> object:
    path = "vhosts/{v}/deletion/protection"
    return {
        "set": probe.outcome("POST", path),
        "shown": probe.get("vhosts/{v}")["metadata"].get("protected_from_deletion"),
        "delete": probe.outcome("DELETE", "vhosts/{v}"),
        "lifted": probe.outcome("DELETE", path),
        "no_vhost": probe.outcome("POST", "vhosts/{v}-absent/deletion/protection"),
    }


@scenario
def vhost_limits(probe: Probe) -> object:
    path = "vhost-limits/{v}"
    return {
        "none": probe.get(path),
        "set": [probe.outcome("PUT", f"{path}/{name}", {"value": value})
                for name, value in (("max-queues", 2), ("max-queues", 1), ("max-connections", -1))],
        "read": probe.get(path),
        "listed": [row for row in probe.get("vhost-limits") if row["vhost"] == probe.vhost],
        "queues": [probe.outcome("PUT", "queues/{v}/" + name, {"durable": True}) for name in "ab"],
        "unknown": probe.outcome("PUT", path + "/max-things", {"value": 1}),
        "not_a_number": probe.outcome("PUT", path + "/max-queues", {"value": "many"}),
        "cleared": [probe.outcome("DELETE", f"{path}/{name}") for name in
                    ("max-queues", "max-queues", "max-connections")],
        "left": probe.get(path),
        "no_vhost": [probe.outcome("GET", path + "-absent"),
                     probe.outcome("PUT", path + "-absent/max-queues", {"value": 1})],
    }


@scenario
def user_limits(probe: Probe) -> object:
    name = probe.user("ann", "")[0]
    path = "user-limits/" + name
    return {
        "none": probe.get(path),
        "set": [probe.outcome("PUT", f"{path}/{limit}", {"value": 3}) for limit in ("max-connections", "max-channels")],
        "read": probe.get(path),
        "listed": [row for row in probe.get("user-limits") if row["user"] == name],
        "of_user": probe.get("users/" + name)["limits"],
        "unknown": probe.outcome("PUT", path + "/max-things", {"value": 1}),
        "cleared": [probe.outcome("DELETE", path + "/max-channels") for _ in range(2)],
        "left": probe.get(path),
        "no_user": [probe.outcome("GET", path + "-absent"),
                    probe.outcome("PUT", path + "-absent/max-channels", {"value": 1})],
    }


@scenario
def operator_policies(probe: Probe) -> object:
    path = "operator-policies/{v}/cap"
    body = {"pattern": "^q", "apply-to": "queues", "priority": 1, "definition": {"max-length": 5}}
    probe.put("policies/{v}/p", body | {"definition": {"max-length": 9, "message-ttl": 60_000}})
    made = [probe.outcome("PUT", path, body) for _ in range(2)]
    probe.queue("q")
    queue = probe.settled("queues/{v}/q", lambda it: it["operator_policy"])
    return {
        "set": made,
        "read": described(probe.get(path), "vhost", "name", *body),
        "listed": [row["name"] for row in probe.get("operator-policies/{v}")],
        "queue": pick(queue, "policy", "operator_policy", "effective_policy_definition"),
        "other_key": probe.outcome("PUT", path, body | {"definition": {"dead-letter-exchange": "x"}}),
        "deleted": [probe.outcome("DELETE", path), probe.outcome("DELETE", path), probe.outcome("GET", path)],
    }


@scenario
def topic_permissions(probe: Probe) -> object:
    def grant(exchange: str, write: str, place: str) -> str:
        return probe.outcome("PUT", place, {"exchange": exchange, "write": write, "read": ".*"})

    name = probe.user("ann", "", ".*")[0]
    path = "topic-permissions/{v}/" + name
    return {
        "none": [probe.outcome("GET", path), probe.get(f"users/{name}/topic-permissions")],
        "granted": [grant("amq.topic", "^a", path), grant("amq.topic", "^b", path), grant("events", "^c", path)],
        "read": sorted(probe.get(path), key=lambda row: row["exchange"]),
        "listed": [len([row for row in probe.get(place) if row["user"] == name]) for place in (
            "topic-permissions/", "vhosts/{v}/topic-permissions", f"users/{name}/topic-permissions")],
        "bad_pattern": grant("events", "(", path),
        "no_user": grant("events", "", path + "-absent"),
        "one_revoked": [probe.outcome("DELETE", path + "/events"), [row["exchange"] for row in probe.get(path)]],
        "all_revoked": [probe.outcome("DELETE", path), probe.outcome("DELETE", path)],
    }
