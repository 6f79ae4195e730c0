"""Sends the same seeded commands to Braid and to a redis-server that it starts, and compares the replies."""

import argparse
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from canonical import canonical, same
from grammar import BLOCKING, FAMILIES, FEEDING, SILENCING, Drawer, templates
from resp import PATIENCE_SECONDS, Connection, Reply, Request, request
from scripts import ScriptDrawer

ROUNDS = 30
PIPELINE = 40
WAITING_STEPS = 60
WAITERS = 4
SCRIPTS = 60
NOTIFIED_COMMANDS = 200
NOTIFY = "CONFIG SET notify-keyspace-events"


class Difference(Exception):
    pass


class Pair:
    """One client of each server."""

    def __init__(self, ports: list[int], version: int) -> None:
        self.ends = [Connection(port) for port in ports]
        self.history: list[Request] = []
        for end in self.ends:
            end.ask(request(f"HELLO {version}"))

    def send(self, *requests: Request) -> None:
        for end in self.ends:
            end.send(*requests)

    def compare(self, sent: Request, queued: list[Request]) -> Reply:
        replies = [end.read() for end in self.ends]
        braid, redis = (self.canonical(sent, queued, reply) for reply in replies)
        self.history.append(sent)
        if not same(braid, redis):
            recent = "".join(f"\n    {show(each)}" for each in self.history[-8:])
            raise Difference(f"after{recent}\n  Braid: {braid!r:.900}\n  Redis: {redis!r:.900}")
        return replies[1]

    def ask(self, requests: list[Request]) -> None:
        self.send(*requests)
        queued: list[Request] = []
        for sent in requests:
            reply = self.compare(sent, queued)
            if reply == Reply("+", b"QUEUED"):
                queued.append(sent)
            elif sent[0] in (b"EXEC", b"DISCARD"):
                queued = []

    def close(self) -> None:
        for end in self.ends:
            end.close()

    @staticmethod
    def canonical(sent: Request, queued: list[Request], reply: Reply) -> Reply:
        if sent[0] == b"EXEC" and isinstance(reply.value, list) and len(reply.value) == len(queued):
            return Reply(reply.kind, list(map(canonical, queued, reply.value)))
        return canonical(sent, reply)


def show(sent: Request) -> str:
    return " ".join(repr(word[:400 if sent[0] == b"EVAL" else 12])[2:-1] or '""' for word in sent)


def compare_commands(ports: list[int], seed: int) -> int:
    """Each seed dwells on two families, so that their keys grow, and mixes in the others."""
    drawer = Drawer(seed)
    chance = drawer.random
    families = [templates(text) for text in FAMILIES.values()]
    favourites = [families[seed % len(families)], chance.choice(families)]
    blocking = templates(BLOCKING)

    def draw() -> Request:
        return drawer.spoil(drawer.draw(chance.choice(favourites if chance.random() < 0.8 else families)))

    with closing(Pair(ports, 2 + seed % 2)) as pair:
        pair.ask([request("FLUSHALL"), request(f"SELECT {seed % 3}")])
        for _ in range(ROUNDS):
            requests = [draw() for _ in range(PIPELINE)]
            requests += [drawer.draw(templates("WATCH {key}")), draw(), request("MULTI")]
            requests += [draw(), drawer.spoil(drawer.draw(blocking)), draw(), draw()]
            pair.ask(requests + [request("DISCARD" if chance.random() < 0.1 else "EXEC")])
        return len(pair.history)


def compare_waiting(ports: list[int], seed: int) -> int:
    """Several clients block while another writes. The same ones must be woken, with the same items."""
    drawer = Drawer(seed)
    blocking, feeding = templates(BLOCKING.replace("timeout", "0")), templates(FEEDING)
    with ExitStack() as stack:
        writer, *idle = (stack.enter_context(closing(Pair(ports, 2 + seed % 2))) for _ in range(WAITERS + 1))
        for number, pair in enumerate(idle):
            pair.ask([request(f"CLIENT SETNAME {seed}-{number}")])
            pair.history = writer.history
        names = {pair: f"{seed}-{number}" for number, pair in enumerate(idle)}
        writer.ask([request("FLUSHALL")])
        waiting: dict[Pair, Request] = {}
        for _ in range(WAITING_STEPS):
            if idle and drawer.random.random() < 0.5:
                pair = idle.pop(0)
                waiting[pair] = drawer.draw(blocking)
                # The two arrive together, so once the first is answered the second has run.
                pair.send(request("PING"), waiting[pair])
                pair.compare(request("PING"), [])
                writer.history[-1] = [names[pair].encode()] + waiting[pair]
            else:
                writer.ask([drawer.draw(feeding)])
            blocked = blocked_names(writer, seed)
            for pair in [each for each in waiting if names[each] not in blocked]:
                pair.compare(waiting.pop(pair), [])
                idle.append(pair)
    return len(writer.history)


