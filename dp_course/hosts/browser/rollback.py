"""Take back a cell that has run, or find that this cannot be done.

Giving the names their old objects is enough, unless the cell changed one of those objects in place.
Pickling them before and after tells whether it did. Nothing is ever unpickled.
"""

import ast
import random
from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from types import ModuleType
from typing import Any
from zlib import crc32

import cloudpickle
import numpy as np

READ_ANY_NAME = {"eval", "exec", "globals", "locals", "vars"}


class Rollback:
    """Make one just before the statements run in `names`."""

    def __init__(self, names: dict[str, Any], statements: list[ast.stmt]) -> None:
        self.names, self.saved = names, dict(names)
        used = {node.id for node in nodes_in(statements) if isinstance(node, ast.Name)}
        # A function is pickled with the globals that it uses, so those need no listing.
        self.reached = [names[name] for name in names if name in used or used & READ_ANY_NAME]
        self.before = checksum(self.reached)
        self.seeds = random.getstate(), np.random.get_state()
        self.options = np.get_printoptions(), np.geterr()

    def take_back(self) -> bool:
        """Put back the names, global seeds and NumPy's options. Is all as it was now?"""
        self.names.clear()
        self.names.update(self.saved)
        random.setstate(self.seeds[0])
        np.random.set_state(self.seeds[1])
        np.set_printoptions(**self.options[0])
        np.seterr(**self.options[1])
        return self.before is not None and self.before == checksum(self.reached)


class CacheFillingPickler(cloudpickle.Pickler):
    """Reading a model's cached property must not count as changing it, so they are read first."""

    def reducer_override(self, value: object) -> Any:
        if type(value).__module__.startswith("lesson_lib."):
            for name, attribute in vars(type(value)).items():
                if isinstance(attribute, cached_property):
                    getattr(value, name)
        return super().reducer_override(value)


def checksum(values: list[Any]) -> int | None:
    """None if one of them hides its state, as a generator does."""
    try:
        CacheFillingPickler(pickled := BytesIO()).dump(values)
    except Exception:
        return None
    return crc32(pickled.getbuffer())


def changes_a_package(names: dict[str, Any], statements: list[ast.stmt]) -> bool:
    """Whether they assign into an import, as in `cart.DT = 1`. Only a new Python undoes that."""
    for node in nodes_in(statements):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            root = node.value
            while isinstance(root, ast.Attribute | ast.Subscript):
                root = root.value
            owner = names.get(getattr(root, "id", ""))
            is_imported_class = isinstance(owner, type) and owner.__module__ != "__main__"
            if is_imported_class or isinstance(owner, ModuleType):
                return True
    return False


def nodes_in(statements: list[ast.stmt]) -> Iterator[ast.AST]:
    return ast.walk(ast.Module(statements, []))
