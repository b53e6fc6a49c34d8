"""Changing a world's Lua in place. Every byte that a change does not need stays as the author left it."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from importlib.resources import files
from typing import Any, Concatenate, ParamSpec, TypeVar

import tree_sitter_lua
from tree_sitter import Language, Node, Parser

from boxdream.agents.author.chat import Impossible

_LUA = Language(tree_sitter_lua.language())
P = ParamSpec("P")
T = TypeVar("T")
INDENT, WIDTH = "  ", 110


def library(file: str) -> dict[str, str]:
    """The functions of one of our Lua files, each with its comment."""
    pieces = files(__package__).joinpath(file).read_text(encoding="utf-8").split("\n\n")[1:]
    return {piece.partition("local function ")[2].partition("(")[0]: piece.strip() for piece in pieces}


def bare(code: str) -> str:
    """With its strings and comments emptied."""
    return re.sub(r'"(?:[^"\\]|\\.)*"|--.*', '""', code)


def used_in(code: str, names: Iterable[str]) -> list[str]:
    code = bare(code)
    return sorted(name for name in names if re.search(rf'(?<![\w.:]){name}(?:[()]| ")', code))


HELPERS = library("helpers.lua")


def indent(code: str, prefix: str) -> str:
    """textwrap would also take some characters inside a string for the ends of lines."""
    return re.sub("^(?=.)", prefix, code, flags=re.M)


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def content(node: Node | None) -> str | None:
    """What a string literal holds, with its escapes as written."""
    return text(node.child_by_field_name("content")) if node and node.type == "string" else None


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.named_children)


def call(node: Node) -> tuple[str, list[Node]]:
    """A call's name and arguments. `kind "a" {}` counts as `kind("a", {})`."""
    arguments: list[Node] = []
    while node.type == "function_call" and (name := node.child_by_field_name("name")):
        arguments, node = parts(node.child_by_field_name("arguments")) + arguments, name
    return text(node) if arguments else "", arguments


def fields(table: Node | None) -> dict[str, Node]:
    named = ((field.child_by_field_name("name"), field.child_by_field_name("value")) for field in parts(table))
    return {content(name) or text(name): value for name, value in named if name and value}


def calls_within(nodes: Iterable[Node], names: str) -> list[tuple[Node, list[Node]]]:
    """At any depth, with their arguments, of which each has some. `names` is a pattern."""
    found = ((node, *call(node)) for own in nodes for node in walk(own) if node.type == "function_call")
    return [(node, given) for node, name, given in found if given and re.fullmatch(names, name)]


def callees(nodes: Iterable[Node], name: str) -> list[Node]:
    """That name, wherever it is called."""
    called = (node.child_by_field_name("name") for own in nodes for node in walk(own) if node.type == "function_call")
    return [node for node in called if node and text(node) == name]


def _assigned(statement: Node) -> Iterator[tuple[str, Node]]:
    if statement.type == "assignment_statement":
        names, values = parts(statement)
        yield from zip((text(own) for own in parts(names) if own.type != "attribute"), parts(values), strict=False)


def assignments(node: Node) -> list[tuple[str, Node]]:
    """At any depth: what is assigned to, and the value."""
    return [pair for own in walk(node) for pair in _assigned(own)]


def _is_plain(declaration: Node) -> bool:
    return not any(node.type == "function_definition" for node in walk(declaration))


def remembered(search: Callable[Concatenate["Source", P], T]) -> Callable[Concatenate["Source", P], T]:
    """A search of the whole file is made once between changes, and not once for each of its kinds."""

    @wraps(search)
    def once(source: "Source", /, *given: P.args, **named: P.kwargs) -> T:
        if (key := (search, given, *named.items())) not in source.found:
            source.found[key] = search(source, *given, **named)
        return source.found[key]

    return once


