"""Turn cells, as people write them, into top-level Python statements."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

MAX_REPAIRS = 200  # magics and syntax errors in one cell; past this the cell is left out
PYTHON_MAGICS = ("time", "capture", "prun")  # cell magics whose body is ordinary Python
WRITING_MAGICS = ("writefile", "file")
RUN = re.compile(r"(\s*)%?run\s+(?![=(])(.*)")  # IPython lets the % be left off
MAGIC = re.compile(r"(\s*)(?:%time\s+(.*)|[%!?].*|[\w, ]+=\s*[%!].*|[\w.]+\?\??\s*)")
BLOCK_START = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")


@dataclass(frozen=True)
class Cell:
    place: str  # "cell 3", or "" in a script
    text: str
    first_line: int = 1


@dataclass(frozen=True)
class Statement:
    """A top-level statement. One that does not parse has an `error` and no `node`."""

    place: str
    first_line: int
    text: str
    node: ast.stmt | None
    error: str = ""
    error_line: int = 1
    in_main: bool = False  # under `if __name__ == "__main__"`, so an import does not run it

    def quote(self, line: int) -> str:
        """Line `line` of the statement, under its address in the learner's file."""
        lines = self.text.split("\n")
        line = min(max(line, 1), len(lines))
        address = ", ".join(filter(None, [self.place, f"line {self.first_line + line - 1}"]))
        return f"{address}:\n    {lines[line - 1].strip()[:200]}"


def statements(cell: Cell) -> list[Statement]:
    """Parse a cell. A syntax error costs only the block that holds it.

    `%%writefile` and `%run` are kept, spelt as in a .py export. Other magics are dropped.
    """
    lines = re.split(r"\r\n?|\n", cell.text.lstrip("\ufeff"))
    magic = re.match(r"\s*%%(\w+)(.*)\n?([\s\S]*)", "\n".join(lines))
    if magic and magic[1] in WRITING_MAGICS:
        lines = [f"get_ipython().run_cell_magic{magic.groups()!r}"]
    elif magic and magic[1] not in PYTHON_MAGICS:
        return []
    indent = re.match(r"[ \t]*", next((line for line in lines if line.strip()), ""))
    lines = [line.removeprefix(indent[0] if indent else "") for line in lines]  # as IPython does
    found: list[Statement] = []
    for _ in range(MAX_REPAIRS):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n".join(lines))
        except SyntaxError as error:
            found += repair(cell, lines, error)
        except (ValueError, RecursionError, MemoryError):
            break
        else:
            found += [each for node in tree.body for each in unwrap(cell, lines, node)]
            break
    return sorted(found, key=lambda statement: statement.first_line)


def repair(cell: Cell, lines: list[str], error: SyntaxError) -> Iterator[Statement]:
    """Remove the cause of `error` from `lines`, and yield the block that was lost, if any."""
    at = min(error.lineno or 1, len(lines)) - 1
    if run := RUN.fullmatch(lines[at]):
        lines[at] = f"{run[1]}get_ipython().run_line_magic('run', {run[2]!r})"
        return
    if magic := MAGIC.fullmatch(lines[at]):
        lines[at] = magic[1] + (magic[2] or "pass")
        return
    if (header := re.match(r"expected an indented block .* line (\d+)", error.msg)) is not None:
        at = int(header[1]) - 1  # Python blames the innocent line that follows
    starts = [number for number, line in enumerate(lines) if BLOCK_START.match(line)]
    start = max((number for number in starts if number <= at), default=0)
    end = min((number for number in starts if number > at), default=len(lines))
    text, message = "\n".join(lines[start:end]), f"{type(error).__name__}: {error.msg}"
    lines[start:end] = [""] * (end - start)
    yield Statement(cell.place, cell.first_line + start, text, None, message, at - start + 1)


def magic_in(node: ast.AST | None) -> tuple[str, str, str]:
    """The name, line and body of a magic, as a .py export spells it. Empty for other code."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic" | "run_line_magic"), parts)):
            texts = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
            name, line, body, *_ = *texts, "", "", ""
            return name, line, body
    return "", "", ""


def unwrap(cell: Cell, lines: list[str], node: ast.stmt) -> list[Statement]:
    """The statement for `node`, or those inside it if it is only a wrapper."""
    magic, rest, body = magic_in(node)
    if magic in PYTHON_MAGICS:
        return statements(Cell(cell.place, body or rest, cell.first_line + node.lineno - 1))
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            if not node.orelse:
                inner = [each for part in node.body for each in unwrap(cell, lines, part)]
                return [replace(each, in_main=True) for each in inner]
        case ast.Import(names) if len(names) > 1:  # so that numpy does not wait for matplotlib
            line = cell.first_line + node.lineno - 1
            parts = [ast.Import([alias]) for alias in names]
            return [Statement(cell.place, line, ast.unparse(part), part) for part in parts]
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    own = [line.encode(errors="replace") for line in lines[first - 1 : node.end_lineno]]
    own[-1] = own[-1][: node.end_col_offset]  # the offsets count bytes
    margin = own[0][: node.col_offset]  # a block's indentation, or an earlier statement and ";"
    own = [line.removeprefix(margin) for line in own]
    return [Statement(cell.place, cell.first_line + first - 1, b"\n".join(own).decode(), node)]
