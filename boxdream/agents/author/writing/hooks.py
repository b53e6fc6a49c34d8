"""Adding to the fields and hooks of any kind, whoever wrote it."""

import re
from collections.abc import Callable

from tree_sitter import Node

from boxdream.agents.author.writing.source import Source, bare, call, calls_within, content, fields, parts, text, walk
from boxdream.scene import Vec3

_WITH_OTHER = ("on_touch", "on_use", "on_hit")


def triple(size: Vec3 | list[float]) -> str:
    return "{" + ", ".join(f"{round(side, 2):g}" for side in size) + "}"


def declared(source: Source, kind: str, name: str) -> Node | None:
    """A field's value, wherever the kind's declaration gives it. That of a state does not count."""
    waiting = [source.kinds()[kind]] if kind in source.kinds() else []
    while waiting:
        node = waiting.pop()
        if node.type == "table_constructor" and (value := fields(node).get(name)):
            return value
        waiting += call(node)[1]
    return None


def code_of(source: Source, kind: str) -> list[Node]:
    """Its declaration, and then the file's functions that this leads to."""
    found = [source.kinds()[kind]] if kind in source.kinds() else []
    functions = dict(source.functions())
    for node in found:
        names = re.findall(r"(?<![\w.:])\w+", bare(text(node)))
        found += [functions.pop(name) for name in names if name in functions]
    return found


def has_code(source: Source, kind: str, pattern: str) -> bool:
    return any(re.search(pattern, bare(text(node))) for node in code_of(source, kind))


def look_of(source: Source, kind: str) -> str:
    return content(declared(source, kind, "look")) or kind


def _table(source: Source, kind: str) -> Node:
    """A function that makes a kind may overwrite what it is given, so additions go on top of its result."""
    node = source.kinds()[kind]
    if node.type == "table_constructor":
        return node
    if call(node)[0] == "extend" and call(node)[1][-1].type == "table_constructor":
        return call(node)[1][-1]
    extend(source, kind)
    return _table(source, kind)


def extend(source: Source, kind: str) -> None:
    declaration, (name, traits) = next(own for own in reversed(source.calls("kind")) if content(own[1][0]) == kind)
    source.replace(declaration, f"kind({text(name)}, extend({text(traits)}, {{}}))")
    source.use_helper("extend")


def set_field(source: Source, kind: str, name: str, value: str) -> None:
    if old := declared(source, kind, name):
        source.replace(old, value)
    else:
        source.set_field(_table(source, kind), name, value)


def set_setting(source: Source, name: str, value: str) -> None:
    """In `world`, and wherever play sets it again."""
    if not source.calls("world"):
        source.define("world {}")
    source.set_field(source.calls("world")[0][1][0], name, value)
    tables = (fields(given[0]) for _, given in calls_within([source.root], "setting|camera"))
    source.replace_all((table[name], value) for table in tables if name in table and content(table[name]))


def add_to_hook(source: Source, kind: str, hook: str, write: Callable[[str, str], str], first: bool = False) -> None:
    """`write` is given the names that the hook has for its entity and for the other one."""
    names = ["self", "who"][: 1 + (hook in _WITH_OTHER)]
    old = fields(_table(source, kind)).get(hook)
    if not old or old.type != "function_definition" or "..." in text(old.child_by_field_name("parameters")):
        callee = text(old) if old and old.type.endswith(("identifier", "expression")) else f"({text(old)})"
        body = f"  {callee}({', '.join(names)})\n" if text(old) not in ("", "false", "nil") else ""
        source.set_field(_table(source, kind), hook, f"function({', '.join(names)})\n{body}end")
    parameters = fields(_table(source, kind))[hook].child_by_field_name("parameters")
    assert parameters
    given = [text(name) for name in parts(parameters)]
    names = [own if own != "_" else usual for own, usual in zip([*given, "_", "_"], names, strict=False)]
    source.replace(parameters, f"({', '.join(names + given[len(names) :])})")
    code = write(names[0], names[-1])  # it may add helpers, which moves the hook
    source.add_statement(fields(_table(source, kind))[hook], code, first)


def add_behaviour(source: Source, kind: str, hook: str, code: str, first: bool = False) -> None:
    add_to_hook(source, kind, hook, lambda own, who: code.replace("{self}", own).replace("{who}", who), first)


def add_to_function(source: Source, name: str, code: str) -> None:
    if not source.function(name):
        again = re.search(rf"^\s*{name}\s*=", str(source), re.M)  # assigned, and not declared
        before = f"local earlier_{name} = {name}\n" if again else ""
        source.append(f"{before}function {name}(){f' earlier_{name}()' if again else ''} end")
    function = source.function(name)
    assert function
    source.add_statement(function, code)


def show(source: Source, line: str) -> None:
    """Add a line to the HUD, if it is one that can take more."""
    if not (hud := source.function("hud")):
        source.append(f"function hud()\n  return {{\n    {line},\n  }}\nend")
        return
    returns = [node for node in walk(hud) if node.type == "return_statement"]
    if line in text(hud) or len(returns) != 1 or len(values := parts(next(iter(parts(returns[0])), None))) != 1:
        return
    if values[0].type == "table_constructor":
        source.add_item(values[0], line, own_line=True)
    elif text(values[0]).startswith(('"', '("')):
        source.replace(values[0], f"{{ {text(values[0])}, {line} }}")


def constant_name(words: str) -> str:
    return re.sub("[^A-Z]+", "_", words.upper())


def name_number(source: Source, stem: str, value: int) -> str:
    """A number that an author may want to tune becomes a constant at the top of the file."""
    stem = constant_name(stem)
    for name in (stem, *(f"{stem}_{i}" for i in range(2, 100))):
        if not re.search(rf"\b{name}\b", str(source)):
            source.define(f"local {name} = {value}")
        if text(source.constants().get(name)) == str(value):
            return name
    return str(value)
