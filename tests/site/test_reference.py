"""The reference pages leave nothing out."""

import ast
import inspect
import re
from functools import cached_property
from importlib import import_module
from pkgutil import walk_packages

import nbformat
import pytest
from bs4 import BeautifulSoup

import lesson_lib
from lesson_lib._internal import storage
from lesson_lib._internal.parsing import exploring
from lesson_lib.solver import horizon, methods
from tools.refresh_outputs import stored_notebooks
from tools.site.build import ROOT
from tools.site.markup import jupyter_anchor

# Whatever users need from these, a package exports. Any other module is public.
INTERNAL = re.compile(
    r"lesson_lib\.(errors|mdp"
    r"|(_internal|solver)(\..+)?|envs\.(casino|grid|shop|workshop)|views\.(?!svg).+)"
)
MODULES = [module.name for module in walk_packages(lesson_lib.__path__, "lesson_lib.")]
PUBLIC = ["lesson_lib", *(name for name in MODULES if not INTERNAL.fullmatch(name))]


@pytest.fixture(scope="module")
def page(site):
    return BeautifulSoup((site / "book/library.html").read_text("utf-8"), "html.parser")


@pytest.fixture(scope="module")
def described(page):
    """What has an entry with some text. These are the objects, as one may have two names."""
    entries = [e for e in page.select("dt.sig[id]") if e.find_next_sibling("dd").text.strip()]
    return [resolve(entry["id"]) for entry in entries]


def resolve(name):
    owner, _, last = name.rpartition(".")
    parent = import_module(owner) if owner in PUBLIC else resolve(owner)
    return inspect.getattr_static(parent, last)


def public_names(name):
    module = import_module(name)
    defined = [
        key
        for key, value in vars(module).items()
        if (inspect.isfunction(value) or inspect.isclass(value)) and value.__module__ == name
    ]
    for key in getattr(module, "__all__", defined):
        value = getattr(module, key)
        if key.startswith("_") or inspect.ismodule(value):
            continue
        yield f"{name}.{key}"
        for member, code in vars(value).items() if inspect.isclass(value) else ():
            is_code = inspect.isfunction(code) or isinstance(
                code, classmethod | staticmethod | property | cached_property
            )
            if is_code and not member.startswith("_"):
                yield f"{name}.{key}.{member}"


def missing(names, described):
    return [name for name in names if not any(resolve(name) is entry for entry in described)]


@pytest.mark.parametrize("module", PUBLIC)
def test_no_public_name_is_left_out(described, module):
    names = list(public_names(module))
    assert names and missing(names, described) == []


def cells(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


@pytest.mark.parametrize("path", stored_notebooks(), ids=lambda path: path.name)
def test_what_a_notebook_imports_is_described(described, path):
    names = {
        f"{node.module}.{alias.name}"
        for node in ast.walk(ast.parse("\n".join(cells(path, "code"))))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lesson_lib")
        for alias in node.names
    }
    assert [name for name in names if name.rpartition(".")[0] not in PUBLIC] == []
    assert missing(names.difference(PUBLIC), described) == []


def test_the_stated_limits_are_the_librarys(page):
    stated = [int(cell.text.replace(",", "")) for cell in page.select("#limits td:last-child")]
    sizes = storage.MAX_STATES, storage.MAX_TRANSITIONS, exploring.MAX_EXPLORED
    assert stated == [*sizes, horizon.MAX_ENTRIES, methods.MAX_SWEEPS]


@pytest.mark.parametrize("path", sorted(ROOT.glob("lessons/*.ipynb")), ids=lambda path: path.name)
def test_every_pitfall_is_in_the_index(path):
    index = (ROOT / "book/pitfalls.md").read_text(encoding="utf-8")
    sections = re.split(r"^#+ ", "\n".join(cells(path, "markdown")), flags=re.MULTILINE)
    headings = [text.splitlines()[0] for text in sections if "> **Pitfall" in text]
    assert headings
    assert [h for h in headings if f"{path.name}#{jupyter_anchor(h)})" not in index] == []
