"""An edit may change an author's lines, and may not drop them. What it would have dropped stays, as a comment."""

import re
from difflib import SequenceMatcher

from boxdream.agents.author.writing.source import Source, text, walk

_WORD = re.compile(r"[^\W\d]\w*")  # a number is none
KEPT_SHARE = 0.5  # of a line's words. With fewer left it was dropped, and not changed.


def _remarks(source: str) -> dict[int, str]:
    """Each line's comment, if that is not one of several lines."""
    comments = (node for node in walk(Source(source).root) if node.type == "comment")
    return {node.start_point.row: text(node) for node in comments if "\n" not in text(node)}


def _inside_text(source: str) -> set[int]:
    """The lines before which a comment would not be one."""
    texts = (node for node in walk(Source(source).root) if node.type == "string")
    return {row for node in texts for row in range(node.start_point.row + 1, node.end_point.row + 1)}


def keep_authors_lines(before: str, after: str) -> str:
    old, new, remarks, inside = before.split("\n"), after.split("\n"), _remarks(before), _inside_text(after)
    present, kept = {line.strip() for line in new}, list[str]()
    for change, start, end, here, there in SequenceMatcher(None, old, new).get_opcodes():
        words = set(_WORD.findall(" ".join(new[here:there])))
        for row in (row for row in range(start, end) if change != "equal" and here not in inside):
            line, remark = old[row].strip(), remarks.get(row, "")
            code, margin = _WORD.findall(line.removesuffix(remark)), old[row].removesuffix(old[row].lstrip())
            is_map_row = line.startswith('"') and there > here
            if line not in present and not is_map_row and sum(word in words for word in code) < KEPT_SHARE * len(code):
                kept.append(f"{margin}-- {line}")
            elif remark not in after:
                kept.append(margin + remark)
        kept += new[here:there]
    return "\n".join(kept)
