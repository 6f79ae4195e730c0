"""A scenario's way to the broker: HTTP requests, AMQP channels, and a vhost of its own."""
import base64
import contextlib
import hashlib
import http.client
import json
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pika

# The key under which an observation has the types of fields.
FIELDS = "fields"
# RabbitMQ gathers its statistics every five seconds.
PATIENCE_SECONDS = 40
GUEST = ("guest", "guest")
TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
# Their keys are the user's, and so no part of the API.
OPAQUE = {"arguments", "client_properties", "effective_policy_definition", "definition"}


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    json: Any

    @property
    def outcome(self) -> str:
        """The status, and of a refusal the name that tools compare."""
        error = self.json.get("error") if isinstance(self.json, dict) else None
        return f"{self.status} {error}" if error else str(self.status)


def types_of(prefix: str, row: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Gives each field that is not null. The first object in an array stands for all."""
    for key, value in row.items():
        if value is not None:
            yield prefix + key, TYPES[type(value)]
        inner = value[0] if isinstance(value, list) and value else value
        if isinstance(inner, dict) and key not in OPAQUE:
            yield from types_of(f"{prefix}{key}.", inner)


def pick(row: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: row.get(key) for key in keys}


def described(row: dict[str, Any], *keys: str) -> dict[str, Any]:
    """Observes the types of all fields, and the values of some."""
    return {FIELDS: dict(types_of("", row)), **pick(row, *keys)}


def salted_hash(password: str) -> str:
    salt = b"salt"
    return base64.b64encode(salt + hashlib.sha512(salt + password.encode()).digest()).decode()


class Probe:
    """In a path, {v} stands for the scenario's vhost. The names of the users that it makes begin with that too."""

    def __init__(self, host: str, http_port: int, amqp_port: int, verbose: bool) -> None:
        self.host, self.http_port, self.amqp_port, self.verbose = host, http_port, amqp_port, verbose
        self.vhost = "probe-" + secrets.token_hex(6)
        self.connections: list[pika.BlockingConnection] = []

    def __enter__(self) -> None:
        self.put("vhosts/{v}", {})

    def __exit__(self, *_: object) -> None:
        for connection in self.connections:
            with contextlib.suppress(pika.exceptions.AMQPError):
                connection.close()
        for kind in ("users", "vhosts"):
            for row in self.get(kind):
                if row["name"].startswith(self.vhost):
                    self.send("DELETE", f"{kind}/{row['name']}")

    def send(self, method: str, path: str, body: object = None, login: tuple[str, str] | None = GUEST,
             chunked: bool = False) -> Answer:
        """Sends the body as JSON, unless it is bytes."""
        headers = {"content-type": "application/json"}
        if login:
            headers["authorization"] = "Basic " + base64.b64encode(":".join(login).encode()).decode()
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = http.client.HTTPConnection(self.host, self.http_port, timeout=PATIENCE_SECONDS)
        with contextlib.closing(connection):
            connection.request(
                method, "/api/" + path.replace("{v}", self.vhost), iter([data]) if chunked and data else data, headers)
            response = connection.getresponse()
            text = response.read()
        if self.verbose and response.status >= 400:
            print(f"  {method} {path}: {response.status} {text[:300]!r}", flush=True)
        is_json = text and response.headers.get_content_type() == "application/json"
        return Answer(response.status, response.headers, json.loads(text) if is_json else None)

    def outcome(self, method: str, path: str, body: object = None, login: tuple[str, str] | None = GUEST) -> str:
        return self.send(method, path, body, login).outcome

    def expect_success(self, method: str, path: str, body: object = None) -> Any:
        answer = self.send(method, path, body)
        if answer.status >= 300:
            raise AssertionError(f"{method} {path}: {answer.status} {answer.json}")
        return answer.json

    def get(self, path: str) -> Any:
        return self.expect_success("GET", path)

    def put(self, path: str, body: object) -> None:
        self.expect_success("PUT", path, body)

    def post(self, path: str, body: object) -> Any:
        return self.expect_success("POST", path, body)

    def settled(self, path: str, condition: Callable[[Any], object]) -> Any:
        """Asks until the answer meets a condition. One that lacks a field or a row does not."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            answer = self.send("GET", path)
            with contextlib.suppress(LookupError, TypeError):
                if answer.status == 200 and condition(answer.json):
                    return answer.json
            if time.monotonic() > deadline:
                raise TimeoutError(f"{path} stayed {answer.status} {json.dumps(answer.json)[:400]}")
            time.sleep(0.2)

    def queue(self, name: str, arguments: dict[str, object] | None = None) -> None:
        self.put("queues/{v}/" + name, {"durable": True, "arguments": arguments or {}})

    def user(self, name: str, tags: str, pattern: str | None = None) -> tuple[str, str]:
        """Makes a user, with permissions in the vhost if there is a pattern, and returns the login."""
        user = f"{self.vhost}-{name}"
        self.put("users/" + user, {"password_hash": salted_hash("secret"), "tags": tags,
                                   "hashing_algorithm": "rabbit_password_hashing_sha512"})
        if pattern is not None:
            self.put("permissions/{v}/" + user, dict.fromkeys(("configure", "write", "read"), pattern))
        return user, "secret"

    def channel(self, login: tuple[str, str] = GUEST) -> Any:
        """Opens a channel on a connection of its own."""
        self.connections.append(pika.BlockingConnection(pika.ConnectionParameters(
            self.host, self.amqp_port, self.vhost, pika.PlainCredentials(*login), heartbeat=120, channel_max=100,
            frame_max=65536, client_properties={"connection_name": "probe"})))
        return self.connections[-1].channel()
