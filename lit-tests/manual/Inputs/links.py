#!/usr/bin/env python3
"""Names each link in some Markdown pages that leads to no file or heading."""

import re
import sys
from pathlib import Path

LINK = r'(?:\]\(|src=")(?!https?:)([^)#"\s]*)#?([^)"\s]*)[)"]'


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings}


broken = 0
for source in map(Path, sys.argv[1:]):
    for file, anchor in re.findall(LINK, prose(source)):
        target = source.parent / file if file else source
        if not target.exists() or (anchor and anchor not in anchors(target)):
            print(f"{source.name}: nothing at {file}#{anchor}")
            broken += 1
sys.exit(broken > 0)
