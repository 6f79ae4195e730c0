"""The requests of particular tools, in the order and the form in which their source makes them."""
from urllib.parse import quote

from management_api import Probe, pick
from scenarios.registry import scenario

DELAY_LEVELS = 28


@scenario
def terraform_makes_reads_and_destroys_a_queue(probe: Probe) -> object:
    """Its client, rabbit-hole, always sends a type, and an empty one if none was chosen."""
    made = [probe.outcome("PUT", "queues/{v}/q", {"type": "", "durable": True, "arguments": {"x-max-length": 5}})
            for _ in range(2)]
    row = probe.get("queues/{v}/q")
    return {"made": made, **pick(row, "name", "vhost", "type", "durable", "auto_delete", "arguments"),
            "destroyed": probe.outcome("DELETE", "queues/{v}/q?")}


@scenario
def the_topology_operator_deletes_a_binding_by_its_routing_key(probe: Probe) -> object:
    """It escapes only the tilde itself, and leaves the rest to its client."""
    probe.put("queues/{v}/q", {"type": "quorum", "durable": True, "arguments": {"x-queue-type": "quorum"}})
    path, seen = "bindings/{v}/e/amq.topic/q/q", {}
    for key in ("", "order.#", "a~b.*", "a b"):
        probe.post(path, {"source": "amq.topic", "destination": "q", "destination_type": "queue", "routing_key": key,
                          "arguments": {}})
        seen[key] = [probe.outcome("DELETE", f"{path}/{quote(key.replace('~', '%7E') or '~')}"), probe.get(path)]
    return seen


@scenario
def nservicebus_lifts_the_delivery_limit(probe: Probe) -> object:
    def limit(name: str, policy: str | None) -> object:
        row = probe.settled("queues/{v}/" + name, lambda it: (
            "effective_policy_definition" in it and it.get("policy") == policy and it["delivery_limit"]))
        return pick(row, "type", "delivery_limit", "effective_policy_definition")

    probe.queue("sales.orders", {"x-queue-type": "quorum"})
    probe.queue("endless", {"x-queue-type": "quorum", "x-delivery-limit": -1})
    name = "nsb.sales.orders.delivery-limit"
    policy = {"pattern": r"^sales\.orders$", "apply-to": "quorum_queues", "definition": {"delivery-limit": 100_000},
              "priority": 0}
    return {
        "before": limit("sales.orders", None),
        "endless": limit("endless", None),
        "policy": probe.send("PUT", "policies/{v}/" + name, policy, chunked=True).outcome,
        "after": limit("sales.orders", name),
        "page": pick(probe.get("queues/{v}/?page=1&page_size=500"), "page", "page_count", "item_count"),
    }


@scenario
def nservicebus_delays_a_message(probe: Probe) -> object:
    """Each bit of the delay in seconds has a queue, in which the message waits if that bit is set."""
    channel = probe.channel()
    below = "delivery"
    channel.exchange_declare(below, "topic", durable=True)
    for level in range(DELAY_LEVELS):
        name, skipped = f"level-{level}", "*." * (DELAY_LEVELS - 1 - level)
        channel.exchange_declare(name, "topic", durable=True)
        channel.queue_declare(name, durable=True, arguments={
            "x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish",
            "x-message-ttl": 2 ** level * 1000, "x-dead-letter-exchange": below})
        channel.queue_bind(name, name, skipped + "1.#")
        channel.exchange_bind(below, name, skipped + "0.#")
        below = name
    channel.queue_declare("sales", durable=True, arguments={"x-queue-type": "quorum"})
    channel.queue_bind("sales", "delivery", "#.sales")
    channel.basic_publish(below, "0." * (DELAY_LEVELS - 1) + "1.sales", b"later")
    _, properties, body = next(channel.consume("sales", inactivity_timeout=30))
    return [body.decode(), [pick(death, "queue", "reason") for death in properties.headers["x-death"]]]


@scenario
def keda_sums_the_queues_of_a_pattern(probe: Probe) -> object:
    def path(pattern: str, size: int) -> str:
        return f"queues/{{v}}?page=1&use_regex=true&pagination=false&name={quote(pattern)}&page_size={size}"

    channel = probe.channel()
    for name in ("jobs.a", "jobs.b", "other"):
        probe.queue(name)
        channel.basic_publish("", name, b"m")
    page = probe.settled(path(r"^jobs\.", 100), lambda it: [row["messages"] for row in it["items"]] == [1, 1] and all(
        row["message_stats"]["publish_details"]["rate"] >= 0 for row in it["items"]))
    counts = ("page", "page_count", "page_size", "item_count", "filtered_count", "total_count")
    return {
        "items": [pick(row, "name", "messages_ready", "messages_unacknowledged") for row in page["items"]],
        "counts": pick(page, *counts),
        "too_many": pick(probe.get(path("jobs", 1)), *counts),
        "none": pick(probe.get(path("^absent", 100)), "items", *counts),
        "detailed": [row["name"] for row in probe.get("queues/detailed") if row["vhost"] == probe.vhost],
    }
