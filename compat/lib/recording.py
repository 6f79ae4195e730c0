"""The command line of a probe, which records what a reference broker does or checks a broker against the recording."""
import argparse
import json
from collections.abc import Callable, Collection, Iterable, Iterator

ABSENT = "<absent>"


def parse_options(description: str | None, scenarios: Collection[str], *ports: str) -> argparse.Namespace:
    """Besides the options, the result has the scenarios to run as names, and the recording as expected."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("host")
    for port in ports:
        parser.add_argument(port, type=int)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--record", metavar="FILE")
    mode.add_argument("--check", metavar="FILE")
    parser.add_argument("--only", metavar="TEXT", default="", help="run the scenarios whose name contains TEXT")
    parser.add_argument("--verbose", action="store_true", help="print each scenario's name, and why things are refused")
    options = parser.parse_args()
    options.names = [name for name in scenarios if options.only in name]
    if not options.names:
        parser.error("no scenario matches --only")
    if options.check:
        with open(options.check) as file:
            options.expected = json.load(file)
        if missing := sorted(options.expected.keys() - scenarios):
            parser.error(f"{options.check} records scenarios that do not exist: {', '.join(missing)}")
    return options


def differences(path: str, expected: object, actual: object, is_waived: Callable[[str, object], bool]) -> Iterator[str]:
    """Compares objects key by key. is_waived is given each path, such as name['key'], with what was seen there."""
    if is_waived(path, actual):
        return
    if isinstance(expected, dict) and isinstance(actual, dict) and "aborted" not in actual:
        for key in sorted(expected.keys() | actual.keys()):
            yield from differences(f"{path}[{key!r}]", expected.get(key, ABSENT), actual.get(key, ABSENT), is_waived)
    elif expected != actual:
        yield f"{path}: expected {json.dumps(expected)}, got {json.dumps(actual)}"


def run(options: argparse.Namespace, observe: Callable[[str], object],
        compare: Callable[[str, object, object], Iterable[str]]) -> int:
    """Observes each scenario, prints what is wrong and the totals, and returns the exit status."""
    seen: dict[str, object] = {}
    failed = 0
    for name in options.names:
        if options.verbose:
            print(name, flush=True)
        actual = seen[name] = observe(name)
        if options.check:
            problems = list(compare(name, options.expected.get(name, ABSENT), actual))
        else:
            problems = [f"{name}: {actual}"] if isinstance(actual, dict) and "aborted" in actual else []
        failed += bool(problems)
        for problem in problems:
            print(problem, flush=True)
    if options.record:
        with open(options.record, "w") as file:
            lines = (f" {json.dumps(name)}: {json.dumps(value, sort_keys=True)}" for name, value in seen.items())
            file.write("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{len(seen) - failed} passed, {failed} failed")
    return 1 if failed else 0
