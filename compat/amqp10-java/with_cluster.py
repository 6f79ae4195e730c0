"""Runs a command while three nodes do. It finds each in NODES, as NAME:AMQP_PORT:PID, and a login in NODES_LOGIN."""
import os
import signal
import subprocess
import sys

from nodes import PASSWORD, USER, three_nodes

if __name__ == "__main__":
    # Leaves by an exception, so that the nodes are killed on the way out.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with three_nodes("amqp") as nodes:
        listed = ",".join(f"{node.name}:{node.ports['amqp']}:{node.program.process.pid}" for node in nodes)
        os.environ.update(NODES=listed, NODES_LOGIN=f"{USER}:{PASSWORD}")
        sys.exit(subprocess.call(sys.argv[1:]))
