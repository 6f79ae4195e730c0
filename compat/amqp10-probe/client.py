"""An AMQP 1.0 client that hides nothing: it sends the frames that it is told to, and keeps those that come back."""
from __future__ import annotations

import contextlib
import select
import socket
import struct
import time
from collections.abc import Callable
from typing import Any

from amqp_wire import QUIET
from codec import Composite, composite, decode, encode, message, sections_of, shown

PATIENCE = 8  # longest wait for something that should happen, in seconds
SASL_HEADER, AMQP_HEADER = b"AMQP\3\1\0\0", b"AMQP\0\1\0\0"
UNSETTLED, SETTLED = 0, 1
WINDOW = 100_000


class Refused(Exception):
    """The broker refused a login, or ended a link, a session, the connection or the socket."""


def frame(body: bytes, channel: int = 0, kind: int = 0) -> bytes:
    return struct.pack(">IBBH", 8 + len(body), 2, kind, channel) + body


def plain(user: str = "guest", password: str = "guest") -> tuple[str, bytes]:
    return "PLAIN", f"\0{user}\0{password}".encode()


class Connection:
    def __init__(self, sock: socket.socket, log: Callable[[str], None]) -> None:
        self.sock, self.log = sock, log
        self.sessions: dict[int, Session] = {}
        self.by_remote_channel: dict[int, Session] = {}
        self.heartbeats = self.largest_frame = 0
        self.mechanisms: list[str] = []
        self.opened: Any = None
        self.closed = False

    def write(self, data: bytes) -> None:
        """What the broker said before it closed the socket matters more than a write that fails."""
        with contextlib.suppress(ConnectionError):
            self.sock.sendall(data)

    def send(self, kind: str, channel: int = 0, payload: bytes = b"", **fields: Any) -> None:
        self.write(frame(encode(composite(kind, **fields)) + payload, channel, kind.startswith("sasl")))

    def read(self, size: int) -> bytes:
        data = b""
        with contextlib.suppress(ConnectionError):
            while len(data) < size and (chunk := self.sock.recv(size - len(data))):
                data += chunk
        if len(data) < size:
            raise Refused("socket closed")
        return data

    def read_frame(self) -> tuple[int, Any, bytes]:
        """The channel, the performative and the payload. An empty frame has no performative."""
        size, offset, _, channel = struct.unpack(">IBBH", self.read(8))
        self.largest_frame = max(self.largest_frame, size)
        body = self.read(size - 8)[offset * 4 - 8:]
        if not body:
            return channel, None, b""
        described, used = decode(body)
        return channel, Composite(described), body[used:]

    def expect_header(self, header: bytes) -> None:
        if (answer := self.read(8)) != header:
            raise Refused(f"header {answer.hex()}")

    def start_sasl(self) -> None:
        self.write(SASL_HEADER)
        self.expect_header(SASL_HEADER)
        self.mechanisms = self.read_frame()[1].mechanisms

    def log_in(self, mechanism: str, response: bytes | None) -> None:
        self.start_sasl()
        self.send("sasl_init", mechanism=mechanism, initial_response=response)
        answer = self.read_frame()[1]
        if answer.code != 0:
            raise Refused(f"sasl {int(answer.code)}" if answer.kind == "sasl_outcome" else answer.kind)
        self.write(AMQP_HEADER)
        self.expect_header(AMQP_HEADER)

    def open(self, **fields: Any) -> None:
        self.send("open", container_id="probe", **fields)
        self.wait(lambda: self.opened)

    def close(self) -> None:
        self.send("close")
        self.wait(lambda: self.closed)

    def session(self, channel: int | None = None, **fields: Any) -> Session:
        return Session(self, len(self.sessions) if channel is None else channel, **fields)

    def refusal(self, scope: str, error: Composite) -> str:
        self.log(f"{scope} {error.condition}: {(error.description or '')[:300]}")
        return f"{scope} {error.condition}"

    def pump(self, timeout: float) -> bool:
        """Reads one frame and hands it to its session; False on timeout."""
        if not select.select([self.sock], [], [], max(timeout, 0))[0]:
            return False
        channel, performative, payload = self.read_frame()
        if performative is None:
            self.heartbeats += 1
        elif performative.kind == "open":
            self.opened = performative
        elif performative.kind == "close":
            self.closed = True
            if performative.error:
                raise Refused(self.refusal("connection", performative.error))
        else:
            if performative.kind == "begin":
                self.by_remote_channel[channel] = self.sessions[performative.remote_channel]
            self.by_remote_channel[channel].receive(performative, payload)
        return True

    def wait(self, condition: Callable[[], object], patience: float = PATIENCE) -> None:
        deadline = time.monotonic() + patience
        while not condition():
            if not self.pump(deadline - time.monotonic()):
                raise Refused("no answer")

    def await_refusal(self) -> None:
        self.wait(lambda: False)

    def settle_down(self) -> None:
        while self.pump(QUIET):
            pass


