"""Draws charts as SVG."""

import math
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#e69f00", "#009e73", "#999999", "#cc79a7", "#56b4e9"]
BAR, GAP, PANEL, LABEL, LONGEST, TOP = 16, 34, 420, 110, 260, 40


class Drawing:
    def __init__(self, title: str) -> None:
        self.svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
        self.svg.attrib |= {"font-family": "sans-serif", "font-size": "12"}
        self.add("rect", width="100%", height="100%", fill="white")
        self.add("text", title, x=10, y=20, font_size=14)

    def add(self, tag: str, text: str = "", **attributes: object) -> None:
        named = {k.replace("_", "-"): str(v) for k, v in attributes.items()}
        ElementTree.SubElement(self.svg, tag, named).text = text

    def finish(self, height: int) -> str:
        self.svg.set("viewBox", f"0 0 {2 * PANEL} {height}")
        ElementTree.indent(self.svg)
        return ElementTree.tostring(self.svg, encoding="unicode") + "\n"


def bars(seconds: Mapping[str, Mapping[str, float]], peers: Sequence[str]) -> str:
    """One panel for each workload, two to a row, all to the same scale."""
    scale = LONGEST / max(max(times.values()) for times in seconds.values())
    drawing = Drawing("CPU seconds (shorter is better)")
    add = drawing.add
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
    return drawing.finish(max(bottoms))


def round_ticks(most: float) -> list[float]:
    """From zero to just past `most`, in at most ten steps."""
    unit = 10.0 ** math.floor(math.log10(most / 2))
    step = next(unit * n for n in (1, 2, 5) if unit * n * 10 >= most)
    return [i * step for i in range(math.ceil(most / step) + 1)]


def lines(
    title: str,
    axes: tuple[str, str],
    series: Mapping[str, Sequence[tuple[float, float]]],
    x_names: Sequence[str] = (),
    logarithmic: bool = False,
) -> str:
    """One line for each series. With `x_names`, each x is an index into them."""
    left, right, top, bottom = 70, 700, 50, 330
    xs, ys = zip(*(point for line in series.values() for point in line))
    x_ticks = range(len(x_names)) if x_names else round_ticks(max(xs))
    y_ticks = round_ticks(max(ys))
    if logarithmic:
        powers = math.floor(math.log10(min(ys))), math.ceil(math.log10(max(ys))) + 1
        y_ticks = [10.0**power for power in range(*powers)]

    def scale(y: float) -> float:
        return math.log10(y) if logarithmic else y

    def across(x: float) -> int:
        return round(left + (right - left) * x / x_ticks[-1])

    def up(y: float) -> int:
        low, high = scale(y_ticks[0]), scale(y_ticks[-1])
        return round(bottom - (bottom - top) * (scale(y) - low) / (high - low))

    drawing = Drawing(f"{title} (lower is better)")
    add = drawing.add
    for y in y_ticks:
        add("line", x1=left, x2=right, y1=up(y), y2=up(y), stroke="#dddddd")
        add("text", f"{y:g}", x=left - 6, y=up(y) + 4, text_anchor="end")
    for x, name in zip(x_ticks, x_names or [f"{x:g}" for x in x_ticks]):
        add("text", name, x=across(x), y=bottom + 18, text_anchor="middle")
    add("text", axes[0], x=(left + right) // 2, y=bottom + 38, text_anchor="middle")
    add("text", axes[1], x=left - 6, y=top - 12, text_anchor="end")
    for index, (name, line) in enumerate(series.items()):
        colour = COLOURS[index]
        points = " ".join(f"{across(x)},{up(y)}" for x, y in line)
        add("polyline", points=points, fill="none", stroke=colour, stroke_width=2)
        for x, y in line:
            add("circle", cx=across(x), cy=up(y), r=3, fill=colour)
        add("text", name, x=right + 24, y=top + 20 * index + 4, fill=colour)
    return drawing.finish(bottom + 50)
