"""Drives Celery, with Redis as its broker and its store of results. See check.py for the arguments."""
import json
import os
import subprocess
import sys
import time
import uuid
from typing import Any

from celery import Celery

DELAY_SECONDS = 2
MAX_JOBS = 50_000

app = Celery("celery_jobs")
app.conf.update(worker_redirect_stdouts=False)


@app.task(bind=True, name="attempt")
def attempt(task: Any, failures: int) -> tuple[int, float]:
    """Fails that many times first. Returns the number of runs and the time of the last."""
    if task.request.retries < failures:
        raise task.retry(countdown=0.2)
    return task.request.retries + 1, time.time()


@app.task(name="report", ignore_result=True)
def report(number: int) -> None:
    os.write(1, b"%d\n" % number)


@app.task(bind=True, name="echo")
def echo(task: Any, data: object) -> None:
    """The last job is retried first, which must bring it back to its queue."""
    if data == "last" and not task.request.retries:
        raise task.retry(countdown=0)
    print("job", json.dumps(data), flush=True)


def start_worker(queue: str, concurrency: int = 2) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-W", "ignore:::celery.platforms",  # Its advice against running as root.
         "-m", "celery", "--quiet", "--app", "celery_jobs", "worker", "--concurrency", str(concurrency),
         "--queues", queue, "--prefetch-multiplier", "100", "--loglevel", "ERROR"])


def basics() -> None:
    queue = f"jobs-{uuid.uuid4().hex}"
    start_worker(queue)
    results = [attempt.apply_async([failures], queue=queue).get() for failures in (0, 1)]
    start = time.time()
    results.append(attempt.apply_async([0], queue=queue, countdown=DELAY_SECONDS).get())
    assert [runs for runs, _ in results] == [1, 2, 1], results
    assert results[2][1] - start >= DELAY_SECONDS - 0.1, "the delayed job ran early"
    assert app.control.ping(limit=1, timeout=30), "no answer to a broadcast"


def enqueue() -> None:
    for number in range(MAX_JOBS):
        report.apply_async([number], queue="numbers", countdown=None if number % 10 else 1)
        report(number)


def work() -> None:
    start_worker("numbers").wait()


def linked() -> None:
    start_worker("linked", concurrency=1).wait()


if __name__ == "__main__":
    url = f"redis://127.0.0.1:{sys.argv[1]}/0"
    os.environ.update(CELERY_BROKER_URL=url, CELERY_RESULT_BACKEND=url, C_FORCE_ROOT="1")
    {"basics": basics, "enqueue": enqueue, "work": work, "linked": linked}[sys.argv[2]]()
