"""Checks each job library through its driver. Arguments, if any, name the libraries.

A driver is given a port (or, for BullMQ, the options of ioredis as JSON) and one of three words:
  basics   run a plain, a retried and a delayed job, and exit 0 if all went right
  enqueue  enqueue numbered jobs, every tenth delayed, and print each number once the library has returned
  work     run those jobs, and print each one's number
"""
import os
import re
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import linked
from programs import BRAID, JOBS_BEFORE_KILL, Program, await_all, take
from sentinel import follows_a_failover_through_sentinel

DRIVERS = {
    "rq": [sys.executable, "rq_jobs.py"],
    "celery": [sys.executable, "celery_jobs.py"],
    "sidekiq": ["ruby", "sidekiq_jobs.rb"],
    "sidekiq-7": ["env", f"RUBYLIB={os.environ['SIDEKIQ_7_PATH']}", "SIDEKIQ_VERSION=7.3", "ruby", "sidekiq_jobs.rb"],
    "node-resque": ["node", "resque_jobs.js"],
    "bullmq": ["node", "bullmq_jobs.js"],
}


def broker(library: str, port: str = "0") -> Program:
    others = [f"--{name}-port=off" for name in ("amqp", "nsq", "nsq-http", "nsq-lookup", "rocketmq", "http")]
    data = Path(os.environ["SCRATCH"]) / library
    return Program([str(BRAID), "serve", f"--data-dir={data}", f"--redis-port={port}", *others], quiet=True)


def port_of(server: Program) -> str:
    for line in server.lines():
        if listener := re.fullmatch(r"redis +127\.0\.0\.1:(\d+)\n", line):
            return listener[1]
    raise AssertionError("the broker did not start")


def runs_a_plain_a_retried_and_a_delayed_job(library: str) -> None:
    with Program([*DRIVERS[library], os.environ["REDIS_PORT"], "basics"]) as driver:
        assert driver.process.wait() == 0


def loses_no_job_when_the_broker_is_killed(library: str) -> None:
    with broker(library) as first:
        with Program([*DRIVERS[library], port_of(first), "enqueue"], quiet=True) as producer:
            enqueued = take(JOBS_BEFORE_KILL, producer.numbers())
            first.kill()
        enqueued.update(producer.numbers())
    with broker(library) as second, Program([*DRIVERS[library], port_of(second), "work"]) as worker:
        await_all(enqueued, worker)


def carries_on_across_a_kill(library: str) -> None:
    """Only for a library that keeps a job until it is done. Its scripts must also be sent again."""
    with broker(f"{library}-live") as first:
        port = port_of(first)
        with Program([*DRIVERS[library], port, "work"], quiet=True) as worker:
            with Program([*DRIVERS[library], port, "enqueue"], quiet=True) as producer:
                done = take(JOBS_BEFORE_KILL, worker.numbers())
                first.kill()
                with broker(f"{library}-live", port):
                    enqueued = take(max(done) + 3 * JOBS_BEFORE_KILL, producer.numbers())
                    producer.kill()
                    await_all(enqueued.union(producer.numbers()) - done, worker)


def runs_what_a_link_brings_from_amqp(library: str) -> None:
    """The first jobs are there before the library has made any key, and the last comes when its worker is done."""
    linked.link(library)
    linked.publish(library, [body for body, _ in linked.BODIES])
    with Program([*DRIVERS[library], os.environ["REDIS_PORT"], "linked"]) as worker:
        linked.expect(worker.lines(), [data for _, data in linked.BODIES])
        linked.publish(library, [b"last"])
        linked.expect(worker.lines(), ["last"])


def passes_its_tests(project: str) -> None:
    """For the Java libraries, whose checks are the tests of a Maven project."""
    maven = subprocess.run(["bash", "-c", ". ../../lib.sh && run_maven_tests"], cwd=project)
    assert maven.returncode == 0


def main() -> int:
    checks: list[tuple[Callable[[str], None], str]] = []
    for library in sys.argv[1:] or [*DRIVERS, "java"]:
        if library == "java":
            checks.append((passes_its_tests, library))
            continue
        checks.append((runs_a_plain_a_retried_and_a_delayed_job, library))
        if library != "sidekiq-7":  # It stores jobs as Sidekiq 6 does.
            checks.append((loses_no_job_when_the_broker_is_killed, library))
        if library == "bullmq":
            checks += [(carries_on_across_a_kill, library), (follows_a_failover_through_sentinel, library)]
        if library in linked.LINKS:
            checks.append((runs_what_a_link_brings_from_amqp, library))
    failed = 0
    for check, library in checks:
        start = time.monotonic()
        try:
            check(library)
            print(f"{library} {check.__name__.replace('_', ' ')} ({time.monotonic() - start:.0f} s)", flush=True)
        except Exception:
            failed += 1
            print(f"{library} {check.__name__} failed:\n{traceback.format_exc()}", flush=True)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    # Leaves by an exception, so that every program is killed on the way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    sys.exit(main())
