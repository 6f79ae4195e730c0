"""Runs Braid's processes and other programs, and asks them."""
import base64
import http.client
import os
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, Optional, Union

ROOT = Path(__file__).resolve().parents[2]
BRAID = ROOT / "bin/braid"
SCRATCH = Path(os.environ["SCRATCH"])
PLAIN_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("BRAID_")}
QUICK_START = " -XX:TieredStopAtLevel=1"

started: list["Broker"] = []


class Broker:
    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        self.environment = {**PLAIN_ENVIRONMENT, **environment}
        self.environment["JAVA_OPTS"] = environment.get("JAVA_OPTS", "") + QUICK_START
        self.log = new_folder() / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen([str(BRAID), *arguments], env=self.environment, stdout=log, stderr=log)
        started.append(self)

    def wait_until(self, what: str, condition: Callable[[], bool], seconds: int = 120) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            assert self.process.poll() is None, f"the broker ended before {what}"
            assert time.monotonic() < deadline, f"waited {seconds} s until {what}"
            time.sleep(0.1)

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait(90) == 0, "the broker did not stop cleanly"


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def attempt(*command: Union[str, Path], env: Optional[dict[str, str]] = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env=env or PLAIN_ENVIRONMENT, capture_output=True, text=True, timeout=120)


def run(*command: Union[str, Path], env: Optional[dict[str, str]] = None) -> str:
    result = attempt(*command, env=env)
    assert result.returncode == 0, f"{command[0]} failed: {result.stdout}{result.stderr}"
    return result.stdout


def new_certificate(name: str) -> dict[str, bytes]:
    """Returns the files as cert-manager names them. The certificate is its own authority."""
    folder = new_folder()
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", "/CN=braid", "-addext", f"subjectAltName=DNS:{name}",
        "-keyout", folder / "key", "-out", folder / "certificate")
    certificate = (folder / "certificate").read_bytes()
    return {"tls.crt": certificate, "ca.crt": certificate, "tls.key": (folder / "key").read_bytes()}


def accepts(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), 10).close()
        return True
    except ConnectionRefusedError:
        return False


def get(host: str, port: int, path: str, login: str = "", tls: Optional[tuple[str, bytes]] = None) -> tuple[int, str]:
    """Returns the status, which is 0 for no answer, and the body. TLS is given as the server's name and authority."""
    connection = http.client.HTTPConnection(host, port, timeout=30)
    headers = {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()} if login else {}
    try:
        connection.connect()
        if tls:
            trust = ssl.create_default_context(cadata=tls[1].decode())
            connection.sock = trust.wrap_socket(connection.sock, server_hostname=tls[0])
        connection.request("GET", path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()
    except OSError as error:
        return 0, str(error)
    finally:
        connection.close()
