"""Brokers as a scraper sees them, and a cluster of three."""

import base64
import contextlib
import json
import os
import re
import subprocess
import time
import urllib.request
from pathlib import Path
from typing import Any, Callable, Iterator

from ports import free_ports

ROOT = Path(__file__).resolve().parents[2]
BRAID = str(ROOT / "bin" / "braid")
SCRATCH = Path(os.environ["SCRATCH"])
PATIENCE_SECONDS = 120
OTHER_LISTENERS = """
    amqp amqps nsq nsq-http nsq-https nsq-lookup nsq-lookup-https redis rediss rocketmq https""".split()


class Broker:
    def __init__(self, http_port: int) -> None:
        self.address = f"127.0.0.1:{http_port}"

    def http(self, path: str, method: str = "GET", body: Any = None) -> str:
        request = urllib.request.Request(
            f"http://{self.address}{path}", None if body is None else json.dumps(body).encode(),
            {"Authorization": "Basic " + base64.b64encode(b"guest:guest").decode()}, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=PATIENCE_SECONDS) as answer:
            return str(answer.read().decode())

    def samples(self, path: str = "/metrics") -> dict[str, float]:
        lines = [line.rsplit(" ", 1) for line in self.http(path).splitlines() if not line.startswith("#")]
        return {series: float(value) for series, value in lines}

    def names(self, path: str = "/metrics") -> set[str]:
        return {series.split("{")[0] for series in self.samples(path)}

    def status(self) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([BRAID, "status", "--url", self.address], capture_output=True, text=True)


class Node(Broker):
    def __init__(self, name: str, members: str, http_port: int) -> None:
        super().__init__(http_port)
        self.name = name
        self.folder = SCRATCH / name
        flags = ["--node-id", name, "--cluster", members, "--cluster-secret-file", str(SCRATCH / "secret"),
                 "--data-dir", str(self.folder), "--tls-cert", str(SCRATCH / "cert"), "--tls-key", str(SCRATCH / "key"),
                 f"--http-port={http_port}", *(f"--{listener}-port=0" for listener in OTHER_LISTENERS)]
        self.log = SCRATCH / f"{name}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [BRAID, "serve", "--log-format", "json", *flags], stdout=subprocess.DEVNULL, stderr=log)

    def resident_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s+(\d+) kB", status)[0]) << 10

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def eventually(check: Callable[[], None]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return check()
        except (AssertionError, KeyError, OSError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.3)


@contextlib.contextmanager
def cluster() -> Iterator[list[Node]]:
    (SCRATCH / "secret").write_text("a secret that is long enough\n")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost",
                    "-out", SCRATCH / "cert", "-keyout", SCRATCH / "key"], check=True, capture_output=True)
    ports = free_ports()
    names = ("n1", "n2", "n3")
    members = ",".join(f"{name}=127.0.0.1:{next(ports)}" for name in names)
    with contextlib.ExitStack() as running:
        nodes = []
        for name in names:
            nodes.append(Node(name, members, next(ports)))
            running.callback(nodes[-1].kill)
        yield nodes
