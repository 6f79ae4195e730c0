"""An AMQP 0-9-1 client that hides nothing: pika's codec over a plain socket, so frame order and close details show."""
from __future__ import annotations

import contextlib
import json
import select
import signal
import socket
import struct
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from pika import data, frame, spec
from pika.spec import Basic, BasicProperties, Connection, Exchange, Queue

PATIENCE = 3  # longest wait for something that should happen
QUIET = 0.05  # silence that counts as "nothing more is coming"
CAPABILITIES = ("authentication_failure_close", "basic.nack", "consumer_cancel_notify", "publisher_confirms")
REPLY_TO = "amq.rabbitmq.reply-to"
ASYNC_METHODS = (Basic.Deliver, Basic.Return, Basic.Ack, Basic.Nack, Basic.Cancel)

T = TypeVar("T")
Method: TypeAlias = Any  # pika has no type hints
Action: TypeAlias = Callable[["Channel"], object]


class Closed(Exception):
    """The broker closed a channel, the connection or the socket."""

    def __init__(self, scope: str, close: Method | None = None) -> None:
        self.text = close.reply_text if close else ""
        if close:
            scope += f" {close.reply_code} {self.text.split(' ')[0]} {close.class_id}.{close.method_id}"
        super().__init__(scope)


class Event:
    """A method from the broker with its content; fields of the method read as attributes."""

    def __init__(self, method: Method) -> None:
        self.method, self.raw_header = method, b""
        self.props: Any = None
        self.chunks: list[bytes] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.method, name)

    @property
    def body(self) -> str:
        return b"".join(self.chunks).decode("latin-1")

    @property
    def headers(self) -> Any:
        """Headers with their wire types, such as {"count": "l:1"}; timestamps lose their value."""
        if self.props.headers is None:
            return None
        strings = (self.props.content_type, self.props.content_encoding)
        start = 14 + sum(1 + len(s) for s in strings if s is not None)
        return typed_value(b"F" + self.raw_header[start:], 0)[0]


def typed_value(buf: bytes, at: int) -> tuple[Any, int]:
    kind = chr(buf[at])
    if kind not in "FA":
        value, end = data.decode_value(buf, at)
        return "T" if kind == "T" else f"{kind}:{int(value) if isinstance(value, int) else value}", end
    end, at, items = at + 5 + struct.unpack_from(">I", buf, at + 1)[0], at + 5, []
    while at < end:
        key, at = data.decode_short_string(buf, at) if kind == "F" else (None, at)
        value, at = typed_value(buf, at)
        items.append((key, value))
    return dict(items) if kind == "F" else [value for _, value in items], end


def sized(payload: bytes) -> bytes:
    return struct.pack(">I", len(payload)) + payload


def args(**named: Any) -> dict[str, Any]:
    """args(max_length=1) is {"x-max-length": 1}."""
    return {"x-" + key.replace("_", "-"): value for key, value in named.items()}


def poll(read: Callable[[], T], wanted: T) -> T:
    """Repeats read() until it gives the wanted value or patience runs out; returns the last value."""
    deadline = time.monotonic() + PATIENCE
    while (value := read()) != wanted and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


def on_alarm(*_: object) -> None:
    raise TimeoutError("scenario timed out")


class Client:
    def __init__(self, probe: Probe, password: str = "guest", vhost: str = "/",
                 capabilities: Iterable[str] = CAPABILITIES, sasl: tuple[str, str | bytes] | None = None,
                 **tune: int) -> None:
        self.probe, self.sock, self.heartbeats = probe, probe.connect(), 0
        self.channels: dict[int, Channel] = {}
        self.control = Channel(self, 0)
        self.sock.sendall(frame.ProtocolHeader().marshal())
        self.start = self.control.reply()
        properties = {"capabilities": dict.fromkeys(capabilities, True)}
        mechanism, response = sasl or ("PLAIN", "\0guest\0" + password)
        self.tune = self.control.call(Connection.StartOk(properties, mechanism, response))
        tune = {"channel_max": self.tune.channel_max, "frame_max": self.tune.frame_max, "heartbeat": 0, **tune}
        self.frame_max = tune["frame_max"]
        self.control.send(Connection.TuneOk(**tune))
        self.control.call(Connection.Open(vhost))

    def channel(self, number: int | None = None) -> Channel:
        channel = Channel(self, number or max(self.channels) + 1)
        channel.call(spec.Channel.Open())
        return channel

    def close(self) -> None:
        self.control.call(Connection.Close(200, "", 0, 0))

    def receive(self, size: int) -> bytes:
        buf = b""
        with contextlib.suppress(ConnectionError):
            while len(buf) < size and (chunk := self.sock.recv(size - len(buf))):
                buf += chunk
        if len(buf) < size:
            raise Closed("socket closed")
        return buf

    def read_frame(self) -> tuple[Any, bytes]:
        head = self.receive(7)
        raw = head + self.receive(struct.unpack_from(">I", head, 3)[0] + 1)
        return frame.decode_frame(raw)[1], raw[7:-1]

    def pump(self, timeout: float | None = None) -> bool:
        """Reads one method with its content and hands it to its channel; False on timeout."""
        if not select.select([self.sock], [], [], timeout)[0]:
            return False
        first, _ = self.read_frame()
        if isinstance(first, frame.Heartbeat):
            self.heartbeats += 1
            return True
        event, channel = Event(first.method), self.channels[first.channel_number]
        if spec.has_content(event.INDEX):
            header, event.raw_header = self.read_frame()
            event.props = header.properties
            while sum(map(len, event.chunks)) < header.body_size:
                event.chunks.append(self.read_frame()[1])
        if isinstance(event.method, (Connection.Close, spec.Channel.Close)):
            self.probe.log(f"{event.reply_code} {event.reply_text}")
            with contextlib.suppress(ConnectionError):
                channel.send(spec.Channel.CloseOk() if channel.number else Connection.CloseOk())
            raise Closed("channel" if channel.number else "connection", event.method)
        (channel.inbox if isinstance(event.method, ASYNC_METHODS) else channel.replies).append(event)
        return True


