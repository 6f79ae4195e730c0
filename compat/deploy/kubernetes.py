"""Does for the rendered chart what Kubernetes would: mounts volumes, starts pods, names them and asks probes."""
import base64
import itertools
import json
import subprocess
from pathlib import Path
from typing import Any

import yaml

from broker import ROOT, Broker, accepts, attempt, get, new_folder, run

CHART = ROOT / "deploy/helm/braid"
NAMESPACE = "shop"
IMAGE = {"image": {"repository": "registry.example/braid"}}

Manifest = dict[str, Any]
Secrets = dict[str, dict[str, bytes]]

addresses = (f"192.0.2.{number}" for number in itertools.count(10))


def helm(*command: str, values: Manifest) -> subprocess.CompletedProcess[str]:
    file = new_folder() / "values.json"
    file.write_text(json.dumps({**IMAGE, **values}))
    return attempt("helm", *command, CHART, "--namespace", NAMESPACE, "--values", file)


class Release:
    def __init__(self, values: Manifest, secrets: Secrets) -> None:
        rendered = helm("template", "braid", values=values)
        assert rendered.returncode == 0, rendered.stderr
        self.manifests: list[Manifest] = [each for each in yaml.safe_load_all(rendered.stdout) if each]
        self.secrets = dict(secrets)
        for secret in self.all("Secret"):
            self.secrets[secret["metadata"]["name"]] = {k: base64.b64decode(v) for k, v in secret["data"].items()}
        self.set = self.one("StatefulSet")
        self.template = self.set["spec"]["template"]
        (self.container,) = self.template["spec"]["containers"]
        self.ports = {port["name"]: port["containerPort"] for port in self.container["ports"]}
        self.dns: dict[str, str] = {}
        self.pods = [Pod(self, number) for number in range(self.set["spec"]["replicas"])]

    def all(self, kind: str) -> list[Manifest]:
        return [each for each in self.manifests if each["kind"] == kind]

    def one(self, kind: str) -> Manifest:
        (found,) = self.all(kind)
        return found

    def service(self, name: str) -> Manifest:
        (found,) = [each["spec"] for each in self.all("Service") if each["metadata"]["name"] == name]
        return found

    def secret(self, reference: Manifest) -> bytes:
        return self.secrets[reference["name"]][reference["key"]]

    def update_dns(self) -> None:
        service = self.service(self.set["spec"]["serviceName"])
        assert service["clusterIP"] == "None", "only a headless Service names its pods"
        named = [pod for pod in self.pods if service.get("publishNotReadyAddresses") or pod.passes("readinessProbe")]
        self.dns = {pod.host: pod.address for pod in named}
        for pod in self.pods:
            pod.write_hosts()


class Pod:
    """The volumes outlast a start, and the address does not."""

    def __init__(self, release: Release, number: int) -> None:
        self.release = release
        self.name = f"{release.set['metadata']['name']}-{number}"
        self.host = f"{self.name}.{release.set['spec']['serviceName']}.{NAMESPACE}.svc.cluster.local"
        self.root = new_folder()
        self.address = ""

    def start(self) -> None:
        self.address = next(addresses)
        self.write_hosts()
        mounts = {mount["mountPath"]: mount["name"] for mount in self.release.container["volumeMounts"]}
        for path, volume in mounts.items():
            self.mount(volume, self.root / path[1:])
        # What a pod gets from a Service named braid, unless it declines.
        environment = {"BRAID_PORT": "tcp://192.0.2.2:5672", "BRAID_SERVICE_HOST": "192.0.2.2"}
        for variable in self.release.container["env"]:
            value = self.value_of(variable)
            if value.startswith("/"):
                assert any(Path(value).is_relative_to(path) for path in mounts), f"{value} is on no volume"
                value = f"{self.root}{value}"
            environment[variable["name"]] = value
        # The pods share one network, in which each must keep to its own address.
        assert environment["BRAID_BIND"] == "0.0.0.0"
        environment["BRAID_BIND"] = self.address
        environment["JAVA_OPTS"] += (
            f" -XX:MaxRAM={self.release.container['resources']['limits']['memory'].removesuffix('i')}"
            f" -Djdk.net.hosts.file={self.root}/hosts -Djava.io.tmpdir={self.root}/tmp"
        )
        self.broker = Broker(self.release.container["args"], environment)

    def write_hosts(self) -> None:
        """A pod knows its own address from the start, and the others' as DNS has them."""
        known = {**self.release.dns, self.host: self.address}
        (self.root / "hosts.new").write_text("".join(f"{address} {host}\n" for host, address in known.items()))
        (self.root / "hosts.new").replace(self.root / "hosts")

    def mount(self, name: str, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if name in [claim["metadata"]["name"] for claim in self.release.set["spec"]["volumeClaimTemplates"]]:
            (folder / "lost+found").mkdir(exist_ok=True)
            # What fsGroup does.
            run("chmod", "-R", "g+rwX", folder)
            folder.chmod(0o2775)
            return
        (volume,) = [each for each in self.release.template["spec"]["volumes"] if each["name"] == name]
        if "secret" in volume:
            data = self.release.secrets[volume["secret"]["secretName"]]
            for item in volume["secret"].get("items", [{"key": key, "path": key} for key in data]):
                (folder / item["path"]).write_bytes(data[item["key"]])

    def value_of(self, variable: Manifest) -> str:
        source = variable.get("valueFrom", {})
        if "secretKeyRef" in source:
            return self.release.secret(source["secretKeyRef"]).decode()
        if "fieldRef" in source:
            return {"metadata.name": self.name}[source["fieldRef"]["fieldPath"]]
        assert isinstance(variable["value"], str), f"{variable} is no text"
        return variable["value"]

    def passes(self, name: str) -> bool:
        probe = self.release.container[name]
        if "tcpSocket" in probe:
            return accepts(self.address, self.release.ports[probe["tcpSocket"]["port"]])
        return get(self.address, self.release.ports[probe["httpGet"]["port"]], probe["httpGet"]["path"])[0] == 200

    def await_probe(self, name: str, seconds: int = 120) -> None:
        self.broker.wait_until(f"{self.name} passes its {name}", lambda: self.passes(name), seconds)

    def scrape(self) -> str:
        """Asks for the metrics as the ServiceMonitor says."""
        monitor = self.release.one("ServiceMonitor")["spec"]
        (service,) = [each for each in self.release.all("Service") if selects(monitor["selector"], each)]
        (endpoint,) = monitor["endpoints"]
        (port,) = [each["targetPort"] for each in service["spec"]["ports"] if each["name"] == endpoint["port"]]
        login = ":".join(self.release.secret(endpoint["basicAuth"][key]).decode() for key in ("username", "password"))
        tls = None
        if endpoint["scheme"] == "https":
            tls = endpoint["tlsConfig"]["serverName"], self.release.secret(endpoint["tlsConfig"]["ca"]["secret"])
        status, text = get(self.address, self.release.ports[port], endpoint["path"], login, tls)
        assert status == 200, f"{self.name} answered its scraper with {status} {text}"
        return text


def selects(selector: Manifest, manifest: Manifest) -> bool:
    return bool(selector["matchLabels"].items() <= manifest["metadata"]["labels"].items())
