"""Black-box differential probe for AMQP 0-9-1 brokers (login guest/guest, vhost /).

Record what a reference broker does, then check another broker against the recording:
    probe.py HOST PORT --record expected.json
    probe.py HOST PORT --check expected.json

A refusal is observed as "SCOPE CODE NAME CLASS.METHOD"; --verbose shows the full reply texts.
"""
import argparse
import contextlib
import json
import signal
import sys
from collections.abc import Iterator

from scenarios import SCENARIOS, Scenario
from wire import Probe

SCENARIO_TIMEOUT = 12  # seconds
# RabbitMQ quirks that no client relies on. They are recorded but not compared.
WAIVED = {
    "handshake['mechanisms']", "unsupported_protocol_header['not_amqp']", "requeue_order['quorum']",
    "overflow_modes['quorum reject-publish']", "message_priorities['quorum']", "quorum_queue_rules['global_qos']",
    "quorum_queue_rules['delete_if_empty']", "quorum_queue_rules['max_priority']",
    "negotiated_limits['channel_number_above_max']",
    # RabbitMQ's reader drops the socket on these, where Braid first names the client's mistake.
    "malformed_frames['unknown_method']", "malformed_frames['unknown_field_type']",
    "malformed_frames['string_past_its_table']",
}


def on_alarm(*_: object) -> None:
    raise TimeoutError("scenario timed out")


def observe(function: Scenario, address: tuple[str, int], verbose: bool) -> object:
    """Runs one scenario; a scenario that cannot finish is observed as {"aborted": reason}."""
    probe = Probe(address, verbose)
    try:
        signal.alarm(SCENARIO_TIMEOUT)
        seen = function(probe, probe.channel())
    except Exception as error:
        seen = {"aborted": f"{type(error).__name__}: {error}"}
    with contextlib.suppress(Exception):
        signal.alarm(SCENARIO_TIMEOUT)
        probe.clean_up()
    signal.alarm(0)
    return json.loads(json.dumps(seen, default=repr).replace(probe.prefix, ""))


def differences(path: str, expected: object, actual: object) -> Iterator[str]:
    if path in WAIVED:
        return
    if isinstance(expected, dict) and isinstance(actual, dict) and "aborted" not in actual:
        for key in sorted(expected.keys() | actual.keys()):
            yield from differences(f"{path}[{key!r}]", expected.get(key, "<absent>"), actual.get(key, "<absent>"))
    elif expected != actual:
        yield f"{path}: expected {json.dumps(expected)}, got {json.dumps(actual)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("host")
    parser.add_argument("port", type=int)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--record", metavar="FILE")
    mode.add_argument("--check", metavar="FILE")
    parser.add_argument("--only", metavar="TEXT", default="", help="run the scenarios whose name contains TEXT")
    parser.add_argument("--verbose", action="store_true", help="print scenario names and reply texts")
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
    signal.signal(signal.SIGALRM, on_alarm)
    for name in names:
        if options.verbose:
            print(name, flush=True)
        actual = seen[name] = observe(SCENARIOS[name], (options.host, options.port), options.verbose)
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