class Channel:
    def __init__(self, client: Client, number: int) -> None:
        self.client, self.probe, self.number = client, client.probe, number
        self.inbox: list[Event] = []
        self.replies: list[Event] = []
        client.channels[number] = self

    def send_frame(self, kind: int, payload: bytes, end: bytes = b"\xce") -> None:
        self.client.sock.sendall(struct.pack(">BH", kind, self.number) + sized(payload) + end)

    def send(self, method: Method) -> None:
        self.client.sock.sendall(frame.Method(self.number, method).marshal())

    def reply(self) -> Event:
        while not self.replies:
            self.client.pump()
        return self.replies.pop(0)

    def call(self, method: Method) -> Event:
        self.send(method)
        return self.reply()

    def sync(self) -> None:
        self.call(Exchange.Declare(0, "amq.direct", "direct", True))

    def close(self) -> None:
        self.call(spec.Channel.Close(200, "", 0, 0))

    def events(self, expected: int = 0) -> list[Event]:
        """Waits for the expected number of unsolicited methods, then for any stragglers."""
        while len(self.inbox) < expected and self.client.pump(PATIENCE):
            pass
        self.sync()
        while self.client.pump(QUIET):
            pass
        taken, self.inbox = self.inbox, []
        return taken

    def queue(self, name: str = "q", durable: bool = True, exclusive: bool = False, auto_delete: bool = False,
              **arguments: Any) -> str:
        name = self.probe.name(name, Queue)
        return self.call(Queue.Declare(0, name, False, durable, exclusive, auto_delete, False, args(**arguments))).queue

    def filled(self, bodies: Sequence[str], name: str = "q", **options: Any) -> str:
        queue = self.queue(name, **options)
        for body in bodies:
            self.publish(queue, body)
        poll(lambda: self.count(queue), len(bodies))
        return queue

    def dead_lettering(self, name: str = "q", **options: Any) -> tuple[str, str]:
        """Declares a queue and the queue that its dead letters go to."""
        dead = self.queue(name + "-dead")
        return self.queue(name, dead_letter_exchange="", dead_letter_routing_key=dead, **options), dead

    def exchange(self, kind: str = "direct", name: str = "x", **options: Any) -> str:
        name = self.probe.name(name, Exchange)
        self.call(Exchange.Declare(exchange=name, type=kind, **options))
        return name

    def bind(self, queue: str, exchange: str, key: str = "", arguments: object = None) -> str:
        self.call(Queue.Bind(0, queue, exchange, key, False, arguments))
        return queue

    def unbind(self, queue: str, exchange: str, key: str = "", arguments: object = None) -> None:
        self.call(Queue.Unbind(0, queue, exchange, key, arguments))

    def publish(self, key: str, body: str = "m", exchange: str = "", mandatory: bool = False, immediate: bool = False,
                raw_props: bytes | None = None, **props: Any) -> None:
        content, step = body.encode("latin-1"), self.client.frame_max - 8
        self.send(Basic.Publish(0, exchange, key, mandatory, immediate))
        self.send_header(len(content), raw_props or b"".join(BasicProperties(**props).encode()))
        for at in range(0, len(content), step):
            self.send_frame(spec.FRAME_BODY, content[at:at + step])

    def send_header(self, size: int, props: bytes = b"\0\0") -> None:
        self.send_frame(spec.FRAME_HEADER, struct.pack(">HHQ", Basic.INDEX, 0, size) + props)

    def get(self, queue: str, no_ack: bool = False) -> Event | None:
        event = self.call(Basic.Get(0, queue, no_ack))
        return event if event.props else None

    def take(self, queue: str, no_ack: bool = False) -> Event:
        """Gets a message that must be there."""
        if (event := self.get(queue, no_ack)) is None:
            raise LookupError(f"queue {queue} is empty")
        return event

    def await_get(self, queue: str, no_ack: bool = False) -> Event:
        poll(lambda: self.count(queue) > 0, True)
        return self.take(queue, no_ack)

    def drain(self, queue: str, expected: int = 0) -> list[str]:
        """Takes every ready message; see marks() for the form."""
        poll(lambda: self.count(queue) >= expected, True)
        return marks(iter(lambda: self.get(queue, True), None))

    def count(self, queue: str) -> int:
        """Ready messages. The answer may overtake earlier publishes, so poll when expecting a change."""
        return self.call(Queue.Declare(queue=queue, passive=True)).message_count

    def consume(self, queue: str, tag: str = "", no_ack: bool = False, exclusive: bool = False,
                **arguments: Any) -> str:
        return self.call(Basic.Consume(0, queue, tag, False, no_ack, exclusive, False, args(**arguments))).consumer_tag

    def qos(self, count: int, shared: bool = False) -> None:
        self.call(Basic.Qos(0, count, shared))

    def confirms(self, count: int) -> list[str | None]:
        """Outcome of the first publishes, whichever way the broker batches its confirms."""
        outcome: dict[int, str] = {}
        while len(outcome) < count and (events := self.events(1)):
            for e in events:
                for tag in range(1 if e.multiple else e.delivery_tag, e.delivery_tag + 1):
                    outcome.setdefault(tag, e.NAME)
        return [outcome.get(tag + 1) for tag in range(count)]


