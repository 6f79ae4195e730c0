"""Checks the Helm chart, the Compose file and the systemd unit."""
import json
import re
import shlex
import sys
import traceback

import redis

from broker import (BRAID, PLAIN_ENVIRONMENT, ROOT, Broker, accepts, attempt, get, new_certificate,
                    new_folder, run, started)
from kubernetes import CHART, Manifest, Pod, Release, Secrets, helm, selects

SERVICE = "braid.shop.svc.cluster.local"
MONITORED: Manifest = {
    "definitions": {"existingSecret": "definitions"},
    "serviceMonitor": {"enabled": True, "existingSecret": "scraper"},
}
CLUSTER: Manifest = {**MONITORED, "replicas": 3, "tls": {"existingSecret": "certificate", "betweenNodes": True}}
SCRAPER = {"name": "prometheus", "password": "only looks", "tags": ["monitoring"]}
SECRETS: Secrets = {
    "definitions": {"definitions.json": json.dumps({"users": [SCRAPER]}).encode()},
    "scraper": {"username": b"prometheus", "password": b"only looks"},
}

# Less than the 30 s for which a JVM would keep a pod's old address.
FOLLOWS_DNS_SECONDS = 20


def client_of(pod: Pod) -> redis.Redis:
    is_plain = "redis" in pod.release.ports
    return redis.Redis(
        pod.address, pod.release.ports["redis" if is_plain else "rediss"], socket_timeout=60,
        username="admin", password=pod.release.secrets["braid"]["password"].decode(),
        ssl=not is_plain, ssl_ca_certs=f"{pod.root}/etc/braid/tls/ca.crt",
    )


def the_chart_passes_lint_and_is_of_this_release() -> None:
    for values in (MONITORED, CLUSTER):
        result = helm("lint", "--strict", values=values)
        assert result.returncode == 0, result.stdout
    version = re.findall("<version>(.*)</version>", (ROOT / "pom.xml").read_text())[0]
    assert f"\nappVersion: {version}\n" in (CHART / "Chart.yaml").read_text(), f"appVersion is not {version}"


def the_chart_refuses_what_would_not_work() -> None:
    mistakes: dict[str, Manifest] = {
        "image.repository": {"image": {}},
        "replicas": {"replicas": 2},
        "persistance": {"persistance": {"size": "1Ti"}},
        "username": {"auth": {"username": "guest"}},
        "settings.amqp-port": {"settings": {"amqp-port": 5673}},
        "settings.default-pass": {"settings": {"default-pass": "in the open"}},
        "settings.tls-cert": {"settings": {"tls-cert": "/mnt/tls.crt", "tls-key": "/mnt/tls.key"}},
        "tls.existingSecret": {"replicas": 3, "tls": {"betweenNodes": True}},
        "serviceMonitor.existingSecret": {"serviceMonitor": {"enabled": True}},
    }
    for named, values in mistakes.items():
        result = helm("template", "braid", values=values)
        assert result.returncode != 0 and named in result.stderr, f"{values} gave: {result.stderr}"