def compare_scripts(ports: list[int], seed: int) -> int:
    """Values pass through Lua's libraries, and between Lua and commands."""
    drawer = ScriptDrawer(seed)
    with closing(Pair(ports, 2 + seed % 2)) as pair:
        pair.ask([request("FLUSHALL")])
        for _ in range(SCRIPTS):
            pair.ask([drawer.draw()])
        return len(pair.history)


def compare_notifications(ports: list[int], seed: int) -> int:
    """Each command must cause the same events. Only a new key's may come at another point among them."""
    drawer = Drawer(seed)
    families = [templates(text) for text in FAMILIES.values()]
    choices = [families[seed % len(families)]] * len(families) + families
    with closing(Pair(ports, 2)) as writer, closing(Pair(ports, 2 + seed % 2)) as listener:
        classes = drawer.random.choice(["KEg$lshztn", "Eg$lshztn", "KA", "Eg$z", "Klsht"])
        writer.ask([request("FLUSHALL"), request(f"SELECT {seed % 3}"), request(f"{NOTIFY} {classes}"),
                    request("CONFIG GET notify-keyspace-events")])
        listener.ask([request("PSUBSCRIBE __key*__:*"), request("SUBSCRIBE done")])
        try:
            sent = [drawer.spoil(drawer.draw(drawer.random.choice(choices))) for _ in range(NOTIFIED_COMMANDS)]
            writer.ask([each for command in sent for each in (command, request("PUBLISH done -"))])
            for command in sent:
                braid, redis = (events_until_done(end) for end in listener.ends)
                if braid != redis:
                    raise Difference(f"after {show(command)}\n  Braid: {braid}\n  Redis: {redis}")
        finally:
            for port in ports:
                with closing(Connection(port)) as connection:
                    connection.ask(request(NOTIFY) + [b""])
        return len(sent)


def events_until_done(listener: Connection) -> list[tuple[bytes, bytes]]:
    events = []
    while len(message := listener.read().value) == 4:
        events.append((message[2].value, message[3].value))
    return sorted(events, key=lambda event: event[0].endswith(b":new") or event[1] == b"new")


def compare_silence(ports: list[int], seed: int) -> int:
    """The same replies must be left out after CLIENT REPLY. Shard channels take part, since nothing silences a push."""
    drawer = Drawer(seed)
    sent = [drawer.draw(templates(SILENCING)) for _ in range(PIPELINE)]
    heard: list[list[Reply]] = []
    with closing(Pair(ports, 3)) as pair:
        pair.ask([request("FLUSHALL")])
        pair.send(*sent, request("CLIENT REPLY ON"), request("ECHO end"))
        for end in pair.ends:
            heard.append([])
            while (reply := end.read()).value != b"end":
                heard[-1].append(reply)
    if heard[0] != heard[1]:
        raise Difference(f"after {'; '.join(map(show, sent))}\n  Braid: {heard[0]}\n  Redis: {heard[1]}")
    return len(heard[0])


def blocked_names(observer: Pair, seed: int) -> set[str]:
    braid, redis = (
        set(re.findall(rf"name=({seed}-\d+) [^\n]*flags=b", end.ask(request("CLIENT LIST"))[0].value.decode()))
        for end in observer.ends)
    if braid != redis:
        recent = "".join(f"\n    {show(each)}" for each in observer.history[-12:])
        raise Difference(f"after{recent}\n  blocked in Braid: {sorted(braid)}\n  blocked in Redis: {sorted(redis)}")
    return redis


@contextmanager
def redis_server() -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
            ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", folder, "--save", ""],
            env={**os.environ, "LC_ALL": "C"}, stdout=subprocess.DEVNULL) as process:
        try:
            version = await_start(port)
            if not version.startswith("7.0."):
                sys.exit(f"redis-server is version {version}, but Braid follows 7.0; put that one first on PATH")
            yield port
        finally:
            process.terminate()


def await_start(port: int) -> str:
    """Returns the server's version."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with closing(Connection(port)) as connection:
                return str(connection.ask(request("HELLO"))[0].value[3].value.decode())
        except ConnectionRefusedError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


COMPARISONS = [compare_commands, compare_waiting, compare_scripts, compare_notifications, compare_silence]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int, help="Braid's Redis port on 127.0.0.1, where every key will be deleted")
    parser.add_argument("--seeds", type=int, default=100, help="how many seeds to run")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    options = parser.parse_args()
    passed = failed = compared = 0
    with redis_server() as redis_port:
        for seed in range(options.first, options.first + options.seeds):
            for comparison in COMPARISONS:
                try:
                    compared += comparison([options.port, redis_port], seed)
                    passed += 1
                except (Difference, OSError) as failure:
                    print(f"FAIL {comparison.__name__} with --first {seed} --seeds 1: {failure}")
                    failed += 1
    print(f"{compared} replies were the same")
    print(f"{passed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
