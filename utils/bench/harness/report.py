"""Writes results as Markdown, and into the manual."""

import re
from collections.abc import Iterable, Sequence

from .tools import BenchError


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A padded table, so that it reads in a terminal too."""
    cells = [header, *rows]
    widths = [max(4, *map(len, column)) for column in zip(*cells)]
    rule = "|".join(["-" * (widths[0] + 2), *("-" * (w + 1) + ":" for w in widths[1:])])
    padded = (
        [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells
    )
    top, *body = (f"| {' | '.join(row)} |" for row in padded)
    return "\n".join([top, f"|{rule}|", *body])


def replace_section(page: str, name: str, text: str) -> str:
    """Puts `text` between the page's two markers for `name`."""
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    page, found = re.subn(
        f"{begin}.*?{end}", lambda _: f"{begin}\n{text}\n{end}", page, flags=re.S
    )
    if found != 1:
        raise BenchError(f"the page needs one pair of {begin} and {end}")
    return page
