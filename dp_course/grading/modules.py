"""The learner's own modules: which of them an answer imports, and what must run in each."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from dp_course.grading.program import Program
from dp_course.grading.source import Statement

# A file with one of these names never stands in for the real thing.
RESERVED = {
    *sys.stdlib_module_names,
    *("dp_course", "gymnasium", "lesson_lib", "matplotlib", "numpy", "scipy"),
}
MAX_ROUNDS = 20  # of one module needing a further name from another
RENAMED = re.compile(r"(-\d+| ?\(\d+\))$")  # as Canvas and browsers number a second copy


@dataclass(frozen=True)
class Step:
    """A statement to run, in the answer's own namespace or in `module`."""

    program: Program
    index: int
    module: str = ""

    @property
    def statement(self) -> Statement:
        return self.program.statements[self.index]

    @property
    def label(self) -> str:
        return f"{self.module}:{self.index}"

    @property
    def package(self) -> str:
        """What a relative import in this statement starts from."""
        is_package = self.program.name.endswith("__init__.py")
        return self.module if is_package else self.module.rpartition(".")[0]

    def quote(self, line: int) -> str:
        return f"{self.program.name}, " * bool(self.module) + self.statement.quote(line)


def imported_by(step: Step) -> Iterator[str]:
    """Every dotted name that the statement may import, each package before its modules."""
    for node in ast.walk(step.statement.node or ast.Pass()):
        paths = []
        if isinstance(node, ast.Import):
            paths = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = step.package.rsplit(".", node.level - 1)[0] if node.level else ""
            paths = [f"{start}.{node.module or ''}.{each.name}".split(".") for each in node.names]
        for path in paths:
            parts = list(filter(None, path))
            yield from (".".join(parts[: end + 1]) for end in range(len(parts)))


def find(parts: tuple[str, ...], importer: Program) -> Program | None:
    """The script at this path: the one beside the importer, or else any so named."""
    found = []
    for script in importer.scripts:
        path = PurePosixPath(script.name)
        stem = path.stem if path.stem == parts[-1] else RENAMED.sub("", path.stem)
        own = (*path.parent.parts, stem)
        own = own[:-1] if path.stem == "__init__" else own
        if own[-len(parts) :] == parts and script is not importer:
            beside = own[: -len(parts)] == PurePosixPath(importer.name).parent.parts
            found.append(((beside, path.stem, script.name), script))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def with_modules(steps: Sequence[Step]) -> tuple[list[Step], list[str]]:
    """`steps`, each after the statements that it needs from modules; and those modules' names."""
    words: set[str] = set()  # a module's name is needed if the code that runs mentions it
    for _ in range(MAX_ROUNDS):
        loaded: set[str] = set()
        ordered = list(expand(steps, words, loaded))
        mentioned = {word for step in ordered for word in re.findall(r"\w+", step.statement.text)}
        if mentioned <= words:
            break
        words |= mentioned
    return ordered, sorted(loaded)


def expand(steps: Sequence[Step], words: set[str], loaded: set[str]) -> Iterator[Step]:
    for step in steps:
        for name in imported_by(step) if step.program.scripts else ():
            parts = tuple(name.split("."))
            if name in loaded or parts[0] in RESERVED:
                continue
            if script := find(parts, step.program):
                loaded.add(name)
                indexes = script.needed_by(words & script.touching.keys())
                yield from expand([Step(script, index, name) for index in indexes], words, loaded)
        yield step
