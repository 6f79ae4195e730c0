"""Runs the builds that the pages name, and then each page in namespaces of its own: check.py CLONE [PAGE...]"""
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pages
import plan
from reader import Process, key_for, outcome

# The end of the process namespace ends whatever a page has left running.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]

clone = Path(sys.argv[1])


def unused_keys(commands: list[pages.Command]) -> str:
    keys = [*plan.EXCLUDED, *plan.BUILDS, *plan.SERVERS, *plan.KEPT_SERVERS, *plan.WATCHERS, *plan.OFFLINE, *plan.GIVEN]
    unused = [key for key in keys if not any(key_for([key], command) for command in commands)]
    return f"FAIL no command matches these keys of plan.py: {unused}" if unused else "PASS all of plan.py is in use"


def build(command: pages.Command) -> None:
    Process(command.text, dict(os.environ, PWD=str(clone))).finish()


def follow(page: str) -> str:
    """Each page gets a folder that looks like the clone, for the files that its commands make."""
    folder = Path(tempfile.mkdtemp(dir=clone.parent), "clone")
    folder.mkdir()
    for entry in clone.iterdir():
        (folder / entry.name).symlink_to(entry)
    reader = [sys.executable, str(Path(__file__).with_name("reader.py").resolve()), page]
    done = subprocess.run([*UNSHARE, *reader], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.stdout.rstrip() + (f"\nFAIL {page} was not followed to its end" if done.returncode else "")


def main() -> int:
    results = []

    def note(result: str) -> None:
        print(result, flush=True)
        results.extend(re.findall(r"^(PASS|FAIL) ", result, re.M))

    commands = [command for page in pages.names(clone) for block in pages.blocks(clone, page) for command in block]
    note(unused_keys(commands))
    commands = [command for command in commands if command.page in sys.argv[2:] or not sys.argv[2:]]
    for command in commands:
        if key := key_for(plan.EXCLUDED, command):
            print(f"skip {command}\n     {plan.EXCLUDED[key]}")
    commands = [command for command in commands if not key_for(plan.EXCLUDED, command)]
    for key in plan.BUILDS:
        for command in commands:
            if key_for([key], command):
                note(outcome(command, build))
    # Maven has no network from here on.
    subprocess.run(["braid", "--version"], check=True, stdout=subprocess.DEVNULL)
    names = [command.page for command in commands if not key_for(plan.BUILDS, command)]
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(follow, sorted(set(names), key=lambda name: (-names.count(name), name))):
            note(result)
    print(f"{results.count('PASS')} passed, {results.count('FAIL')} failed")
    return int("FAIL" in results)


if __name__ == "__main__":
    sys.exit(main())
