"""Three nodes that clients find through their Sentinel ports."""
import contextlib
import json
import time

import redis
from nodes import PASSWORD, USER, three_nodes
from programs import JOBS_BEFORE_KILL, PATIENCE_SECONDS, Program, await_all, take
from redis.sentinel import Sentinel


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
    with three_nodes("redis", "redis-sentinel") as nodes, contextlib.ExitStack() as running:
        redis_ports, sentinel_ports = ([node.ports[name] for node in nodes] for name in ("redis", "redis-sentinel"))
        announced_master(sentinel_ports[0])
        options = json.dumps({"sentinels": [{"host": "127.0.0.1", "port": port} for port in sentinel_ports],
                              "name": "any-name", "username": USER, "password": PASSWORD})
        worker, producer = (
            running.enter_context(Program(["node", "bullmq_jobs.js", options, mode], True, 2 * PATIENCE_SECONDS))
            for mode in ("work", "enqueue"))
        done = take(JOBS_BEFORE_KILL, worker.numbers())

        leader = redis_ports.index(announced_master(sentinel_ports[0]))
        nodes[leader].program.kill()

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
