"""Passages of a world that an edit may reword or take back: its messages, and the rules that a plan wrote."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from boxdream.agents.author.writing.rule_forms import CONDITIONS, EFFECTS, EVENTS, MARK
from boxdream.agents.author.writing.source import Source, call, calls_within, content, parts, text, walk


class Message(NamedTuple):
    node: Node
    about: str  # whose it is, and whether it wins or loses
    words: str


def messages(source: Source) -> list[Message]:
    found = [Message(own, "win", content(own) or "") for own in [source.locals().get("VICTORY")] if own]
    for top in parts(source.root):
        owner = next(filter(None, map(content, call(top)[1][:1])), text(top.child_by_field_name("name")))
        for node, given in calls_within([top], "say|win|lose|achieved"):
            if words := next(filter(None, map(content, walk(given[0]))), ""):
                found.append(Message(given[0], f"{owner[:40]} {call(node)[0].replace('achieved', 'win')}", words))
    return found


def _any_of(*tables: Mapping[str, tuple[str, ...]]) -> str:
    return "|".join(re.sub(r"\{\w+\}", ".+", said) for table in tables for said, *_ in table.values())


_OURS = re.compile(f"{MARK}({_any_of(EVENTS, CONDITIONS)})(, if .+)?: ({_any_of(EFFECTS)})(, .+)?")


def written_rules(source: Source) -> Iterator[tuple[Node, Node]]:
    """Each rule's comment and its statement. An author's own comment may begin with "When" too."""
    for node in walk(source.root):
        if node.type == "comment" and _OURS.fullmatch(text(node)[:300]) and (after := node.next_named_sibling):
            statement = parts(after)[0] if after.type == "block" else after
            if statement.type in ("if_statement", "do_statement", "function_call"):
                yield node, statement


def delete_rule(source: Source, comment: str) -> None:
    """With any constant that was its alone, and that constant's line in the HUD."""
    for first, statement in written_rules(source):
        if text(first) == comment:
            constants = [name for name in source.constants() if re.search(rf"\b{name}\b", text(statement))]
            source.delete(first, statement)
            for name in constants:
                shown = re.compile(rf"\n +[^\n]*\({name} - time\)[^\n]*,(?=\n)|\nlocal {name} = [\d.]+(?=\n)")
                if not re.search(rf"\b{name}\b", rest := shown.sub("", str(source))):
                    source.replace(source.root, rest)
            return
