"""Ports for nodes that must know each other's before they start."""
import random
import socket
from collections.abc import Iterator


def free_ports() -> Iterator[int]:
    """These are below the ports that the kernel gives out, so nothing takes one before its node does."""
    for port in range(random.randrange(20_000, 30_000), 32_000):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        yield port
