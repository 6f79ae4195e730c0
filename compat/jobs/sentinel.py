"""Three nodes that clients find through their Sentinel ports."""
import contextlib
import json
import os
import re
import time
from pathlib import Path

import redis
from ports import free_ports
from programs import BRAID, JOBS_BEFORE_KILL, PATIENCE_SECONDS, Program, await_all, take
from redis.sentinel import Sentinel

USER, PASSWORD = "app", "a long secret"


def start_node(name: str, members: str) -> Program:
    scratch = Path(os.environ["SCRATCH"])
    others = [f"--{listener}-port=off" for listener in ("amqp", "nsq", "nsq-http", "nsq-lookup", "rocketmq", "http")]
    # So short a run spends most of its time in the optimizing compiler otherwise.
    return Program(["env", "JAVA_OPTS=-XX:TieredStopAtLevel=1",
                    str(BRAID), "serve", f"--node-id={name}", f"--cluster={members}", f"--data-dir={scratch / name}",
                    f"--cluster-secret-file={scratch / 'secret'}", f"--default-user={USER}",
                    f"--default-pass={PASSWORD}", "--redis-port=0", "--redis-sentinel-port=0", *others],
                   quiet=True, patience_seconds=4 * PATIENCE_SECONDS)


def ports_of(node: Program) -> tuple[int, int]:
    """Returns the Redis port and the Sentinel port."""
    ports = {}
    for line in node.lines():
        if listener := re.fullmatch(r"([a-z-]+) +127\.0\.0\.1:(\d+)\n", line):
            ports[listener[1]] = int(listener[2])
        if {"redis", "redis-sentinel"} <= ports.keys():
            return ports["redis"], ports["redis-sentinel"]
    raise AssertionError("a node did not start")


def announced_master(sentinel_port: int) -> int:
    """Subscribes as Lettuce does, once there is a leader, and returns the port that the first event names."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        with redis.Redis("127.0.0.1", sentinel_port, socket_timeout=PATIENCE_SECONDS).pubsub() as events:
            try:
                events.psubscribe("*")
                event = next(event for event in events.listen() if event["type"] == "pmessage")
                assert event["channel"] == b"failover-end", event
                return int(event["data"].split()[-1])
            except redis.ConnectionError:
                assert time.monotonic() < deadline, "no node leads"
                time.sleep(0.2)


def follows_a_failover_through_sentinel(_: str) -> None:
    """BullMQ's client is ioredis. It logs in to Redis, and has no password for Sentinel and a name of its own."""
    (Path(os.environ["SCRATCH"]) / "secret").write_text("a secret that is long enough\n")
    names = ("n1", "n2", "n3")
    members = ",".join(f"{name}=127.0.0.1:{port}" for name, port in zip(names, free_ports()))
    with contextlib.ExitStack() as running:
        nodes = [running.enter_context(start_node(name, members)) for name in names]
        redis_ports, sentinel_ports = zip(*map(ports_of, nodes))
        announced_master(sentinel_ports[0])
        options = json.dumps({"sentinels": [{"host": "127.0.0.1", "port": port} for port in sentinel_ports],
                              "name": "any-name", "username": USER, "password": PASSWORD})
        worker, producer = (
            running.enter_context(Program(["node", "bullmq_jobs.js", options, mode], True, 2 * PATIENCE_SECONDS))
            for mode in ("work", "enqueue"))
        done = take(JOBS_BEFORE_KILL, worker.numbers())

        leader = redis_ports.index(announced_master(sentinel_ports[0]))
        nodes[leader].kill()

        survivor = sentinel_ports[leader - 1]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while announced_master(survivor) == redis_ports[leader]:
            assert time.monotonic() < deadline, "the dead node is still the master"
        python = Sentinel([("127.0.0.1", port) for port in sentinel_ports], min_other_sentinels=2).master_for(
            "mymaster", username=USER, password=PASSWORD)
        added = None
        while added is None:
            with contextlib.suppress(redis.ConnectionError):
                added = int(python.get("bull:numbers:id"))
            assert time.monotonic() < deadline, "redis-py finds no master"

        enqueued = take(added + JOBS_BEFORE_KILL, producer.numbers())
        producer.kill()
        await_all(enqueued.union(producer.numbers()) - done, worker)
