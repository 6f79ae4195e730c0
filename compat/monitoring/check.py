"""Checks the alert rules and the dashboard, and that live brokers export what these and RabbitMQ's usual rules name."""

import json
import os
import re
import shutil
import subprocess
import sys
import traceback
from pathlib import Path
from typing import Any, Callable

import pika
import yaml

from nodes import ROOT, SCRATCH, Broker, Node, cluster, eventually
from redis_exporter import redis_exporter_gets_true_figures_and_no_error

ALERTS = ROOT / "deploy" / "monitoring" / "alerts.yaml"
DASHBOARD = json.loads(ALERTS.with_name("dashboard.json").read_text())
RULES = [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]
TARGETS = [target for panel in DASHBOARD["panels"] for target in panel.get("targets", ())]
DETAILED = "/metrics/detailed?family=queue_coarse_metrics&family=queue_metrics"
PATHS = ("/metrics", "/metrics/per-object", DETAILED)

# What the rules of awesome-prometheus-alerts and of RabbitMQ's cluster operator read of each node.
OF_EVERY_NODE = {"rabbitmq_" + name for name in """
    identity_info build_info alarms_memory_used_watermark alarms_free_disk_space_watermark alarms_file_descriptor_limit
    process_resident_memory_bytes resident_memory_limit_bytes process_open_fds process_max_fds
    disk_space_available_bytes disk_space_available_limit_bytes
    connections connections_opened_total connections_closed_total queue_messages_ready queue_messages_unacked
    channel_messages_unroutable_dropped_total channel_messages_unroutable_returned_total""".split()}


