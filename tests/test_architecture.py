"""Imports run one way, as docs/architecture.md says."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "lesson_lib"
GRADER = ROOT / "dp_course"
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
ROWS = re.findall(r"^\| [A-Z]\w+ \| (`.*?) \|", PAGE, re.MULTILINE)
DEPTH = {name: depth for depth, row in enumerate(ROWS) for name in re.findall(r"`(\w+)/?`", row)}
DEPTH["views"] = DEPTH["envs"]  # it may use worlds and the model, and no algorithm
MODULES = sorted(path for path in LIBRARY.rglob("*.py") if path != LIBRARY / "__init__.py")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import would escape this test"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(LIBRARY)))
def test_imports_run_down_the_table(path):
    layer = path.relative_to(LIBRARY).parts[0].removesuffix(".py")
    assert layer in DEPTH
    for package, *inner in imported(path):
        assert package not in ("dp_course", "tools", "benchmarks")
        if package == "lesson_lib":
            assert DEPTH[inner[0]] >= DEPTH[layer], inner


def grader_imports():
    """Each module of dp_course, and the others that it imports, as tuples of names."""
    paths = {path.relative_to(GRADER).with_suffix("").parts: path for path in GRADER.rglob("*.py")}
    modules = {name[:-1] if name[-1] == "__init__" else name: path for name, path in paths.items()}
    for module, path in modules.items():
        own = [tuple(inner) for package, *inner in imported(path) if package == "dp_course"]
        found = {name if name in modules else name[:-1] for name in own}
        yield module, found - {()}  # the package itself gives only its version


def test_the_grader_imports_down_its_list():
    items = re.findall(r"^\d\. ((?:`\w+/?`(?:, | and )?)+)", PAGE.partition("## Adding")[0], re.M)
    depth = {name: at for at, item in enumerate(items) for name in re.findall(r"`(\w+)", item)}
    for module, others in grader_imports():
        for other in others if module else ():
            assert depth[other[0]] >= depth[module[0]], (module, other)


def test_the_grader_has_no_cycle():
    TopologicalSorter(dict(grader_imports())).prepare()


def test_only_a_chapter_imports_its_own_checks():
    for module, others in grader_imports():
        for other in others:
            if re.match(r"checks\.ch\d", ".".join(other)):
                assert module[:2] == other[:2], (module, other)