def marks(events: Iterable[Event]) -> list[str]:
    """Bodies in order, with * after a redelivered one."""
    return [e.body + "*" * e.redelivered for e in events]


def by_consumer(events: Iterable[Event]) -> list[str]:
    return sorted(f"{e.consumer_tag}:{e.body}" for e in events)


class Probe:
    """What one scenario owns: its sockets and its uniquely named queues and exchanges."""

    def __init__(self, address: tuple[str, int], verbose: bool) -> None:
        self.address, self.verbose = address, verbose
        self.sockets: list[socket.socket] = []
        self.owned: set[tuple[Any, str]] = set()
        self.prefix = f"probe-{uuid.uuid4().hex[:8]}-"

    def log(self, text: str) -> None:
        if self.verbose:
            print("   ", text.replace(self.prefix, ""))

    def name(self, name: str, kind: Any = None) -> str:
        name = self.prefix + name.removeprefix(self.prefix)
        if kind:
            self.owned.add((kind, name))
        return name

    def connect(self) -> socket.socket:
        self.sockets.append(socket.create_connection(self.address))
        self.sockets[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self.sockets[-1]

    def channel(self, **options: Any) -> Channel:
        return Client(self, **options).channel()

    def attempt(self, action: Action, **options: Any) -> str:
        """Runs action(channel) on a connection of its own; gives "ok" or the refusal."""
        try:
            channel = self.channel(**options)
            action(channel)
            channel.sync()
            channel.client.close()
            return "ok"
        except Closed as refusal:
            return str(refusal)

    def attempts(self, **actions: Action) -> dict[str, str]:
        return {name: self.attempt(action) for name, action in actions.items()}

    def exists(self, kind: Any, name: str) -> bool:
        passive = Queue.Declare(0, name, True) if kind is Queue else Exchange.Declare(0, name, "direct", True)
        return "404" not in self.attempt(lambda c: c.call(passive))

    def clean_up(self) -> None:
        self.verbose = False
        for sock in self.sockets:
            sock.close()
        for kind, name in self.owned:
            self.attempt(lambda c: c.call(kind.Delete(0, name)))

    def observe(self, scenario: Callable[[], object], seconds: int) -> object:
        """Runs one scenario and cleans up after it. One that cannot finish is observed as {"aborted": reason}."""
        signal.signal(signal.SIGALRM, on_alarm)
        try:
            signal.alarm(seconds)
            seen = scenario()
        except Exception as error:
            seen = {"aborted": f"{type(error).__name__}: {error}"}
        with contextlib.suppress(Exception):
            signal.alarm(seconds)
            self.clean_up()
        signal.alarm(0)
        return json.loads(json.dumps(seen, default=repr).replace(self.prefix, ""))