def promtool(*arguments: Any, text: str = "") -> None:
    done = subprocess.run(["promtool", *arguments], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def series_in(text: str) -> set[str]:
    return set(re.findall(r"\b(?:braid|rabbitmq|process|erlang)_\w+", text))


def the_rules_are_valid() -> None:
    promtool("check", "rules", "--lint-fatal", ALERTS)


def every_alert_fires_when_it_should_and_only_then() -> None:
    tests = Path("alerts.test.yaml")
    assert [test["name"] for test in yaml.safe_load(tests.read_text())["tests"]] == [rule["alert"] for rule in RULES]
    promtool("test", "rules", tests)


def the_dashboards_queries_are_valid() -> None:
    rules = [{"record": f"panel{number}", "expr": target["expr"].replace("$__rate_interval", "1m")}
             for number, target in enumerate(TARGETS)]
    (SCRATCH / "panels.yaml").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    promtool("check", "rules", SCRATCH / "panels.yaml")
    variables = {variable["name"] for variable in DASHBOARD["templating"]["list"]}
    assert set(re.findall(r"\$\{?([a-z]\w*)", json.dumps(DASHBOARD))) == variables


def a_single_node_has_rabbitmqs_series_with_true_counts() -> None:
    broker = Broker(int(os.environ["HTTP_PORT"]))
    parameters = pika.ConnectionParameters("127.0.0.1", int(os.environ["AMQP_PORT"]))
    pika.BlockingConnection(parameters).close()
    with pika.BlockingConnection(parameters) as connection:
        channel = connection.channel()
        channel.queue_declare("orders", durable=True)
        for key, mandatory in [("orders", False)] * 3 + [("nowhere", False)] * 2 + [("nowhere", True)]:
            channel.basic_publish("", key, b"m", mandatory=mandatory)
        channel.basic_get("orders")
        one = '{vhost="/",queue="orders"}'
        expected = {
            "/metrics": {
                "connections": 1, "connections_opened_total": 2, "connections_closed_total": 1,
                "channel_messages_unroutable_dropped_total": 2, "channel_messages_unroutable_returned_total": 1,
                "queue_messages_ready": 2, "queue_consumers": 0},
            "/metrics/per-object": {
                "queue_messages_ready" + one: 2, "queue_messages_unacked" + one: 1, "queue_consumers" + one: 0},
            DETAILED: {"detailed_queue_messages" + one: 3, "detailed_queue_consumers" + one: 0},
        }
        for path, values in expected.items():
            samples = broker.samples(path)
            assert {name: samples.get("rabbitmq_" + name) for name in values} == values, samples
            promtool("check", "metrics", text=broker.http(path))
    assert not OF_EVERY_NODE - broker.names(), OF_EVERY_NODE - broker.names()


def leader_of(nodes: list[Node]) -> Node:
    def all_take_part() -> None:
        assert json.loads(nodes[0].http("/api/braid/v1/status"))["healthy"]
        for node in nodes:
            samples = node.samples()
            assert samples["braid_disk_free_bytes"] > 0
            assert [value for series, value in samples.items() if series.startswith("erlang_vm_dist")] == [3, 3]

    eventually(all_take_part)
    return next(node for node in nodes if node.samples()["braid_cluster_is_leader"])


def every_node_has_its_own_true_figures(nodes: list[Node]) -> None:
    for node in nodes:
        assert not OF_EVERY_NODE - node.names(), OF_EVERY_NODE - node.names()
        for path in PATHS:
            text = node.http(path)
            promtool("check", "metrics", text=text)
            assert f'rabbitmq_identity_info{{rabbitmq_node="braid@{node.name}"' in text, text

        def agrees_with_the_system() -> None:
            samples = node.samples()
            truth = {"process_resident_memory_bytes": node.resident_bytes(),
                     "process_open_fds": len(os.listdir(f"/proc/{node.process.pid}/fd")),
                     "disk_space_available_bytes": shutil.disk_usage(node.folder).free}
            for name, value in truth.items():
                assert 0.9 < samples["rabbitmq_" + name] / value < 1.1, (name, samples["rabbitmq_" + name], value)
            assert truth["process_resident_memory_bytes"] < samples["rabbitmq_resident_memory_limit_bytes"]

        eventually(agrees_with_the_system)


def all_that_the_rules_and_the_dashboard_name_is_exported(nodes: list[Node]) -> None:
    leader = leader_of(nodes)
    own = "/api/braid/v1"
    leader.http("/api/queues/%2F/orders", "PUT", {"durable": True})
    leader.http(own + "/topics/%2F/clicks", "PUT", {})
    leader.http(own + "/channels/%2F/clicks/archive", "PUT", {})
    leader.http(own + "/links/%2F", "POST", {"source": "topic:clicks", "destination": "queue:orders"})
    leader.http(own + "/lists/%2F/jobs/publish", "POST", {"payload": "job"})
    listeners = json.loads(leader.http(own + "/status"))["listeners"]
    with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", int(listeners["amqp"].split(":")[1]))):
        samples = leader.samples()
    exported = {series.split("{")[0] for series in samples}
    missing = series_in(json.dumps([RULES, DASHBOARD]).replace("\\n", " ")) - exported
    assert not missing, missing

    shown = [(rule["expr"], re.findall(r"\$labels\.(\w+)", str(rule["annotations"]))) for rule in RULES]
    shown += [(target["expr"], re.findall(r"{{(\w+)}}", target["legendFormat"])) for target in TARGETS]
    for query, labels in shown:
        read = " ".join(series for series in samples if series.split("{")[0] in series_in(query))
        assert set(labels) <= {"instance", *re.findall(r'(\w+)="', read)}, (query, labels)


def the_log_is_json_and_names_a_client_that_came_through_a_follower(nodes: list[Node]) -> None:
    leader = leader_of(nodes)
    next(node for node in nodes if node is not leader).http("/api/vhosts/shop", "PUT", {})
    lines = [json.loads(line) for node in nodes for line in node.log.read_text().splitlines()]
    made = [line for line in lines if line.get("event") == "vhost.create" and line["vhost"] == "shop"]
    assert [(line["user"], line["protocol"], line["address"].split(":")[0]) for line in made] == [
        ("guest", "http", "127.0.0.1")], made


def a_lost_node_shows_in_the_status_and_the_metrics(nodes: list[Node]) -> None:
    leader = leader_of(nodes)
    lost, other = (node for node in nodes if node is not leader)
    assert "is healthy" in leader.status().stdout
    lost.kill()

    def all_know() -> None:
        for node in (leader, other):
            assert node.samples()[f'erlang_vm_dist_node_state{{peer="braid@{lost.name}"}}'] < 3
        status = other.status()
        assert status.returncode == 1 and "UNHEALTHY" in status.stdout, status
        assert f"node {lost.name} is down" in status.stderr, status

    eventually(all_know)
    assert json.loads(other.http("/health"))["status"] == "ok"


def passes(check: Callable[..., None], *arguments: Any) -> bool:
    try:
        check(*arguments)
        print("PASS", check.__name__, flush=True)
        return True
    except Exception:
        print("FAIL", check.__name__, traceback.format_exc(), flush=True)
        return False


def main() -> None:
    with cluster() as nodes:
        results = [passes(check) for check in (
            the_rules_are_valid, every_alert_fires_when_it_should_and_only_then, the_dashboards_queries_are_valid,
            a_single_node_has_rabbitmqs_series_with_true_counts, redis_exporter_gets_true_figures_and_no_error)]
        leader_of(nodes)
        results += [passes(check, nodes) for check in (
            every_node_has_its_own_true_figures, all_that_the_rules_and_the_dashboard_name_is_exported,
            the_log_is_json_and_names_a_client_that_came_through_a_follower,
            a_lost_node_shows_in_the_status_and_the_metrics)]
    print(f"{sum(results)} passed, {len(results) - sum(results)} failed")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