class Session:
    def __init__(self, connection: Connection, channel: int, incoming_window: int = WINDOW, next_outgoing_id: int = 0,
                 **fields: Any) -> None:
        self.connection, self.channel = connection, channel
        self.next_outgoing_id = self.next_delivery_id = next_outgoing_id
        self.window, self.next_incoming_id, self.remote_window = incoming_window, 0, 0
        self.links: list[Link] = []
        self.by_remote_handle: dict[int, Link] = {}
        self.outcomes: dict[int, Composite] = {}
        self.settled_by_sender: list[Composite] = []
        self.flows: list[Composite] = []
        self.begun: Any = None
        self.ended = False
        connection.sessions[channel] = self
        self.send("begin", next_outgoing_id=next_outgoing_id, incoming_window=incoming_window, outgoing_window=WINDOW,
                  **fields)
        connection.wait(lambda: self.begun)

    def send(self, kind: str, payload: bytes = b"", **fields: Any) -> None:
        self.connection.send(kind, self.channel, payload, **fields)

    def flow(self, **fields: Any) -> None:
        self.send("flow", b"", **{"next_incoming_id": self.next_incoming_id, "incoming_window": self.window,
                                  "next_outgoing_id": self.next_outgoing_id, "outgoing_window": WINDOW, **fields})

    def widen(self, window: int) -> None:
        self.window = window
        self.flow()

    def end(self) -> None:
        self.send("end")
        self.connection.wait(lambda: self.ended)

    def receive(self, performative: Composite, payload: bytes) -> None:
        kind = performative.kind
        if kind == "begin":
            self.begun = performative
            self.next_incoming_id, self.remote_window = performative.next_outgoing_id, performative.incoming_window
        elif kind == "end":
            self.ended = True
            if performative.error:
                self.send("end")
                raise Refused(self.connection.refusal("session", performative.error))
        elif kind == "disposition" and performative.role:
            last = performative.first if performative.last is None else performative.last
            for step in range(wrapped(last - performative.first) + 1):
                self.outcomes[wrapped(performative.first + step)] = performative
        elif kind == "disposition":
            self.settled_by_sender.append(performative)
        elif kind == "attach":
            self.by_remote_handle[performative.handle] = next(
                link for link in self.links
                if link.name == performative.name and link.receives != performative.role and not link.attached)
        elif kind == "flow":
            self.flows.append(performative)
            self.remote_window = performative.incoming_window - wrapped(
                self.next_outgoing_id - performative.next_incoming_id)
        elif kind == "transfer":
            self.next_incoming_id, self.window = wrapped(self.next_incoming_id + 1), self.window - 1
        if performative.handle is not None:
            self.by_remote_handle[performative.handle].receive(performative, payload)

    def sender(self, address: str | None, target: Any = None, **fields: Any) -> Sender:
        return Sender(self, **{"source": composite("source"), "initial_delivery_count": 0, **fields},
                      target=target or composite("target", address=address))

    def receiver(self, address: str | None, credit: int = 0, source: Any = None, **fields: Any) -> Receiver:
        link = Receiver(self, **{"target": composite("target"), **fields},
                        source=source or composite("source", address=address))
        if credit:
            link.grant(credit)
        return link

    def sync(self) -> None:
        """Makes a round trip through the session, which needs no permission."""
        self.sender(None).detach()


def wrapped(serial_number: int) -> int:
    return serial_number % 2 ** 32


class Link:
    receives: bool

    def __init__(self, session: Session, name: str | None = None, handle: int | None = None, **fields: Any) -> None:
        self.session, self.connection = session, session.connection
        self.handle = len(session.links) if handle is None else handle
        self.name = name or f"link-{len(session.links)}"
        self.count, self.credit = fields.get("initial_delivery_count") or 0, 0
        self.flows: list[Composite] = []
        self.attached: Any = None
        self.detached: Any = None
        session.links.append(self)
        session.send("attach", name=self.name, handle=self.handle, role=self.receives, **fields)
        self.wait(lambda: self.attached and (self.attached.source if self.receives else self.attached.target))

    def receive(self, performative: Composite, payload: bytes) -> None:
        if performative.kind == "attach":
            self.attached = performative
        elif performative.kind == "flow":
            self.flows.append(performative)
        elif performative.kind == "detach":
            self.detached = performative
            if performative.error:
                self.session.send("detach", handle=self.handle, closed=True)

    def wait(self, condition: Callable[[], object]) -> None:
        self.connection.wait(lambda: condition() or self.detached)
        if not condition():
            error = self.detached.error
            raise Refused(self.connection.refusal("link", error) if error else "link detached")

    def await_refusal(self) -> None:
        self.wait(lambda: False)

    def detach(self, closed: bool = True) -> Any:
        self.session.send("detach", handle=self.handle, closed=closed)
        self.wait(lambda: self.detached and not self.detached.error)
        return self.detached.pick("closed")


