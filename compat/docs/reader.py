"""Follows one page as its reader would. It is given a network of its own, since the pages use the default ports."""
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import pages
import plan

PATIENCE_SECONDS = 600

# What is typed at a prompt.
TYPED = b"a long secret\n"

# redis-cli and mqadmin exit with 0 whatever happens.
COMPLAINT = re.compile(r"^(ERR|NOAUTH|WRONGTYPE) |Exception", re.M)


class Failure(Exception):
    pass


def key_for(keys: Iterable[str], command: pages.Command) -> str:
    """Returns the first key of a table in the plan that matches, or nothing."""
    return next((key for key in keys if re.match(key, command.text)), "")


class Process:
    """A command in bash, with all that it starts."""

    def __init__(self, script: str, variables: dict[str, str]) -> None:
        self.log = tempfile.NamedTemporaryFile("r", errors="replace")
        with open(self.log.name, "a") as log, tempfile.TemporaryFile() as typed:
            typed.write(TYPED)
            typed.seek(0)
            self.shell = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", script], cwd=variables["PWD"], env=variables,
                stdin=typed, stdout=log, stderr=log, start_new_session=True)

    def output(self) -> str:
        self.log.seek(0)
        return self.log.read()

    def finish(self) -> None:
        try:
            status = self.shell.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.stop()
            raise Failure(f"it did not end\n{self.output()}")
        if status != 0 or COMPLAINT.search(self.output()):
            raise Failure(f"it ended with status {status}\n{self.output()}")

    def await_output(self, text: str, cause: str = "") -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in self.output():
            if self.shell.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise Failure(f"it did not print '{text}'\n{self.output()}")
            if cause:
                Process(cause, dict(os.environ)).finish()
            time.sleep(0.05)

    def stop(self) -> None:
        if self.shell.poll() is None:
            os.killpg(self.shell.pid, signal.SIGTERM)
            self.shell.wait(PATIENCE_SECONDS)


class Reader:
    def __init__(self) -> None:
        self.variables = dict(os.environ)
        self.server: Process | None = None
        self.server_ends_with_block = False

    def follow(self, block: pages.Block) -> None:
        self.variables = dict(os.environ)
        for command in block:
            if not key_for(plan.EXCLUDED, command) and not key_for(plan.BUILDS, command):
                print(outcome(command, self.run), flush=True)
        if self.server_ends_with_block:
            self.stop_server()

    def run(self, command: pages.Command) -> None:
        server = key_for(plan.SERVERS, command)
        if server:
            self.stop_server()
        elif self.server is None and not key_for(plan.OFFLINE, command):
            self.start_server("braid serve --data-dir ../default-data", "Braid is ready")
        if given := key_for(plan.GIVEN, command):
            Process(plan.GIVEN[given], self.variables).finish()
        if server:
            self.start_server(command.text, plan.SERVERS[server])
            self.server_ends_with_block = not key_for(plan.KEPT_SERVERS, command)
        elif watcher := key_for(plan.WATCHERS, command):
            process = Process(command.text, self.variables)
            process.await_output(*plan.WATCHERS[watcher])
            process.stop()
        else:
            self.run_in_shell(command.text)

    def run_in_shell(self, text: str) -> None:
        """Keeps the variables and the folder for the next command."""
        with tempfile.NamedTemporaryFile("r") as state:
            Process(f"set -a\n{{ {text}\n}} && env -0 >{state.name}", self.variables).finish()
            self.variables = dict(entry.split("=", 1) for entry in state.read().split("\0") if entry)

    def start_server(self, text: str, ready: str) -> None:
        process = Process(text, self.variables)
        process.await_output(ready)
        self.server = process

    def stop_server(self) -> None:
        if self.server is not None:
            self.server.stop()
        self.server = None
        self.server_ends_with_block = False


def outcome(command: pages.Command, run: Callable[[pages.Command], None]) -> str:
    started = time.monotonic()
    try:
        run(command)
    except Failure as failure:
        reason, *output = str(failure).splitlines()
        return "\n     ".join([f"FAIL {command}", reason, *output[-30:]])
    return f"PASS {time.monotonic() - started:4.1f} s {command}"


def prepare_namespaces() -> None:
    """Brings loopback up, and leaves only the temporary folders writable, as they are for a reader who is not root."""
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for folder in ("/tmp", tempfile.gettempdir(), os.environ["SCRATCH"]):
        subprocess.run(["mount", "--rbind", folder, folder], check=True)
    subprocess.run(["mount", "-o", "remount,bind,ro", "/"], check=True)
    os.chdir(os.getcwd())


if __name__ == "__main__":
    prepare_namespaces()
    os.environ.update(PWD=os.getcwd(), no_proxy="*")
    reader = Reader()
    for block in pages.blocks(Path.cwd(), sys.argv[1]):
        reader.follow(block)
    reader.stop_server()
