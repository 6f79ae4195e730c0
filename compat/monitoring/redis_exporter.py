"""Runs the real redis_exporter against the suite's broker."""

import os
import subprocess

import redis

from nodes import SCRATCH, Broker, eventually
from ports import free_ports


def redis_exporter_gets_true_figures_and_no_error() -> None:
    port = os.environ["REDIS_PORT"]
    client = redis.Redis("127.0.0.1", int(port))
    client.config_set("slowlog-log-slower-than", 0)
    client.config_set("slowlog-max-len", 2)
    for job in range(3):
        client.rpush("jobs", job)
    client.set("note", "text", ex=3600)
    client.xadd("orders", {"n": 1})
    client.xgroup_create("orders", "billing", 0)
    client.xreadgroup("billing", "ann", {"orders": ">"})
    client.get("absent")
    client.pipeline(transaction=False).get("jobs").execute(raise_on_error=False)

    exporter = Broker(next(free_ports()))
    log = SCRATCH / "redis_exporter.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            ["prometheus-redis-exporter", f"-redis.addr=redis://127.0.0.1:{port}",
             f"-web.listen-address={exporter.address}", "-check-single-keys=db0=jobs", "-check-streams=db0=orders"],
            stdout=output, stderr=output)
    samples: dict[str, float] = {}
    try:
        eventually(lambda: samples.update(exporter.samples()))
    finally:
        process.kill()
        process.wait()

    expected = {
        "redis_up": 1,
        'redis_exporter_last_scrape_error{err=""}': 0,
        "redis_connected_clients": 2,
        'redis_db_keys{db="db0"}': 3,
        'redis_db_keys_expiring{db="db0"}': 1,
        'redis_key_size{db="db0",key="jobs"}': 3,
        'redis_stream_group_messages_pending{db="db0",group="billing",stream="orders"}': 1,
        'redis_commands_total{cmd="rpush"}': 3,
        'redis_commands_failed_calls_total{cmd="get"}': 1,
        'redis_errors_total{err="WRONGTYPE"}': 1,
        "redis_slowlog_length": 2,
        "redis_expired_keys_total": 0,
    }
    found = {series: samples.get(series) for series in expected}
    assert found == expected, found
    for series in ("redis_memory_used_bytes", "redis_memory_max_bytes", "redis_config_maxclients",
                   "redis_memory_used_rss_bytes", "redis_cpu_user_seconds_total", "redis_keyspace_misses_total",
                   "redis_net_input_bytes_total", 'redis_commands_duration_seconds_total{cmd="rpush"}'):
        assert samples[series] > 0, series
    assert "level=error" not in log.read_text(), log.read_text()
