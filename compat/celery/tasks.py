"""A Celery application that uses the broker for tasks, results and remote control."""
import os
import time
from typing import Any

from celery import Celery

app = Celery("tasks", broker=f"amqp://guest:guest@127.0.0.1:{os.environ['AMQP_PORT']}//", backend="rpc://")
app.conf.update(task_acks_late=True, broker_transport_options={"confirm_publish": True})


@app.task(bind=True)
def work(task: Any, failures: int) -> tuple[int, float]:
    """Fails that many times first. Returns the number of runs and the time of the last."""
    if task.request.retries < failures:
        raise task.retry(countdown=0.2)
    return task.request.retries + 1, time.time()


@app.task
def echo(value: object) -> object:
    return value
