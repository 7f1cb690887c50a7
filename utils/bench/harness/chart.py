"""Draws CPU times as grouped bars."""

from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#e69f00", "#009e73", "#999999", "#cc79a7", "#56b4e9"]
BAR, GAP, PANEL, LABEL, LONGEST, TOP = 16, 34, 420, 110, 260, 40


def draw(seconds: Mapping[str, Mapping[str, float]], peers: Sequence[str]) -> str:
    """One panel for each workload, two to a row, all to the same scale."""
    scale = LONGEST / max(max(times.values()) for times in seconds.values())
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
    svg.attrib |= {"font-family": "sans-serif", "font-size": "12"}

    def add(tag: str, text: str = "", **attributes: object) -> None:
        named = {k.replace("_", "-"): str(v) for k, v in attributes.items()}
        ElementTree.SubElement(svg, tag, named).text = text

    add("rect", width="100%", height="100%", fill="white")
    add("text", "CPU seconds (shorter is better)", x=10, y=20, font_size=14)
    bottoms = [TOP, TOP]
    for workload, times in seconds.items():
        column = bottoms.index(min(bottoms))
        x, y = column * PANEL + LABEL, bottoms[column] + BAR
        add("text", workload, x=x, y=y - 5, font_weight="bold")
        for peer, time in times.items():
            length = round(time * scale)
            colour = COLOURS[peers.index(peer)]
            add("text", peer, x=x - 6, y=y + 11, text_anchor="end")
            add("rect", x=x, y=y, width=length, height=BAR - 3, fill=colour)
            add("text", f"{time:.2f}", x=x + length + 4, y=y + 11)
            y += BAR
        bottoms[column] = y + GAP - BAR
    svg.set("viewBox", f"0 0 {2 * PANEL} {max(bottoms)}")
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"
