"""Word wrap, for any font."""

from __future__ import annotations

import re
from collections.abc import Callable


def wrap_text(text: str, width: float, width_of: Callable[[str], float], breaks_after: str = "") -> list[str]:
    """Break one paragraph into lines within `width`. The last keeps its trailing spaces, for a caret.

    A line ends at a space or after one of `breaks_after`; or anywhere, within a word that is wider than a line.
    """
    if width_of(text) <= width:
        return [text]
    lines, ends = [""], re.escape(breaks_after)
    for word in re.findall(rf"[^\s{ends}]*\S\s*|\s+", text):
        for part in [word] if width_of(word.rstrip()) <= width else word:
            if lines[-1] and part.strip() and width_of((lines[-1] + part).rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return [*map(str.rstrip, lines[:-1]), lines[-1]]
