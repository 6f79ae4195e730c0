"""The broker as a whole: its overview, nodes, health checks and features."""
from management_api import Answer, Probe, described, pick
from scenarios.registry import scenario


@scenario
def overview(probe: Probe) -> object:
    probe.queue("q")
    probe.channel().basic_publish("", "q", b"m")
    seen = probe.settled("overview", lambda it: it["queue_totals"]["messages"] and it["message_stats"]["publish"])
    listeners = {listener["protocol"]: listener["port"] for listener in seen["listeners"]}
    return described(seen, "disable_stats", "rates_mode") | {
        "release": seen["rabbitmq_version"].split(".")[:2],
        "listens": [listeners["amqp"] == probe.amqp_port, listeners["http"] == probe.http_port],
        "is_the_clusters_name": probe.get("cluster-name/")["name"] == seen["cluster_name"],
    }


@scenario
def node(probe: Probe) -> object:
    name = probe.get("overview")["node"]
    seen = probe.settled("nodes/" + name, lambda it: it["mem_used"])
    values = ("type", "running", "mem_alarm", "disk_free_alarm", "being_drained", "partitions")
    return described(seen, *values) | {
        "is_listed": probe.get("nodes?columns=name,running") == [{"name": name, "running": True}],
        "within_limits": [0 < seen[kind + "_used"] < seen[kind + "_total"] for kind in ("fd", "proc")],
        "other": probe.outcome("GET", "nodes/absent@localhost"),
        "rebalance": probe.outcome("POST", "rebalance/queues"),
    }


@scenario
def health_checks_that_pass(probe: Probe) -> object:
    checks = ("alarms", "local-alarms", "virtual-hosts", "node-is-quorum-critical", "is-in-service",
              "ready-to-serve-clients", "below-node-connection-limit", "certificate-expiration/1/days",
              "certificate-expiration/2/Years", "metadata-store/initialized", "metadata-store/initialized/with-data",
              "quorum-queues-without-elected-leaders/all-vhosts/",
              "quorum-queues-without-elected-leaders/vhost/{v}/pattern/q")
    paths = [*("health/checks/" + check for check in checks), "aliveness-test/{v}", "healthchecks/node"]
    return {path: probe.get(path) for path in paths}


@scenario
def health_checks_of_listeners(probe: Probe) -> object:
    def check(path: str, *keys: str) -> object:
        answer: Answer = probe.send("GET", "health/checks/" + path)
        return described(answer.json, "status", "reason", *keys) | {"code": answer.status}

    return {
        "port": check(f"port-listener/{probe.amqp_port}"),
        "other_port": check("port-listener/1", "missing"),
        "protocols": check("protocol-listener/AMQP091,http"),
        "other_protocols": check("protocol-listener/amqp,amqps", "missing"),
        "no_port": probe.outcome("GET", "health/checks/port-listener/x"),
        "no_unit": probe.outcome("GET", "health/checks/certificate-expiration/1/ages"),
        "no_number": probe.outcome("GET", "health/checks/certificate-expiration/x/days"),
    }


@scenario
def feature_flags(probe: Probe) -> object:
    flags = {flag["name"]: flag for flag in probe.get("feature-flags")}
    names = ("quorum_queue", "implicit_default_bindings", "virtual_host_metadata")
    return described(flags["stream_queue"], "state", "stability") | {
        "others": [pick(flags[name], "state", "stability") for name in names],
        "enable": probe.outcome("PUT", "feature-flags/stream_queue/enable", {"name": "stream_queue"}),
        "enable_unknown": probe.outcome("PUT", "feature-flags/absent/enable", {"name": "absent"}),
        "deprecated_in_use": probe.outcome("GET", "deprecated-features/used"),
    }


@scenario
def parameters_without_their_plugins(probe: Probe) -> object:
    shovel = {"value": {"src-uri": "amqp://", "src-queue": "a", "dest-uri": "amqp://", "dest-queue": "b"}}
    return {
        "lists": [probe.get(path) for path in ("parameters/shovel", "parameters/federation-upstream/{v}")],
        "shovel": [probe.outcome(method, "parameters/shovel/{v}/s", body)
                   for method, body in (("PUT", shovel), ("GET", None), ("DELETE", None))],
        "upstream": probe.outcome("PUT", "parameters/federation-upstream/{v}/u", {"value": {"uri": "amqp://"}}),
        "global": probe.outcome("GET", "global-parameters/absent"),
    }
