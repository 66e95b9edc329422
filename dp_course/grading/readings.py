"""Other fair ways to read a file, for a function that fails with only what it plainly needs.

Reading code cannot show everything that running it does, and cells are not always run in order.
These readings are tried only after a failure, and count only if the answer then passes.
"""

import ast
import builtins
from collections import defaultdict

from dp_course.grading.changes import is_constant
from dp_course.grading.program import IMPORTS, PLAINLY, SIMPLE, Program, Reading

DYNAMIC = {"exec", "globals"}  # these can bind any name


def other_readings(program: Program, name: str, own: list[int]) -> list[tuple[list[int], Reading]]:
    """Each with the definitions that count in it. For most answers there are none."""
    needed, read = program.needed(name, own, ())
    overwriting = overwriting_later(program, own[-1])
    meddling = meddling_with(program, name, needed, read) - set(needed) - overwriting
    readings = [Reading(without=overwriting)] if overwriting.intersection(needed) else []
    readings += [Reading(meddling, overwriting)] if meddling else []
    # In a history, a second definition may be an edit, whose first version will not be handed in.
    if not program.is_history:
        reusing = reusing_later(program, name, own[-1]) - overwriting
        readings += [Reading(without=reusing | overwriting)] if reusing.intersection(needed) else []
    found = [(own, reading) for reading in readings]
    functions = [index for index in own if not holds_result(program.statements[index].node)]
    return found + ([(functions, PLAINLY)] if functions and functions[-1] != own[-1] else [])


def holds_result(node: ast.stmt | None) -> bool:
    """Whether this may use the answer's name for a result: `V, greedy_policy = solve(...)`."""
    naming = ast.Name | ast.Attribute | ast.Lambda
    return isinstance(node, ast.Assign) and not isinstance(node.value, naming)


def overwriting_later(program: Program, definition: int) -> frozenset[int]:
    """Statements below the answer that take a name in passing, as `sum = 0` does.

    A plain new definition of a helper or constant may be a correction, so it stays.
    """
    taken = set().union(*(names.binds for names in program.names[: definition + 1]))
    found = set()
    for index in range(definition + 1, len(program.statements)):
        statement, names = program.statements[index], program.names[index]
        trying = statement.in_main or names.reads & {"input", *names.binds}
        meant = isinstance(statement.node, SIMPLE) and not trying
        if names.binds & vars(builtins).keys() or (names.binds & taken and not meant):
            found.add(index)
    return frozenset(found)


def reusing_later(program: Program, name: str, definition: int) -> frozenset[int]:
    """New definitions below the answer that are not its own concern, so are no corrections.

    They come after its `check`, or serve a later function, as another exercise's helper does.
    """
    statements = list(enumerate(zip(program.statements, program.names, strict=True)))
    last_use = {used: index for index, (_, names) in statements for used in names.reads_later}
    taken: set[str] = set()
    found, checked = set(), False
    for index, (statement, names) in statements:
        if index > definition and not isinstance(statement.node, IMPORTS):
            checked = checked or is_check(statement.node, name)
            if any(checked or last_use.get(each, 0) > index for each in names.binds & taken):
                found.add(index)
        taken |= names.binds
    return frozenset(found)


def is_check(node: ast.stmt | None, name: str) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(checked)])):
            return checked == name
    return False


def meddling_with(program: Program, name: str, needed: list[int], read: set[str]) -> frozenset[int]:
    """Statements that can reach the answer's data, directly or through other names."""
    data = DYNAMIC | read & set().union(*(names.binds_later for names in program.names))
    for index in needed:
        if not is_fixed(program.statements[index].node):
            data |= program.names[index].binds & read - program.imported
    users = defaultdict(list)
    for index, names in enumerate(program.names):
        for used in names.reads | names.reads_later if name not in names.binds else ():
            users[used].append(index)
    found, waiting = set(), list(data - {name})
    while waiting:
        for index in users.pop(waiting.pop(), ()):
            if index not in found:
                found.add(index)
                waiting += program.names[index].binds
    return frozenset(found)


def is_fixed(node: ast.stmt | None) -> bool:
    """Whether this defines something that other statements cannot change in place."""
    match node:
        case ast.FunctionDef(decorator_list=[]):
            return True
        case ast.Assign(value=value):
            return is_constant(value)
    return isinstance(node, IMPORTS)
