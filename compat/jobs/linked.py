"""Checks that what is published over AMQP reaches each library's worker as a job, by way of a link.

The drivers take one more word for this:
  linked   run the jobs of its queue below, and print the data of each as a line of JSON after "job "
"""
import base64
import json
import os
import subprocess
from collections.abc import Iterator

import pika
from programs import BRAID

LINKS = {
    "bullmq": ["list:bull:linked:wait", "--as=bullmq:echo"],
    "sidekiq": ["list:queue:linked6", "--as=sidekiq:Echo"],
    "sidekiq-7": ["list:queue:linked7", "--as=sidekiq:Echo"],
    "celery": ["list:linked", "--as=celery:echo"],
}
ORDER = {"order": 7, "to": "Zoë 東京 😀", "lines": [1.5, None, True]}
BINARY = bytes(range(256)) * 1000
DEEPEST = "[" * 96 + "]" * 96
TEXTS = ["", 'say "hi"\\\n\0', '1],"class":"Other","args":[2', '"\\ud83d"', "1e999", "9" * 5000, f"[{DEEPEST}]"]

# Each body, and what a worker must get for it.
BODIES: list[tuple[bytes, object]] = [
    (json.dumps(ORDER, ensure_ascii=False, indent=1).encode(), ORDER),
    (b"[1, 2]", [1, 2]),
    (DEEPEST.encode(), json.loads(DEEPEST)),
    (BINARY, {"base64": base64.b64encode(BINARY).decode()}),
    *((text.encode(), text) for text in TEXTS),
]


def link(library: str) -> None:
    subprocess.run([BRAID, "link", "add", f"queue:for-{library}", *LINKS[library],
                    f"--url=http://127.0.0.1:{os.environ['HTTP_PORT']}"], check=True, stdout=subprocess.DEVNULL)


def publish(library: str, bodies: list[bytes]) -> None:
    with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", int(os.environ["AMQP_PORT"]))) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        for body in bodies:
            channel.basic_publish("", f"for-{library}", body, mandatory=True)


def expect(lines: Iterator[str], wanted: list[object]) -> None:
    jobs = (json.loads(line.removeprefix("job ")) for line in lines if line.startswith("job "))
    missing = list(wanted)
    while missing:
        got = next(jobs, "no more jobs")
        assert got in missing, f"the worker got {got!r:.200}, and has yet to get {missing[0]!r:.200}"
        missing.remove(got)
