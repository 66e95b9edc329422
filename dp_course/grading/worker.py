"""The process in which answers run: one JSON request a line in, one JSON reply a line out.

This file is passed to `python -c` and imports nothing from dp_course, so it can run where the
checks are out of sight. It is never told a right answer, and it scores nothing.
"""

import __future__

import _thread
import base64
import contextlib
import dataclasses
import gc
import json
import os
import signal
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

LEARNER = "<learner>"  # begins the file name of every statement that a learner wrote
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
PLAIN = (int, float, str, type(None))


def encode(value: Any) -> Any:
    """Turn a value into JSON. Whatever is not data becomes the name of its type."""
    if isinstance(value, PLAIN):
        return value
    if isinstance(value, tuple):
        return {"tuple": [item if isinstance(item, PLAIN) else encode(item) for item in value]}
    if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "biuf":
        return {"array": [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]}
    if isinstance(value, np.ndarray | np.number | np.bool_):
        return encode(value.tolist())
    if isinstance(value, list | set | frozenset | range):
        return [encode(item) for item in value]
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if hasattr(value, "toarray"):  # a SciPy sparse matrix
        return encode(value.toarray())
    if hasattr(value, "__float__"):  # a Fraction or a Decimal
        return float(value)
    if dataclasses.is_dataclass(value):
        return encode({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    return f"<{type(value).__name__}>"


def decode(data: Any) -> Any:
    """The inverse of `encode`. It builds only numbers, strings, containers and numeric arrays."""
    match data:
        case int() | float():
            return data
        case {"array": [dtype, shape, text]} if np.dtype(dtype).kind in "biuf":
            return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
        case {"tuple": items}:
            return tuple(decode(item) for item in items)
        case {"dict": pairs}:
            return {decode(key): decode(item) for key, item in pairs}
        case list():
            return [decode(item) for item in data]
    return data


class Borrowed(BaseException):
    """The answer called a library function that does the exercise for it."""


def nothing(*_: object, **__: object) -> None:
    """Stands in for what only a notebook can do."""


def get_ipython() -> object:
    """Notebooks ask for their shell to detect Colab, and exports spell every magic with it."""
    calls = ("run_line_magic", "run_cell_magic", "system", "getoutput")
    return types.SimpleNamespace(config={}, **dict.fromkeys(calls, nothing))


class Session:
    """One exercise's namespace, and the requests that act on it."""

    def __init__(self) -> None:
        self.deadline = float("inf")
        self.modules: dict[str, types.ModuleType] = {}  # the learner's own
        self.reset([])

    def reset(self, library: list[str]) -> None:
        # The answer starts with what a notebook has, in a module of the same name.
        sys.modules["__main__"] = module = types.ModuleType("__main__")
        self.names = vars(module)
        self.names.update(display=nothing, get_ipython=get_ipython)
        self.library = library
        self.borrowed = ""
        while self.modules:
            sys.modules.pop(self.modules.popitem()[0], None)

    def create(self, modules: list[str]) -> None:
        """Make the learner's own modules, empty, and the packages that hold them."""
        for name in modules:
            package, _, last = name.rpartition(".")
            if name not in self.modules:
                sys.modules[name] = self.modules[name] = types.ModuleType(name)
                if package:
                    self.create([package])
                    setattr(self.modules[package], last, self.modules[name])

    def execute(
        self, source: str, label: str, keep: list[str], module: str = "", package: str = ""
    ) -> None:
        """Run one statement, leaving alone whichever names of `keep` are already defined."""
        names = vars(self.modules[module]) if module else self.names
        names["__package__"] = package
        kept = {name: names[name] for name in keep if name in names}
        try:
            # Statements are compiled apart, so the file's own `from __future__` would be lost.
            exec(compile(source, LEARNER + label, "exec", LAZY_ANNOTATIONS), names)
        finally:
            names.update(kept)

    def supply(self, name: str, source: str, as_list: bool) -> None:
        """Define `name` as the course's own version of an earlier exercise."""
        function = define(source)
        self.names[name] = (lambda *a, **k: function(*a, **k).tolist()) if as_list else function

    def call(self, name: str, args: Any, driver: str | None) -> Any:
        """Return the variable `name`, or what the function `name` makes of `args`."""
        if name not in self.names:
            raise NameError(f"name {name!r} is not defined")
        answer = self.names[name]
        if args is None:
            return answer
        self.forbid(f"{getattr(answer, '__module__', '')}.{getattr(answer, '__name__', '')}")
        return define(driver)(answer, *decode(args)) if driver else answer(*decode(args))

    def forbid(self, function: str) -> None:
        if any(fnmatchcase(function, pattern) for pattern in self.library):
            self.borrowed = function
            raise Borrowed

    def trace(self, frame: types.FrameType, event: str, arg: object) -> None:
        """Watch calls into lesson_lib. What the library calls in turn is its own affair."""
        module = frame.f_globals.get("__name__") or ""
        if not module.startswith("lesson_lib"):
            return
        # The library may call itself through other code, such as a decorator's.
        caller = frame.f_back
        while caller and not caller.f_code.co_filename.startswith(LEARNER):
            name = caller.f_globals.get("__name__") or ""
            if name.startswith(("lesson_lib", "importlib", "_frozen_importlib")):
                return
            caller = caller.f_back
        self.forbid(f"{module}.{frame.f_code.co_name}")

    def find_spec(self, name: str, *_: object) -> None:
        """An import hook: tracing slows Python, so it begins only when lesson_lib is loaded."""
        if name == "lesson_lib":
            sys.settrace(self.trace)

    def watch(self) -> None:
        """Interrupt a request that has spent its CPU time, so that we learn where it was."""
        while True:
            time.sleep(0.05)
            if time.process_time() > self.deadline:
                self.deadline = float("inf")
                _thread.interrupt_main()

    def serve(self, action: str, seconds: float, **arguments: Any) -> dict[str, Any]:
        if "lesson_lib" in sys.modules:
            sys.settrace(self.trace)
        reply: dict[str, Any]
        try:
            try:
                self.deadline = time.process_time() + seconds
                reply = {"kind": "value", "value": encode(getattr(self, action)(**arguments))}
            finally:
                self.deadline = float("inf")
                sys.settrace(None)
        except BaseException as error:
            reply = describe(error)
        return {"kind": "borrowed", "text": self.borrowed} if self.borrowed else reply


def define(source: str) -> Callable[..., Any]:
    """The one function that `source` defines. It sees NumPy and none of the learner's names."""
    found: dict[str, Any] = {}
    exec("from __future__ import annotations as _\n" + source, {"np": np}, found)
    return found.popitem()[1]


def describe(error: BaseException) -> dict[str, Any]:
    """Say what stopped the learner's code, and on which of their lines."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(LEARNER)
    ]
    reply: dict[str, Any] = {"kind": "error", "text": f"{type(error).__name__}: {error}"[:500]}
    if frames:
        frame, line = frames[-1]
        reply.update(label=frame.f_code.co_filename.removeprefix(LEARNER), line=line or 1)
    if isinstance(error, NotImplementedError):
        reply["kind"] = "blank"
    if isinstance(error, KeyboardInterrupt):
        # Short vectors among the locals show whether the values had settled.
        held = [value for frame, _ in frames[-10:] for value in frame.f_locals.values()]
        reply.update(kind="timeout", value=encode(list(short_vectors(held))))
    return reply


def short_vectors(values: list[Any]) -> Iterator[np.ndarray]:
    for value in values:
        if isinstance(value, list | np.ndarray):
            with contextlib.suppress(TypeError, ValueError, OverflowError):
                if len(value) <= 20 and (vector := np.array(value, dtype=float)).ndim == 1:
                    yield vector


def main() -> None:
    # Keep the pipes for ourselves. The learner's prints go nowhere and input() finds nothing.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)

    sys.modules["dp_course"] = course = types.ModuleType("dp_course")
    vars(course).update(check=nothing, when_ready=lambda: contextlib.suppress(NotImplementedError))
    # A background job inherits "ignore Ctrl-C", which would disarm interrupt_main.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.freeze()
    gc.enable()
    session = Session()
    sys.meta_path.insert(0, session)
    threading.Thread(target=session.watch, daemon=True).start()
    for request in requests:
        replies.write(json.dumps(session.serve(**json.loads(request))).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
