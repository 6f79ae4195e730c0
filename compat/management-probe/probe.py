"""Black-box differential probe for RabbitMQ's management API (login guest/guest).

Record what a reference broker does, then check another broker against the recording:
    probe.py HOST HTTP_PORT AMQP_PORT --record expected.json
    probe.py HOST HTTP_PORT AMQP_PORT --check expected.json

A refusal is observed as "STATUS ERROR", and an object that changes with time as its fields and their types.
A broker may have more of those fields than the recording, since tools pass over what they do not know.
"""
import argparse
import json
import sys
from collections.abc import Iterator

from api import FIELDS, Probe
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("host")
    parser.add_argument("http_port", type=int)
    parser.add_argument("amqp_port", type=int)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--record", metavar="FILE")
    mode.add_argument("--check", metavar="FILE")
    parser.add_argument("--only", metavar="TEXT", default="", help="run the scenarios whose name contains TEXT")
    parser.add_argument("--verbose", action="store_true", help="print every request that is refused, and why")
    options = parser.parse_args()
    names = [name for name in SCENARIOS if options.only in name]
    if not names:
        parser.error("no scenario matches --only")
    expected: dict[str, object] = {}
    seen: dict[str, object] = {}
    failed = 0
    if options.check:
        with open(options.check) as file:
            expected = json.load(file)
        if missing := sorted(expected.keys() - SCENARIOS.keys()):
            parser.error(f"{options.check} records scenarios that do not exist: {', '.join(missing)}")
    for name in names:
        probe = Probe(options.host, options.http_port, options.amqp_port, options.verbose)
        actual = seen[name] = observe(SCENARIOS[name], probe)
        if options.check:
            problems = list(differences(name, expected.get(name, "<absent>"), actual))
        else:
            problems = [f"{name}: {actual}"] if isinstance(actual, dict) and "aborted" in actual else []
        failed += bool(problems)
        for problem in problems:
            print(problem, flush=True)
    if options.record:
        with open(options.record, "w") as file:
            lines = (f" {json.dumps(name)}: {json.dumps(value, sort_keys=True)}" for name, value in seen.items())
            file.write("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{len(names) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
