"""Connections, channels and consumers."""
from urllib.parse import quote

import pika

from management_api import Probe, described, pick
from scenarios.registry import scenario


@scenario
def connection(probe: Probe) -> object:
    login = probe.user("ann", "", ".*")
    channel = probe.channel(login)
    channel.confirm_delivery()
    channel.basic_publish("", "nowhere", bytes(50_000))
    name = probe.settled("vhosts/{v}/connections", lambda it: it[0]["recv_oct"] > 50_000)[0]["name"]
    path = "connections/" + quote(name, safe="")
    row = probe.settled(path, lambda it: it["channels"] == 1)
    seen = described(row, "user", "vhost", "state", "type", "protocol", "ssl", "auth_mechanism", "timeout",
                     "frame_max", "channel_max", "user_provided_name", "peer_host")
    seen["bytes"] = [50_000 < row["recv_oct"] < 52_000, 100 < row["send_oct"] < 2_000]
    seen["of_user"] = [pick(one, "user", "vhost") for one in probe.get("connections/username/" + login[0])]
    seen["closed"] = probe.outcome("DELETE", path)
    try:
        channel.connection.sleep(10)
    except pika.exceptions.ConnectionClosedByBroker as closed:
        seen["client_hears"] = closed.reply_code
    return seen


@scenario
def channels(probe: Probe) -> object:
    probe.queue("q")
    confirming = probe.channel()
    confirming.confirm_delivery()
    confirming.basic_qos(prefetch_count=7)
    confirming.basic_publish("", "q", b"m")
    staging = confirming.connection.channel()
    staging.tx_select()
    staging.basic_ack(staging.basic_get("q")[0].delivery_tag)
    for _ in range(2):
        staging.basic_publish("", "q", b"m")
    rows = probe.settled("vhosts/{v}/channels?sort=number", lambda it: (
        it[0]["prefetch_count"], it[1]["messages_uncommitted"]) == (7, 2))
    keys = ("number", "user", "vhost", "state", "confirm", "transactional", "prefetch_count", "consumer_count",
            "messages_unconfirmed", "messages_uncommitted", "acks_uncommitted")
    return {"confirming": described(rows[0], *keys), "in_a_transaction": pick(rows[1], *keys)}


@scenario
def consumers(probe: Probe) -> object:
    probe.queue("q", {"x-single-active-consumer": True, "x-consumer-timeout": 600_000})
    channel = probe.channel()
    channel.basic_qos(prefetch_count=3)
    for tag in ("first", "second"):
        channel.basic_consume("q", print, consumer_tag=tag)
    rows = probe.settled("consumers/{v}", lambda it: it[0]["channel_details"]["name"] and it[1]["channel_details"])
    keys = ("queue", "active", "activity_status", "ack_required", "exclusive", "prefetch_count", "consumer_timeout")
    return {row["consumer_tag"]: described(row, *keys) for row in rows} | {
        "of_queue": sorted(row["consumer_tag"] for row in probe.get("queues/{v}/q")["consumer_details"])}
