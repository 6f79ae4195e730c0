"""Runs brokers and drivers, and reads the numbers of the jobs that drivers print."""
import contextlib
import os
import re
import signal
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

BRAID = Path(__file__).resolve().parents[2] / "bin" / "braid"
PATIENCE_SECONDS = 90
JOBS_BEFORE_KILL = 200


class Program:
    """A process group that is killed when it is left, or when patience runs out."""

    def __init__(self, command: list[str], quiet: bool = False, patience_seconds: int = PATIENCE_SECONDS) -> None:
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL if quiet else None,
                                        text=True, start_new_session=True)
        self.timer = threading.Timer(patience_seconds, self.kill)
        self.timer.start()

    def lines(self) -> Iterator[str]:
        assert self.process.stdout
        return iter(self.process.stdout.readline, "")

    def numbers(self) -> Iterator[int]:
        return (int(line) for line in self.lines() if re.fullmatch(r"\d+\n", line))

    def kill(self) -> None:
        self.timer.cancel()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self) -> "Program":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def take(count: int, numbers: Iterator[int]) -> set[int]:
    taken = {number for _, number in zip(range(count), numbers)}
    assert len(taken) == count, f"the driver stopped after {len(taken)} jobs"
    return taken


def await_all(enqueued: set[int], worker: Program) -> None:
    missing = set(enqueued)
    for number in worker.numbers():
        missing.discard(number)
        if not missing:
            return
    raise AssertionError(f"{len(missing)} of {len(enqueued)} jobs never ran, such as {min(missing)}")
