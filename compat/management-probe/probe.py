"""Black-box differential probe for RabbitMQ's management API (login guest/guest).

Record what a reference broker does, then check another broker against the recording:
    probe.py HOST HTTP_PORT AMQP_PORT --record expected.json
    probe.py HOST HTTP_PORT AMQP_PORT --check expected.json

A refusal is observed as "STATUS ERROR", and an object that changes with time as its fields and their types.
A broker may have more of those fields than the recording, since tools pass over what they do not know.
"""
import json
import sys
from collections.abc import Iterator

import recording
from management_api import FIELDS, Probe
from scenarios import SCENARIOS, Scenario
from waivers import is_waived


def observe(function: Scenario, probe: Probe) -> object:
    """Runs one scenario; a scenario that cannot finish is observed as {"aborted": reason}."""
    try:
        with probe:
            seen = function(probe)
    except Exception as error:
        seen = {"aborted": f"{type(error).__name__}: {error}"}
    return json.loads(json.dumps(seen).replace(probe.vhost, "VHOST"))


def differences(path: str, expected: object, actual: object) -> Iterator[str]:
    if is_waived(path):
        return
    if isinstance(expected, dict) and isinstance(actual, dict) and "aborted" not in actual:
        keys = expected.keys() if path.endswith(FIELDS) else expected.keys() | actual.keys()
        for key in sorted(keys):
            yield from differences(f"{path}/{key}", expected.get(key, "<absent>"), actual.get(key, "<absent>"))
    elif json.dumps(expected, sort_keys=True) != json.dumps(actual, sort_keys=True):
        yield f"{path}: expected {json.dumps(expected)}, got {json.dumps(actual)}"


def main() -> int:
    options = recording.parse_options(__doc__, SCENARIOS, "http_port", "amqp_port")
    return recording.run(options, lambda name: observe(
        SCENARIOS[name], Probe(options.host, options.http_port, options.amqp_port, options.verbose)), differences)


if __name__ == "__main__":
    sys.exit(main())
