"""NSQ's TCP protocol and HTTP API, with no client library in between."""
from __future__ import annotations

import http.client
import json
import socket
import struct
import time
import uuid
import zlib
from typing import Any, Callable, NamedTuple

RESPONSE, ERROR, MESSAGE = 0, 1, 2
PATIENCE_S = 8  # nsqd may take 5 s to start scanning a new channel's timers


class Message(NamedTuple):
    timestamp: int
    attempts: int
    id: str
    body: bytes


def same(actual: object, expected: object) -> None:
    assert actual == expected, f"expected {expected!r:.120}, got {actual!r:.120}"


def sized(data: bytes) -> bytes:
    return struct.pack(">i", len(data)) + data


def batch(bodies: list[bytes]) -> bytes:
    return struct.pack(">i", len(bodies)) + b"".join(map(sized, bodies))


def eventually(read: Callable[[], object], expected: object) -> None:
    deadline = time.monotonic() + 3
    while read() != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    same(read(), expected)


class Connection:
    def __init__(self, address: tuple[str, int], magic: bytes) -> None:
        self.socket = socket.create_connection(address, PATIENCE_S)
        self.buffer = b""
        self.deflater: zlib._Compress | None = None
        self.inflater: zlib._Decompress | None = None
        self.write(magic)

    def write(self, data: bytes) -> None:
        if self.deflater:
            data = self.deflater.compress(data) + self.deflater.flush(zlib.Z_SYNC_FLUSH)
        self.socket.sendall(data)

    def send(self, line: str, body: bytes | None = None) -> Connection:
        self.write(line.encode() + b"\n" + (b"" if body is None else sized(body)))
        return self

    def identify(self, **options: int) -> Connection:
        return self.send("IDENTIFY", json.dumps(options).encode())

    def start_deflate(self) -> None:
        self.deflater, self.inflater = zlib.compressobj(wbits=-15), zlib.decompressobj(wbits=-15)
        self.buffer = self.inflater.decompress(self.buffer)

    def read(self, count: int) -> bytes:
        while len(self.buffer) < count:
            data = self.socket.recv(65536)
            if not data:
                raise EOFError("connection closed")
            self.buffer += self.inflater.decompress(data) if self.inflater else data
        data, self.buffer = self.buffer[:count], self.buffer[count:]
        return data

    def frame(self, timeout: float = PATIENCE_S) -> tuple[int, bytes]:
        self.socket.settimeout(timeout)
        size, kind = struct.unpack(">ii", self.read(8))
        return kind, self.read(size - 4)

    def expect(self, expected_kind: int) -> bytes:
        kind, data = self.frame()
        assert kind == expected_kind, f"expected frame type {expected_kind}, got {kind}: {data!r:.120}"
        return data

    def ok(self) -> Connection:
        same(self.expect(RESPONSE), b"OK")
        return self

    def message(self) -> Message:
        data = self.expect(MESSAGE)
        timestamp, attempts = struct.unpack(">qH", data[:10])
        return Message(timestamp, attempts, data[10:26].decode(), data[26:])

    def bodies(self, count: int) -> list[bytes]:
        return sorted(self.message().body for _ in range(count))

    def error(self, code: str) -> None:
        same(self.expect(ERROR).split(b" ")[0].decode(), code)

    def fatal(self, code: str) -> None:
        self.error(code)
        self.closed()

    def closed(self) -> None:
        try:
            frame = self.frame()
        except (EOFError, ConnectionResetError):
            return
        raise AssertionError(f"expected a close, got {frame!r:.120}")

    def silent(self, seconds: float = 0.5) -> None:
        try:
            frame = self.frame(seconds)
        except socket.timeout:
            return
        raise AssertionError(f"expected silence, got {frame!r:.120}")


class Session:
    """One scenario's private topic and connections."""

    def __init__(self, host: str, tcp_port: int, http_port: int) -> None:
        self.host, self.tcp_port, self.http_port = host, tcp_port, http_port
        self.topic = f"probe-{uuid.uuid4().hex[:12]}"
        self.connections: list[Connection] = []

    def connect(self, magic: bytes = b"  V2") -> Connection:
        self.connections.append(Connection((self.host, self.tcp_port), magic))
        return self.connections[-1]

    def subscribe(self, channel: str = "c", ready: int = 10, **options: int) -> Connection:
        connection = self.connect().identify(output_buffer_timeout=25, **options).ok()
        return connection.send(f"SUB {self.topic} {channel}").ok().send(f"RDY {ready}")

    def publish(self, *bodies: bytes) -> None:
        connection = self.connect()
        for body in bodies:
            connection.send(f"PUB {self.topic}", body).ok()

    def request(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection(self.host, self.http_port, timeout=PATIENCE_S)
        try:
            connection.request(method, path, body)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def post(self, path: str, query: str = "", body: bytes | None = None) -> None:
        same(self.request("POST", f"{path}?topic={self.topic}{query}", body)[0], 200)

    def channels(self) -> dict[str, Any]:
        topics = json.loads(self.request("GET", f"/stats?format=json&topic={self.topic}")[1])["topics"]
        return {channel["channel_name"]: channel for topic in topics or [] for channel in topic["channels"] or []}

    def close(self) -> None:
        for connection in self.connections:
            connection.socket.close()
        self.request("POST", f"/topic/delete?topic={self.topic}")
