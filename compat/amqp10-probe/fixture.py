"""What a scenario is given: sessions of AMQP 1.0, and AMQP 0-9-1 and the HTTP API to set the scene with."""
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any
from urllib.parse import quote

import amqp_wire
import management_api
from client import Connection, Refused, Session, plain

Action = Callable[[Session], object]
QUEUE_TYPES = ("classic", "quorum")


def address_of(queue: str) -> str:
    return "/queues/" + quote(queue, safe="")


def outcome(action: Callable[[], object]) -> object:
    """What the action gives if that is text or a list, or else "ok"; or the refusal."""
    try:
        result = action()
        return result if isinstance(result, (str, list)) else "ok"
    except Refused as refusal:
        return str(refusal)


class Probe(amqp_wire.Probe):
    def __init__(self, address: tuple[str, int], http_port: int, verbose: bool) -> None:
        super().__init__(address, verbose)
        # Within "with", it has a vhost, and makes users for it.
        self.api = management_api.Probe(address[0], http_port, address[1], verbose)

    @cached_property
    def old(self) -> amqp_wire.Channel:
        """A channel of AMQP 0-9-1."""
        return self.channel()

    def socket(self) -> Connection:
        return Connection(self.connect(), self.log)

    def connection(self, login: tuple[str, bytes | None] = plain(), **fields: Any) -> Connection:
        connection = self.socket()
        connection.log_in(*login)
        connection.open(**fields)
        return connection

    def session(self, **options: Any) -> Session:
        return self.connection(**options).session()

    def tried(self, action: Action, **options: Any) -> object:
        """The outcome of an action on a connection of its own."""
        return outcome(lambda: action(self.session(**options)))

    def each_tried(self, **actions: Action) -> dict[str, object]:
        return {name: self.tried(action) for name, action in actions.items()}

    def queue(self, name: str = "q", **arguments: Any) -> str:
        """Declares a queue, and returns its address."""
        return address_of(self.old.queue(name, **arguments))

    def filled(self, bodies: Iterable[str], name: str = "q", **arguments: Any) -> str:
        address = self.queue(name, **arguments)
        sender = self.session().sender(address)
        for body in bodies:
            if (answer := sender.send(body)) != "accepted":
                raise AssertionError(f"a message for {address} was {answer}")
        return address

    def ready(self, expected: int, name: str = "q") -> int:
        """How many messages wait in a queue, once it is the expected number or patience has run out."""
        return amqp_wire.poll(lambda: self.old.count(self.name(name)), expected)