def a_cluster_is_confined_and_loses_one_pod_at_a_time() -> None:
    release = Release({"replicas": 3}, {})
    pod = release.template["spec"]
    assert pod["securityContext"]["runAsNonRoot"] and not pod["automountServiceAccountToken"]
    assert f"\nUSER {pod['securityContext']['runAsUser']}:" in (ROOT / "Dockerfile").read_text()
    assert release.secrets["braid"] != Release({"replicas": 3}, {}).secrets["braid"], "the secrets are not random"

    budget = release.one("PodDisruptionBudget")["spec"]
    (apart,) = pod["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    policy = release.one("NetworkPolicy")["spec"]
    (between_nodes,) = [rule for rule in policy["ingress"] if {"port": release.ports["cluster"]} in rule["ports"]]
    (peers,) = between_nodes["from"]
    selectors = [release.set["spec"]["selector"], budget["selector"], apart["labelSelector"], policy["podSelector"]]
    selectors += [peers["podSelector"], *({"matchLabels": each["spec"]["selector"]} for each in release.all("Service"))]
    assert all(selects(selector, release.template) for selector in selectors)
    assert budget["maxUnavailable"] == 1
    assert {port["port"] for rule in policy["ingress"] for port in rule["ports"]} == set(release.ports.values())
    assert "cluster" not in [port["name"] for port in release.service("braid")["ports"]]


def one_pod_serves_only_its_users_and_keeps_its_data() -> None:
    values = {**MONITORED, "ports": {"nsq-http": False, "amqp": 5673, "redis-sentinel": 26379},
              "settings": {"disk-free-min": 100_000_000}}
    release = Release(values, SECRETS)
    (pod,) = release.pods
    pod.start()
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        pod.await_probe(probe)
    offered = {port["port"]: release.ports[port["targetPort"]] for port in release.service("braid")["ports"]}
    assert sorted(offered) == [4150, 4161, 5673, 6379, 8081, 9876, 15672, 26379]
    assert all(accepts(pod.address, port) for port in offered.values()) and not accepts(pod.address, 4151)
    assert get(pod.address, 15672, "/api/overview", "guest:guest")[0] == 401
    assert get(pod.address, 15672, "/metrics")[0] == 401
    assert "braid_disk_used_bytes" in pod.scrape()
    client_of(pod).rpush("jobs", "kept")

    pod.broker.stop()
    pod.start()
    pod.await_probe("readinessProbe")
    assert client_of(pod).eval("return redis.call('lpop', KEYS[1])", 1, "jobs") == b"kept"
    assert "healthy" in run(BRAID, "status", env=pod.broker.environment).lower()
    assert (pod.root / "var/lib/braid/data").stat().st_mode & 0o077 == 0
    pod.broker.stop()
    # These are about this machine: its limits, its network without a card, and how busy it is.
    of_the_machine = ".*(file descriptors|hardware address|No other client was served).*"
    assert "WARN" not in re.sub(of_the_machine, "", pod.broker.log.read_text())


def three_pods_meet_once_they_have_names_and_serve_through_a_rolling_update() -> None:
    release = Release(CLUSTER, {**SECRETS, "certificate": new_certificate(SERVICE)})
    assert release.set["spec"]["podManagementPolicy"] == "Parallel", "the first pod alone would never be ready"
    for pod in release.pods:
        pod.start()
    for pod in release.pods:
        pod.await_probe("startupProbe")
        assert pod.passes("livenessProbe") and not pod.passes("readinessProbe")
    release.update_dns()
    for pod in release.pods:
        pod.await_probe("readinessProbe")
    assert not accepts(release.pods[0].address, 5672), "AMQP is served without TLS"
    listening = re.findall(r"(?m)^[a-z-]+ +[\d.]+:(\d+)$", release.pods[0].broker.log.read_text())
    assert set(map(int, listening)) == {release.ports[port["targetPort"]] for port in release.service("braid")["ports"]}
    assert all(len(name) <= 15 for name in release.ports)

    for pod in reversed(release.pods):
        pod.broker.stop()
        pod.start()
        pod.broker.wait_until("it finds the leader", lambda: get(pod.address, 15672, "/health/ready")[0] == 200)
        assert not pod.passes("readinessProbe"), "it counts as ready while the others have its old address"
        release.update_dns()
        pod.await_probe("readinessProbe", FOLLOWS_DNS_SECONDS)
        client_of(pod).rpush("updated", pod.name)
    assert client_of(release.pods[1]).lrange("updated", 0, -1) == [b"braid-2", b"braid-1", b"braid-0"]

    def each_pod_answers_for_itself() -> bool:
        leads = [re.findall(r"(?m)^braid_cluster_is_leader (\d)", pod.scrape()) for pod in release.pods]
        return sorted(leads) == [["0"], ["0"], ["1"]]

    release.pods[0].broker.wait_until("the scraper sees one leader", each_pod_answers_for_itself)


def the_compose_file_needs_a_password_and_its_broker_is_healthy() -> None:
    config = ["docker-compose", "--env-file", "/dev/null", "-f", f"{ROOT}/deploy/compose.yaml", "config"]
    refused = attempt(*config)
    assert refused.returncode != 0 and "BRAID_DEFAULT_PASS" in refused.stderr, refused.stderr
    rendered = run(*config, "--format", "json", env={**PLAIN_ENVIRONMENT, "BRAID_DEFAULT_PASS": "a long secret"})
    service = json.loads(rendered)["services"]["braid"]
    of_the_image = dict(re.findall(r"(BRAID_\w+)=(\S+)", (ROOT / "Dockerfile").read_text()))
    environment = {**of_the_image, **service["environment"]}
    (volume,) = service["volumes"]
    assert environment["BRAID_DATA_DIR"].startswith(volume["target"] + "/")
    environment["BRAID_DATA_DIR"] = str(new_folder() / "data")

    def is_healthy() -> bool:
        return attempt(*service["healthcheck"]["test"][1:]).returncode == 0

    assert not is_healthy()
    broker = Broker(["serve"], environment)
    broker.wait_until("the health check passes", is_healthy)
    assert all(port["host_ip"] == "127.0.0.1" and accepts("192.0.2.1", port["target"]) for port in service["ports"])
    assert get("192.0.2.1", 15672, "/api/overview", "admin:a long secret")[0] == 200
    assert get("127.0.0.1", 15672, "/api/overview", "guest:guest")[0] == 401
    broker.stop()


def the_systemd_unit_is_sound_and_a_reload_keeps_connections() -> None:
    folder = new_folder()
    unit = (ROOT / "dist/src/deb/braid.service").read_text()
    unit = unit.replace("/usr/bin/braid", f'"{BRAID}"').replace("/etc/braid", str(folder))
    (folder / "braid.service").write_text(unit)
    # It passes a key that it does not know, with a complaint.
    verified = attempt("systemd-analyze", "verify", "--man=no", folder / "braid.service")
    assert verified.returncode == 0 and "braid" not in verified.stderr, verified.stderr
    keys = dict(re.findall(r"(?m)^(\w+)=(.*)", unit))
    assert keys["Wants"] == keys["After"] == "network-online.target"

    def install_a_certificate() -> tuple[str, bytes]:
        files = new_certificate("localhost")
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return "localhost", files["ca.crt"]

    first = install_a_certificate()
    (folder / "braid.toml").write_text(
        f'data-dir = "{folder}/data"\ntls-cert = "{folder}/tls.crt"\ntls-key = "{folder}/tls.key"\n'
    )
    broker = Broker(shlex.split(keys["ExecStart"])[1:], {})
    broker.wait_until("it serves", lambda: get("127.0.0.1", 15671, "/health/ready", tls=first)[0] == 200)
    client = redis.Redis("127.0.0.1", 6379, single_connection_client=True)
    connection = client.client_id()
    renewed = install_a_certificate()
    run(*shlex.split(keys["ExecReload"].replace("${MAINPID}", str(broker.process.pid))))
    broker.wait_until("it has renewed", lambda: get("127.0.0.1", 15671, "/health/ready", tls=renewed)[0] == 200)
    assert client.client_id() == connection
    broker.stop()


CHECKS = [
    the_chart_passes_lint_and_is_of_this_release,
    the_chart_refuses_what_would_not_work,
    a_cluster_is_confined_and_loses_one_pod_at_a_time,
    one_pod_serves_only_its_users_and_keeps_its_data,
    three_pods_meet_once_they_have_names_and_serve_through_a_rolling_update,
    the_compose_file_needs_a_password_and_its_broker_is_healthy,
    the_systemd_unit_is_sound_and_a_reload_keeps_connections,
]


def main(words: list[str]) -> int:
    checks = [check for check in CHECKS if not words or any(word in check.__name__ for word in words)]
    failed = 0
    for check in checks:
        try:
            check()
            print(f"ok: {check.__name__.replace('_', ' ')}", flush=True)
        except (AssertionError, redis.RedisError):
            failed += 1
            print(f"FAILED: {check.__name__.replace('_', ' ')}\n{traceback.format_exc()}", flush=True)
            for broker in started:
                print("A broker's log ends:", *broker.log.read_text().splitlines()[-15:], sep="\n  ", flush=True)
        finally:
            while started:
                process = started.pop().process
                process.kill()
                process.wait()
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed or not checks else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
