"""Uses Qpid Proton's blocking and reactive interfaces against the port in AMQP_PORT. Pika declares the queues."""
import contextlib
import os
import signal
import sys
import traceback
import uuid
from typing import Any

import pika
from proton import ConnectionException, Delivery, Described, Message, symbol
from proton.handlers import MessagingHandler
from proton.reactor import Container, Filter
from proton.utils import BlockingConnection, LinkDetached

PORT = int(os.environ["AMQP_PORT"])
URL = f"amqp://guest:guest@127.0.0.1:{PORT}"
PATIENCE_SECONDS = 60


def declare(channel: Any, kind: str = "quorum", **arguments: str) -> str:
    """Returns the queue's name."""
    name = f"proton-{uuid.uuid4()}"
    channel.queue_declare(name, durable=True, arguments={"x-queue-type": kind, **arguments})
    return name


def carries_each_kind_of_body(connection: Any, channel: Any) -> None:
    address = "/queues/" + declare(channel)
    bodies = ["text é", b"\0\xff", {"list": [1, 2.5, None], "id": uuid.uuid4()}, os.urandom(2_000_000)]
    sender, receiver = connection.create_sender(address), connection.create_receiver(address)
    for number, body in enumerate(bodies):
        sender.send(Message(body, id=number, subject="s", durable=True, properties={"n": number}))
        message = receiver.receive()
        receiver.accept()
        assert (message.body, message.id, message.subject, message.properties) == (body, number, "s", {"n": number})


def settles_in_each_way(connection: Any, channel: Any) -> None:
    dead = declare(channel)
    address = "/queues/" + declare(channel, **{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": dead})
    connection.create_sender(address).send(Message("m"))
    receiver = connection.create_receiver(address)
    assert receiver.receive().first_acquirer
    receiver.release(delivered=False)
    assert not receiver.receive().first_acquirer
    receiver.settle(Delivery.MODIFIED)
    receiver.receive()
    receiver.reject()
    assert connection.create_receiver("/queues/" + dead).receive().annotations["x-first-death-reason"] == "rejected"


def filters_a_stream(connection: Any, channel: Any) -> None:
    address = "/queues/" + declare(channel, "stream")
    sender = connection.create_sender(address)
    for number in range(6):
        sender.send(Message(number, properties={"n": number}))
    receiver = connection.create_receiver(address, options=Filter({
        symbol("start"): Described(symbol("rabbitmq:stream-offset-spec"), 2),
        symbol("sql-filter"): Described(symbol("amqp:sql-filter"), "n % 2 = 1")}))
    assert [receiver.receive().annotations["x-stream-offset"] for _ in range(2)] == [3, 5]


def talks_to_pika(connection: Any, channel: Any) -> None:
    there, back = declare(channel), declare(channel)
    connection.create_sender("/queues/" + there).send(
        Message(b"ping", inferred=True, reply_to="/queues/" + back, correlation_id="c", properties={"k": "v"}))
    _, properties, body = next(channel.consume(there, inactivity_timeout=PATIENCE_SECONDS))
    assert (body, properties.correlation_id, properties.headers["k"]) == (b"ping", "c", "v")
    channel.basic_publish("", properties.reply_to, b"pong", pika.BasicProperties(headers={"k": 1}))
    reply = connection.create_receiver("/queues/" + back).receive()
    assert (reply.body, reply.properties) == (b"pong", {"k": 1})


def hears_why_it_is_refused(connection: Any, channel: Any) -> None:
    try:
        connection.create_sender(f"/queues/missing-{uuid.uuid4()}")
        raise AssertionError("a link to a missing queue was attached")
    except LinkDetached as refusal:
        assert refusal.condition == "amqp:not-found"
    try:
        BlockingConnection(URL.replace(":guest@", ":wrong@"), timeout=PATIENCE_SECONDS)
        raise AssertionError("a wrong password was taken")
    except ConnectionException as refusal:
        assert "amqp:unauthorized-access" in str(refusal), refusal


class Pump(MessagingHandler):
    """Sends as fast as credit allows, and receives it all again."""

    def __init__(self, address: str, count: int) -> None:
        super().__init__()
        self.address, self.count, self.sent, self.accepted = address, count, 0, 0
        self.received: list[int] = []

    def on_start(self, event: Any) -> None:
        connection = event.container.connect(f"127.0.0.1:{PORT}")
        event.container.create_receiver(connection, self.address)
        event.container.create_sender(connection, self.address)

    def on_sendable(self, event: Any) -> None:
        while event.sender.credit and self.sent < self.count:
            event.sender.send(Message(self.sent))
            self.sent += 1

    def on_accepted(self, event: Any) -> None:
        self.accepted += 1
        self.close_if_done(event)

    def on_message(self, event: Any) -> None:
        self.received.append(event.message.body)
        self.close_if_done(event)

    def close_if_done(self, event: Any) -> None:
        if self.accepted == len(self.received) == self.count:
            event.connection.close()


def pumps_without_a_login_to_a_plain_name(connection: Any, channel: Any) -> None:
    pump = Pump(f"proton-{uuid.uuid4()}", 1500)
    Container(pump).run()
    assert pump.received == list(range(pump.count)) and pump.accepted == pump.count


def on_alarm(*_: object) -> None:
    raise TimeoutError("the check timed out")


def main() -> int:
    checks = (carries_each_kind_of_body, settles_in_each_way, filters_a_stream, talks_to_pika, hears_why_it_is_refused,
              pumps_without_a_login_to_a_plain_name)
    failed = 0
    signal.signal(signal.SIGALRM, on_alarm)
    for check in checks:
        signal.alarm(2 * PATIENCE_SECONDS)
        try:
            with pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", PORT)) as other, \
                    contextlib.closing(BlockingConnection(URL, timeout=PATIENCE_SECONDS)) as connection:
                check(connection, other.channel())
            print(f"PASS {check.__name__}", flush=True)
        except Exception:
            failed += 1
            print(f"FAIL {check.__name__}:\n{traceback.format_exc()}", flush=True)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
