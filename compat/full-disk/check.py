"""Checks what a broker does when the file system that it is on fills up. The argument is that file system."""

import contextlib
import errno
import re
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any, Callable, Iterator

import pika

BRAID = Path(__file__).resolve().parents[2] / "bin" / "braid"
BULLMQ = Path(__file__).resolve().parents[1] / "jobs" / "bullmq_backlog.js"
QUEUE = "orders"
BODY_BYTES = 100_000
PATIENCE_SECONDS = 90


class Broker:
    def __init__(self, data: Path, free_min: str) -> None:
        flags = ["--data-dir", str(data), "--disk-free-min", free_min]
        listeners = ("amqp", "nsq", "nsq-http", "nsq-lookup", "redis", "rocketmq", "http")
        flags += [f"--{listener}-port=0" for listener in listeners]
        self.process = subprocess.Popen([str(BRAID), "serve", *flags], stdout=subprocess.PIPE, text=True)
        self.ports: dict[str, int] = {}
        for line in self.process.stdout or ():
            if not (listener := re.fullmatch(r"([\w-]+) +127\.0\.0\.1:(\d+)\n", line)):
                return
            self.ports[listener[1]] = int(listener[2])
        raise AssertionError("the broker did not start")

    def channel(self, blocked_seconds: float | None = None) -> Any:
        parameters = pika.ConnectionParameters(
            "127.0.0.1", self.ports["amqp"], blocked_connection_timeout=blocked_seconds)
        channel = pika.BlockingConnection(parameters).channel()
        channel.queue_declare(QUEUE, durable=True)
        return channel

    def problems(self) -> str:
        """Returns the health check's answer if it fails, and otherwise nothing."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            direct.open(f"http://127.0.0.1:{self.ports['http']}/health").close()
            return ""
        except urllib.error.HTTPError as answer:
            return answer.read().decode()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def running(data: Path, free_min: str) -> Iterator[Broker]:
    broker = Broker(data, free_min)
    try:
        yield broker
        assert broker.process.poll() is None, "the broker died"
    finally:
        broker.kill()


def wait_until(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, f"timed out until {what}"
        time.sleep(0.05)


def body(number: int) -> bytes:
    return b"%010d" % number * (BODY_BYTES // 10)


def publish(broker: Broker, numbers: range, before_each: Callable[[int], None] = lambda number: None) -> int:
    """Publishes until done or blocked, and returns the first number that was not confirmed."""
    channel = broker.channel(blocked_seconds=0.5)
    channel.confirm_delivery()
    for number in numbers:
        before_each(number)
        try:
            channel.basic_publish("", QUEUE, body(number), pika.BasicProperties(delivery_mode=2))
        except pika.exceptions.ConnectionBlockedTimeout:
            return number
    channel.connection.close()
    return numbers.stop


def consume(broker: Broker, numbers: range) -> None:
    channel = broker.channel()
    for number in numbers:
        method, _, got = channel.basic_get(QUEUE)
        assert got == body(number), f"message {number} is missing or wrong"
        channel.basic_ack(method.delivery_tag)
    channel.connection.close()


def fill(file: Path) -> None:
    with file.open("wb", buffering=0) as filler:
        try:
            while True:
                filler.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


def fills_by_itself(disk: Path, free_min: str) -> None:
    with running(disk / "data", free_min) as broker:
        confirmed = publish(broker, range(5000))
        assert 500 < confirmed < 5000, f"blocked after {confirmed} messages"
        assert "low on disk space" in broker.problems()
        consume(broker, range(confirmed))
        wait_until("the space is back", lambda: not broker.problems())
        assert publish(broker, range(confirmed + 1, confirmed + 11)) == confirmed + 11
        # The publish that was blocked had arrived whole, so it is carried out although its client has left.
        consume(broker, range(confirmed, confirmed + 11))


def draining_lifts_the_watermark(disk: Path) -> None:
    fills_by_itself(disk, "64MiB")


def draining_frees_a_disk_that_has_no_watermark(disk: Path) -> None:
    fills_by_itself(disk, "0")


def a_disk_filled_by_another_program_loses_nothing(disk: Path) -> None:
    data, filler = disk / "data", disk / "filler"
    with running(data, "0") as broker:
        wait_until("the spares are written", lambda: len(list(data.glob("spare-*.free"))) >= 3)
        confirmed = publish(broker, range(5000), lambda number: fill(filler) if number == 100 else None)
        assert 100 <= confirmed < 5000, f"blocked after {confirmed} messages"
        assert "low on disk space" in broker.problems()
        consume(broker, range(40))
    with running(data, "0") as broker:
        consume(broker, range(40, 80))
        filler.unlink()
        wait_until("publishers may go on", lambda: not broker.problems())
        assert publish(broker, range(confirmed, confirmed + 300)) == confirmed + 300
    with running(data, "0") as broker:
        consume(broker, range(80, confirmed + 300))


def bullmq(broker: Broker, mode: str) -> None:
    command = ["node", str(BULLMQ), str(broker.ports["redis"]), mode]
    assert subprocess.run(command, timeout=2 * PATIENCE_SECONDS).returncode == 0, f"BullMQ's {mode} failed"


def bullmq_drains_a_queue_in_the_reserve(disk: Path) -> None:
    with running(disk / "data", "64MiB") as broker:
        wait_until("the spares are written", lambda: len(list(disk.glob("data/spare-*.free"))) >= 3)
        bullmq(broker, "build")
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - (16 << 20)))
        wait_until("only the reserve is left", lambda: "kept for consuming" in broker.problems())
        bullmq(broker, "drain")
        assert "kept for consuming" in broker.problems()


def main(disk: Path) -> int:
    checks = [
        draining_lifts_the_watermark,
        draining_frees_a_disk_that_has_no_watermark,
        a_disk_filled_by_another_program_loses_nothing,
        bullmq_drains_a_queue_in_the_reserve,
    ]
    failed = 0
    for check in checks:
        try:
            check(disk)
        except (AssertionError, pika.exceptions.AMQPError) as error:
            failed += 1
            print(f"{check.__name__}: {error!r}", flush=True)
        shutil.rmtree(disk / "data", ignore_errors=True)
        (disk / "filler").unlink(missing_ok=True)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