class Source:
    """A node is good only until the next change."""

    def __init__(self, source: str) -> None:
        self._parse(source.encode())

    def _parse(self, code: bytes) -> None:
        self._bytes, self.found = code, dict[object, Any]()
        self.root = Parser(_LUA).parse(code).root_node

    def __str__(self) -> str:
        return self._bytes.decode()

    def splice(self, start: int, end: int, new: str) -> None:
        self._parse(self._bytes[:start] + new.encode() + self._bytes[end:])

    def replace(self, node: Node, new: str) -> None:
        self.splice(node.start_byte, node.end_byte, new)

    def replace_all(self, changes: Iterable[tuple[Node, str]]) -> None:
        """None of the nodes is inside another."""
        code = bytearray(self._bytes)
        for start, end, new in sorted({(node.start_byte, node.end_byte, new) for node, new in changes}, reverse=True):
            code[start:end] = new.encode()
        self._parse(bytes(code))

    def delete(self, first: Node, last: Node) -> None:
        """With their lines, if they have those to themselves."""
        start, end = self._line_start(first.start_byte), last.end_byte
        alone = not self._bytes[start : first.start_byte].strip() and self._bytes[end : end + 1] == b"\n"
        self.splice(*((start, end + 1) if alone else (first.start_byte, end)), "")

    @remembered
    def calls(self, name: str) -> list[tuple[Node, list[Node]]]:
        """At the top level, with their arguments."""
        return [(node, found[1]) for node in parts(self.root) if (found := call(node))[0] == name]

    @remembered
    def kinds(self) -> dict[str, Node]:
        """What each kind is declared as: a table, or an expression that gives one."""
        return {name: given[1] for _, given in self.calls("kind") if len(given) == 2 and (name := content(given[0]))}

    @remembered
    def locals(self) -> dict[str, Node]:
        """What each of the file's locals starts as."""
        declarations = (node for node in parts(self.root) if node.type == "variable_declaration")
        return dict(pair for node in declarations for pair in _assigned(parts(node)[0]))

    @remembered
    def constants(self) -> dict[str, Node]:
        return {name: value for name, value in self.locals().items() if value.type == "number"}

    @remembered
    def functions(self) -> dict[str, Node]:
        declared = (node for node in parts(self.root) if node.type == "function_declaration")
        return {text(node.child_by_field_name("name")): node for node in declared}

    def function(self, name: str) -> Node | None:
        return self.functions().get(name)

    def declare(self, code: str) -> None:
        """After the last kind."""
        kinds = self.calls("kind")
        self._after(kinds[-1][0] if kinds else None, code)

    def define(self, code: str) -> None:
        """Where all the rules can see it: after any constants, and before the first kind or function."""
        before = None
        for node in parts(self.root):
            if call(node)[0] != "world" and not (node.type == "variable_declaration" and _is_plain(node)):
                break
            if code.startswith("local function") or "--" in code or not text(node).startswith("local QUEST"):
                before = node
        if before:
            self._after(before, code)
        else:
            first = next((node for node in self.root.named_children if node.type != "comment"), None)
            start = first.start_byte if first else len(self._bytes)
            self.splice(start, start, "\n" * bool(start and self._bytes[start - 2 : start] != b"\n\n") + f"{code}\n\n")

    def before_kind(self, name: str, code: str) -> None:
        """And before the comments on it."""
        node = next(node for node, given in self.calls("kind") if content(given[0]) == name)
        while (above := node.prev_named_sibling) and above.type == "comment":
            node = above
        self.splice(node.start_byte, node.start_byte, "\n" * (self._bytes[node.start_byte - 2] != 10) + f"{code}\n\n")

    def append(self, code: str) -> None:
        self._after(None, code)

    def use_helper(self, name: str) -> None:
        """With those that it calls. A function of the author's by that name would not do what a plan needs."""
        helper = HELPERS[name]
        if (own := self.function(name)) and text(own).split("\n")[0] not in helper:
            raise Impossible(f"The world has a function called {name}, and a plan needs that name. Rename it.")
        if not own:
            for other in used_in(helper, HELPERS.keys() - {name}):
                self.use_helper(other)
            ours = [node for other in HELPERS if (node := self.function(other)) and text(node) in HELPERS[other]]
            if ours:
                self._after(max(ours, key=lambda node: node.end_byte), helper)
            else:
                self.define(helper)

    def use_helpers(self, code: str) -> None:
        for name in used_in(code, HELPERS):
            self.use_helper(name)

    def set_field(self, table: Node, name: str, value: str) -> None:
        if old := fields(table).get(name):
            self.replace(old, value.replace("\n", "\n" + self._indent(old)))
        else:
            self.add_item(table, f"{name} = {value}" if name.isidentifier() else f'["{name}"] = {value}')

    def add_item(self, table: Node, item: str, own_line: bool = False) -> None:
        items, outer = parts(table), self._indent(table)
        if table.start_point.row == table.end_point.row:
            inside = text(table)[1:-1].strip().rstrip(",;")
            if "\n" in item or table.end_point.column + len(item) > WIDTH:
                lines = "".join(f"{line},\n" for line in (inside, item) if line)
                self.replace(table, f"{{\n{indent(lines, outer + INDENT)}{outer}}}")
            else:
                self.replace(table, f"{{ {inside}{', ' * bool(inside)}{item} }}")
            return
        # Plain fields go with the other plain fields, before the hooks.
        is_hook = "function" in item
        last = (
            [node for node in items if is_hook or ("\n" not in text(node) and "function" not in text(node))] or items
        )[-1:]
        end = last[0].end_byte if last else table.start_byte + 1
        if last and not (is_hook or own_line) and last[0].end_point.column + len(item) < WIDTH:
            self.splice(end, end, f", {item}")
            return
        rest = re.match(rb"[ \t]*([,;])?([ \t]*--(?!\[)[^\n]*)?", self._bytes[end:])
        assert rest
        inner = self._indent(last[0]) if last and last[0].start_point.row > table.start_point.row else outer + INDENT
        kept = "," * bool(last) + (rest[2] or b"").decode()
        self.splice(end, end + rest.end(), f"{kept}\n{indent(item, inner)},")

    def add_statement(self, function: Node, code: str, first: bool = False) -> None:
        """At the end, unless a `return` or an outcome might keep it from running."""
        parameters, outer = function.child_by_field_name("parameters"), self._indent(function)
        assert parameters
        start, end = parameters.end_byte, function.end_byte - len("end")
        old, body = self._bytes[start:end].decode(), function.child_by_field_name("body")
        inner = self._indent(body) if body and body.start_point.row > function.start_point.row else outer + INDENT
        if "\n" not in old:
            old = f"\n{inner}{old.strip()}" if old.strip() else ""
        new = f"\n{indent(code, inner)}"
        ends = any(call(statement)[0] in ("win", "lose") for statement in parts(body))
        if first or ends or any(node.type == "return_statement" for node in walk(function)):
            remark = re.match(r"[ \t]*--(?!\[)[^\n]*|", old)
            assert remark
            old, new = remark[0] + new, old[remark.end() :]
        self.splice(start, end, f"{old.rstrip()}{new.rstrip()}\n{outer}")

    def _after(self, node: Node | None, code: str) -> None:
        end = self._bytes.find(b"\n", node.end_byte) if node else -1
        end = len(self._bytes.rstrip()) if end < 0 else end
        tight = node and "\n" not in code + text(node) and text(node).split()[0] == code.split()[0]
        self.splice(end, end, "\n" * (1 if tight else 2) + code + "\n" * (end == len(self._bytes)))

    def _line_start(self, at: int) -> int:
        return self._bytes.rfind(b"\n", 0, at) + 1

    def _indent(self, node: Node) -> str:
        line = self._bytes[self._line_start(node.start_byte) : node.start_byte]
        return line[: len(line) - len(line.lstrip())].decode()
