"""Find an answer in a file, and the few statements that must run to define it.

Nothing else in the file runs. That makes checking quick, and an unrelated cell harmless.
"""

import ast
import re
import symtable
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from dp_course.grading.changes import Changes, root
from dp_course.grading.source import Cell, Statement, statements

IMPORTS = (ast.Import, ast.ImportFrom)
SIMPLE = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


@dataclass
class Names:
    """What one statement does with global names."""

    binds: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # as it runs
    reads_later: set[str] = field(default_factory=set)  # when a function in it is called
    binds_later: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Reading:
    """Statements to run as well as those that an answer plainly needs, and ones to leave out."""

    also: frozenset[int] = frozenset()
    without: frozenset[int] = frozenset()


PLAINLY = Reading()


def names_in(statement: Statement) -> Names:
    names = Names()
    try:
        top = symtable.symtable(statement.text, "<cell>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        named = re.match(r"def\s+(\w+)|(\w+)\s*=", statement.text)
        return Names(binds={named[1] or named[2]} if named else set())
    for symbol in top.get_symbols():
        if symbol.is_assigned() or symbol.is_imported():
            names.binds.add(symbol.get_name())
        if symbol.is_referenced() or isinstance(statement.node, ast.AugAssign):
            names.reads.add(symbol.get_name())
    scopes = top.get_children()
    for scope in scopes:
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_global():
                names.reads_later.add(symbol.get_name())
                if symbol.is_assigned():
                    names.binds_later.add(symbol.get_name())
    if not isinstance(statement.node, ast.FunctionDef):
        names.reads |= names.reads_later  # comprehensions and class bodies run at once
    return names


def is_blank(node: ast.stmt | None) -> bool:
    """Whether this is a placeholder, as the exercise notebooks have them."""
    match node:
        case ast.FunctionDef(body=body):
            return all(is_blank(line) for line in body)
        case ast.Raise(exc=ast.expr() as raised):
            return root(raised) == "NotImplementedError"
        case ast.Assign(value=ast.Constant(value)):
            return value in (None, ...)
        case ast.Assign(value=ast.Dict(values=values)) if values:
            return all(isinstance(each, ast.Constant) and each.value is None for each in values)
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False


def calls_itself(node: ast.stmt | None, name: str) -> bool:
    """Whether this is `f = f(...)`, which tries an answer out and is no new one."""
    match node:
        case ast.Assign(value=ast.Call(ast.Name(called))):
            return called == name
    return False


def affects_all(node: ast.AST | None) -> bool:
    """Whether any code may depend on this statement without naming anything in it."""
    match node:
        case ast.ImportFrom(names=[ast.alias("*")]):
            return True
        case ast.Expr(ast.Call(ast.Attribute(attr="setrecursionlimit"))):
            return True
        case ast.If() | ast.Try() | ast.ExceptHandler() | ast.With():
            return any(map(affects_all, ast.iter_child_nodes(node)))
    return False


class Program:
    """The statements of one notebook or script. `chapter` is set in the course's notebooks."""

    def __init__(self, name: str, cells: Iterable[Cell], chapter: str = "") -> None:
        self.name, self.chapter = name, chapter
        self.statements: list[Statement] = []
        self.names: list[Names] = []
        self.touching: dict[str, list[int]] = defaultdict(list)  # who binds or changes a name
        self.changes = Changes()
        self.imported = self.changes.imported
        self.is_history = False  # of a running notebook, so it holds every version of each cell
        self.scripts: Sequence[Program] = ()  # those handed in with it, which it may import
        # The next three are filled in by magics.followed.
        self.included: list[tuple[int, Program]] = []  # scripts, after that many statements
        self.ran: set[Program] = set()
        self.not_found: list[str] = []  # what `%run` names, but is not a script that we have
        self.add(statement for cell in cells for statement in statements(cell))

    def add(self, more: Iterable[Statement]) -> None:
        for statement in more:
            node, names, changed = statement.node, names_in(statement), set()
            if isinstance(node, IMPORTS):
                self.imported |= names.binds
            elif isinstance(node, ast.FunctionDef):
                self.changes.define(node, names.reads_later, names.binds_later)
            elif node:
                changed = self.changes.follow(node, names.reads, names.binds)
            for touched in names.binds | changed:
                self.touching[touched].append(len(self.statements))
            self.statements.append(statement)
            self.names.append(names)

    def holder(self, name: str, starter: str = "") -> "Program | None":
        """Whichever defines `name` last: this file, or a script that it writes or runs."""
        own = self.definitions(name, starter)
        for position, script in reversed(self.included):
            if own and own[-1] >= position:
                break
            if name in script.touching and script.definitions(name, starter):
                return script
        return self if own else None

    def definitions(self, name: str, starter: str = "") -> list[int]:
        """The learner's own definitions of `name`: no import, blank or untouched starter."""
        given = {ast.dump(node) for node in ast.parse(starter).body}
        found = []
        for index in self.touching.get(name, []):
            node = self.statements[index].node
            untouched = is_blank(node) or (node and given and ast.dump(node) in given)
            if not (untouched or isinstance(node, IMPORTS) or calls_itself(node, name)):
                found.append(index)
        return found

    def needed(
        self, name: str, own: list[int], supplied: Collection[str], reading: Reading = PLAINLY
    ) -> tuple[list[int], set[str]]:
        """The statements that `name` depends on, in order, and the names that they read."""
        chosen, read = self.trace({name: own[-1]}, supplied, reading)
        return sorted({*chosen, own[-1]}), read

    def needed_by(self, names: Iterable[str]) -> list[int]:
        """The statements that a module must run for these names to be imported from it."""
        main = frozenset(index for index, each in enumerate(self.statements) if each.in_main)
        last = dict.fromkeys(names, len(self.statements))
        return sorted(self.trace(last, (), Reading(without=main))[0])

    def trace(
        self, last: dict[str, int], supplied: Collection[str], reading: Reading
    ) -> tuple[set[int], set[str]]:
        """Follow names back through the file, each from the `last` statement that counts for it."""
        end = len(self.statements)
        chosen = {index for index, each in enumerate(self.statements) if affects_all(each.node)}
        chosen = (chosen | reading.also) - reading.without
        seen = {(name, end) for name in last}  # a name, as it stands just before a statement
        for index in chosen:
            seen |= {(read, index) for read in self.names[index].reads}
            seen |= {(read, end) for read in self.names[index].reads_later}
        wanted, walked = sorted(seen), set()
        while wanted:
            current, before = wanted.pop()
            touching = [] if current in supplied else self.touching.get(current, [])
            for position in reversed(range(bisect_left(touching, before))):
                index = touching[position]
                node, names = self.statements[index].node, self.names[index]
                skipped = before == end and index > last.get(current, end)
                if node is None or skipped or index in reading.without:
                    continue
                chosen.add(index)
                new = {(read, index) for read in names.reads}
                new |= {(read, when) for read in names.reads_later for when in (before, end)}
                wanted += new - seen
                seen |= new
                if isinstance(node, SIMPLE) and current in names.binds and not is_blank(node):
                    break  # this replaces whatever came before
                if (current, index) in walked:
                    break
                walked.add((current, index))
        return chosen, {read for read, _ in seen}
