"""A cluster of three nodes on loopback, with its data in SCRATCH."""
import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ports import free_ports
from programs import BRAID, PATIENCE_SECONDS, Program

USER, PASSWORD = "app", "a long secret"
NAMES = ("n1", "n2", "n3")
LISTENERS = ("amqp", "nsq", "nsq-http", "nsq-lookup", "redis", "rocketmq", "http")


class Node(NamedTuple):
    name: str
    program: Program
    ports: dict[str, int]


def start_node(name: str, members: str, listeners: tuple[str, ...]) -> Program:
    scratch = Path(os.environ["SCRATCH"])
    ports = {**dict.fromkeys(LISTENERS, "off"), **dict.fromkeys(listeners, "0")}
    # So short a run spends most of its time in the optimizing compiler otherwise.
    return Program(["env", "JAVA_OPTS=-XX:TieredStopAtLevel=1",
                    str(BRAID), "serve", f"--node-id={name}", f"--cluster={members}", f"--data-dir={scratch / name}",
                    f"--cluster-secret-file={scratch / 'secret'}", f"--default-user={USER}",
                    f"--default-pass={PASSWORD}", *(f"--{listener}-port={port}" for listener, port in ports.items())],
                   quiet=True, patience_seconds=4 * PATIENCE_SECONDS)


def ports_of(node: Program, listeners: tuple[str, ...]) -> dict[str, int]:
    ports = {}
    for line in node.lines():
        if listener := re.fullmatch(r"([a-z-]+) +127\.0\.0\.1:(\d+)\n", line):
            ports[listener[1]] = int(listener[2])
        if ports.keys() >= set(listeners):
            return ports
    raise AssertionError("a node did not start")


@contextlib.contextmanager
def three_nodes(*listeners: str) -> Iterator[list[Node]]:
    """Gives the nodes once those listeners are open, which may be before there is a leader."""
    (Path(os.environ["SCRATCH"]) / "secret").write_text("a secret that is long enough\n")
    members = ",".join(f"{name}=127.0.0.1:{port}" for name, port in zip(NAMES, free_ports()))
    with contextlib.ExitStack() as running:
        programs = [running.enter_context(start_node(name, members, listeners)) for name in NAMES]
        yield [Node(name, program, ports_of(program, listeners)) for name, program in zip(NAMES, programs)]
