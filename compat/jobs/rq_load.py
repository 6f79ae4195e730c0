"""RQ's load for bench/run jobs. It answers each line of its input with a number; JobDriver.java lists the requests."""
import base64
import multiprocessing
import random
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from redis import Redis
from rq import Queue, SimpleWorker
from rq.job import Job

FUNCTION = "rq_load.check"
BATCH = 1000
TEXT_BYTES = 1000
FOR_EVER = -1
PATIENCE_SECONDS = 120
POOL = base64.b64encode(random.Random(1).randbytes(3 << 18)).decode()
FORK = multiprocessing.get_context("fork")


def text_of(number: int) -> str:
    start = number * 7919 % (len(POOL) - TEXT_BYTES)
    return POOL[start:start + TEXT_BYTES]


def check(number: int, text: str) -> int:
    assert text == text_of(number), f"job {number} is damaged"
    return number


class Load:
    def __init__(self) -> None:
        self.samples: dict[str, int] = {}
        self.workers: list[Any] = []
        self.finished: Any = FORK.Value("q")

    def connect(self, port: int, total: int, concurrency: int) -> int:
        self.queue = Queue(connection=Redis("127.0.0.1", port))
        self.concurrency = concurrency
        self.seen = FORK.RawArray("b", total)
        self.finished.value = 0
        return 0

    def add(self, first: int, end: int, delay_every: int) -> int:
        for start in range(first, end, BATCH):
            ready = []
            with self.queue.connection.pipeline() as pipeline:
                for number in range(start, min(end, start + BATCH)):
                    options = {"args": (number, text_of(number)), "result_ttl": FOR_EVER}
                    if delay_every and number % delay_every == 0:
                        self.queue.enqueue_in(timedelta(seconds=1), FUNCTION, pipeline=pipeline, **options)
                    else:
                        ready.append(Queue.prepare_data(FUNCTION, **options))
                jobs = self.queue.enqueue_many(ready, pipeline=pipeline)
                pipeline.execute()
            self.samples.update((job.id, job.args[0]) for job in jobs[:1])
        return end

    def take(self) -> int:
        """A worker runs the first job that it gets at once."""
        return self.finish(1)

    def finish(self, count: int) -> int:
        while len(self.workers) < self.concurrency:
            self.workers.append(FORK.Process(target=self.work, args=(not self.workers,)))
            self.workers[-1].start()
        before, deadline = -1, 0.0
        while (finished := int(self.finished.value)) < count:
            if finished > before:
                before, deadline = finished, time.monotonic() + PATIENCE_SECONDS
            assert all(worker.is_alive() for worker in self.workers), f"a worker ended after {finished} jobs"
            assert time.monotonic() < deadline, f"the workers stalled after {finished} jobs"
            time.sleep(0.005)
        return finished

    def results(self) -> int:
        for job_id, number in self.samples.items():
            job = Job.fetch(job_id, connection=self.queue.connection)
            assert (job.return_value(), job.args[1]) == (number, text_of(number)), f"job {number} is damaged"
        return int(self.queue.finished_job_registry.count)

    def disconnect(self) -> int:
        for worker in self.workers:
            worker.terminate()
        while self.workers:
            self.workers.pop().join()
        return 0

    def work(self, with_scheduler: bool) -> None:
        """The worker runs the jobs itself, since a fork for each would leave the broker idle."""
        worker = SimpleWorker([self.queue], connection=self.queue.connection, log_job_description=False)
        succeed = worker.handle_job_success

        def count(job: Job, **others: Any) -> None:
            succeed(job=job, **others)
            with self.finished.get_lock():
                self.finished.value += 1 - self.seen[job.args[0]]
                self.seen[job.args[0]] = 1

        worker.handle_job_success = count
        worker.work(with_scheduler=with_scheduler, logging_level="ERROR")


def main() -> None:
    load = Load()
    requests: dict[str, Callable[..., int]] = {
        "connect": load.connect, "add": load.add, "take": load.take, "finish": load.finish,
        "results": load.results, "disconnect": load.disconnect}
    answers, sys.stdout = sys.stdout, sys.stderr
    try:
        for name, *numbers in map(str.split, sys.stdin):
            print(requests[name](*map(int, numbers)), file=answers, flush=True)
    finally:
        load.disconnect()


if __name__ == "__main__":
    main()
