"""Finds the commands in the Markdown pages."""
import re
from dataclasses import dataclass
from pathlib import Path

SHELLS = {"sh", "bash", "shell"}
OTHER_LANGUAGES = {"java", "json", "python", "toml", "xml", "yaml"}

# In a sentence, only these are whole commands. `braid replay` there is a command's name.
INLINE = re.compile(r"(mvn|bin/braid|examples/run|compat/\w+/full) .+|(bench/run|compat/(run|lint)|\.ci/run).*")
BLOCK_OR_SPAN = re.compile(r"^ *```(?P<language>\S*)\n(?P<block>.*?)^ *```$|`(?P<span>[^`]+)`", re.M | re.S)


@dataclass(frozen=True)
class Command:
    page: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.page}:{self.line}: {self.text}"


# Commands that share one shell.
Block = list[Command]


def names(root: Path) -> list[str]:
    manual = sorted(str(path.relative_to(root)) for path in (root / "docs").rglob("*.md"))
    return ["README.md", "CONTRIBUTING.md", *manual]


def blocks(root: Path, page: str) -> list[Block]:
    source = (root / page).read_text()
    found = []
    for match in BLOCK_OR_SPAN.finditer(source):
        line = source.count("\n", 0, match.start()) + 1
        if match["span"] is None:
            found.append(commands(page, line + 1, match["language"], match["block"]))
        elif INLINE.fullmatch(span := match["span"].replace("\n", " ")):
            found.append([Command(page, line, span)])
    return [block for block in found if block]


def commands(page: str, first_line: int, language: str, block: str) -> Block:
    """A block without a language is output, but for its lines that begin with a prompt."""
    if language in OTHER_LANGUAGES:
        return []
    if language and language not in SHELLS:
        raise SystemExit(f"{page}:{first_line}: is '{language}' a shell? Add it to a list in compat/docs/pages.py")
    prompt = "" if language else r"\$ "
    return [
        Command(page, first_line + block.count("\n", 0, match.start()), match[1])
        for match in re.finditer(rf"^ *{prompt}([^\s#](?:\\\n|.)*)", block, re.M)
    ]