class Sender(Link):
    receives = False

    def receive(self, performative: Composite, payload: bytes) -> None:
        super().receive(performative, payload)
        if performative.kind == "flow":
            self.credit = performative.link_credit - wrapped(self.count - performative.delivery_count)

    def transfer(self, payload: bytes, **fields: Any) -> None:
        session = self.session
        self.wait(lambda: session.remote_window > 0)
        session.send("transfer", payload, handle=self.handle, **fields)
        session.next_outgoing_id = wrapped(session.next_outgoing_id + 1)
        session.remote_window -= 1

    def start(self, payload: bytes, **fields: Any) -> int:
        """Sends a delivery's first frame once there is credit, and returns its id."""
        self.wait(lambda: self.credit > 0)
        number = self.session.next_delivery_id
        self.session.next_delivery_id = wrapped(number + 1)
        self.transfer(payload, **{"delivery_id": number, "delivery_tag": b"%d" % number, "message_format": 0, **fields})
        self.count, self.credit = wrapped(self.count + 1), self.credit - 1
        return number

    def post(self, encoded: bytes, step: int = 100_000, **fields: Any) -> int:
        """Sends a message in frames of step bytes, and returns its id."""
        number = self.start(encoded[:step], more=len(encoded) > step, **fields)
        for at in range(step, len(encoded), step):
            self.transfer(encoded[at:at + step], more=at + step < len(encoded))
        return number

    def outcome(self, number: int) -> str:
        self.wait(lambda: number in self.session.outcomes)
        disposition = self.session.outcomes[number]
        state = disposition.state
        name = self.connection.refusal(state.kind, state.error) if state.error else state.kind
        return name if disposition.settled else name + " unsettled"

    def send(self, body: str | None = "m", **sections: Any) -> str:
        return self.outcome(self.post(message(body, **sections)))


class Delivery:
    def __init__(self, session: Session, first: Composite) -> None:
        self.session, self.first, self.id = session, first, first.delivery_id
        self.encoded, self.frames = b"", 0

    def section(self, wanted: str) -> Any:
        return next((value for name, value, _ in sections_of(self.encoded) if name == wanted), None)

    @property
    def body(self) -> str:
        return bytes(self.section("data")).decode()

    @property
    def header(self) -> Any:
        return shown(self.section("header")) or {}

    @property
    def annotations(self) -> Any:
        return shown(self.section("annotations")) or {}

    @property
    def bare(self) -> bytes:
        """The part that no broker may change, with the footer."""
        return b"".join(raw for name, _, raw in sections_of(self.encoded)
                        if name != "header" and not name.endswith("annotations"))

    def shown(self) -> dict[str, Any]:
        """Each section by its name, and those of the body as a list. An empty one is left out."""
        seen: dict[str, Any] = {}
        for name, value, _ in sections_of(self.encoded):
            if name in ("data", "sequence", "value"):
                seen.setdefault(name, []).append(shown(value))
            elif shown(value):
                seen[name] = shown(value)
        return seen

    def settle(self, outcome: str = "accepted", last: Delivery | None = None, settled: bool = True,
               **fields: Any) -> None:
        self.session.send("disposition", role=True, first=self.id, last=last and last.id, settled=settled,
                          state=composite(outcome, **fields))


class Receiver(Link):
    receives = True

    def __init__(self, session: Session, **fields: Any) -> None:
        self.inbox: list[Delivery] = []
        self.partial: Delivery | None = None
        super().__init__(session, **fields)

    def receive(self, performative: Composite, payload: bytes) -> None:
        super().receive(performative, payload)
        if performative.kind == "attach":
            self.count = performative.initial_delivery_count
        elif performative.kind == "flow":
            self.count = performative.delivery_count
        elif performative.kind == "transfer":
            delivery = self.partial or Delivery(self.session, performative)
            delivery.encoded += payload
            delivery.frames += 1
            self.partial = delivery if performative.more else None
            if not performative.more:
                self.count = wrapped(self.count + 1)
                self.inbox.append(delivery)

    def grant(self, credit: int, **fields: Any) -> None:
        self.session.flow(**{"handle": self.handle, "delivery_count": self.count, "link_credit": credit, **fields})

    def answer(self, credit: int, **fields: Any) -> Any:
        """Sends a flow that asks for one back, and gives the link's state in that."""
        self.flows.clear()
        self.grant(credit, **fields)
        self.wait(lambda: self.flows)
        return self.flows[0].pick("delivery_count", "link_credit", "available", "drain")

    def next(self) -> Delivery:
        self.wait(lambda: self.inbox)
        return self.inbox.pop(0)

    def take(self, expected: int = 0) -> list[Delivery]:
        """Waits for the expected number of deliveries, then for any stragglers."""
        self.wait(lambda: len(self.inbox) >= expected)
        self.session.sync()
        self.connection.settle_down()
        taken, self.inbox = self.inbox, []
        return taken

    def bodies(self, expected: int = 0) -> list[str]:
        return [delivery.body for delivery in self.take(expected)]
