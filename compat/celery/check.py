"""Runs a real Celery worker against the broker on AMQP_PORT. With --full, the worker is killed under a backlog."""
import contextlib
import os
import signal
import subprocess
import sys
import time
import traceback
import uuid
from collections.abc import Callable, Iterator

from tasks import app, echo, work

PATIENCE_SECONDS = 90
COUNTDOWN_SECONDS = 2
BACKLOG = 2000
QUEUE = f"jobs-{uuid.uuid4().hex}"


@contextlib.contextmanager
def worker() -> Iterator[None]:
    """Runs a worker and ends it with SIGKILL, so that it hands nothing back by itself."""
    process = subprocess.Popen(
        [sys.executable, "-W", "ignore:::celery.platforms",  # Its advice against running as root.
         "-m", "celery", "--quiet", "--app", "tasks", "worker", "--hostname", f"{QUEUE}@localhost",
         "--concurrency", "2", "--queues", QUEUE, "--loglevel", "ERROR"],
        cwd=os.path.dirname(os.path.abspath(__file__)), start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def a_task_runs_once() -> None:
    runs, _ = work.apply_async([0], queue=QUEUE).get(PATIENCE_SECONDS)
    assert runs == 1, runs


def a_failed_task_is_retried() -> None:
    runs, _ = work.apply_async([2], queue=QUEUE).get(PATIENCE_SECONDS)
    assert runs == 3, runs


def a_countdown_holds_back_only_its_own_task() -> None:
    sent = time.time()
    delayed = work.apply_async([0], queue=QUEUE, countdown=COUNTDOWN_SECONDS)
    prompt = work.apply_async([0], queue=QUEUE)
    _, prompt_time = prompt.get(PATIENCE_SECONDS)
    _, delayed_time = delayed.get(PATIENCE_SECONDS)
    assert delayed_time - sent >= COUNTDOWN_SECONDS - 0.1, "the delayed task ran early"
    assert prompt_time < delayed_time, "the delayed task held up the next one"


def a_large_argument_and_result_arrive_intact() -> None:
    text = "0123456789" * 100_000
    assert echo.apply_async([text], queue=QUEUE).get(PATIENCE_SECONDS) == text


def the_worker_answers_a_broadcast() -> None:
    assert app.control.ping(limit=1, timeout=PATIENCE_SECONDS) == [{f"{QUEUE}@localhost": {"ok": "pong"}}]


def a_killed_worker_loses_no_task() -> None:
    results = [echo.apply_async([number], queue=QUEUE) for number in range(BACKLOG)]
    half = BACKLOG // 2
    values = []
    for share in (results[:half], results[half:]):
        with worker():
            values += [result.get(PATIENCE_SECONDS) for result in share]
    assert values == list(range(BACKLOG))


def run(*checks: Callable[[], None]) -> int:
    failed = 0
    for check in checks:
        try:
            check()
        except Exception:
            failed += 1
            print(f"{check.__name__} failed:\n{traceback.format_exc()}")
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


def main() -> int:
    if "--full" in sys.argv:
        return run(a_killed_worker_loses_no_task)
    with worker():
        return run(a_task_runs_once, a_failed_task_is_retried, a_countdown_holds_back_only_its_own_task,
                   a_large_argument_and_result_arrive_intact, the_worker_answers_a_broadcast)


if __name__ == "__main__":
    sys.exit(main())
