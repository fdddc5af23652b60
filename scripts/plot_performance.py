#!/usr/bin/env python3
"""Plot the results of `cargo bench --bench baselines -- --json FILE` as one SVG.

The picture has no background, and its colours read on light and dark pages alike.
"""

from __future__ import annotations

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import geometric_mean

WIDTH = 880
HEADER = 84
PANEL_HEIGHT = 340
INK = "#747c86"


@dataclass(frozen=True)
class Style:
    label: str
    color: str
    # A path round the origin, so that colour is not all that tells traversals apart.
    marker: str


STYLES = {
    "leap": Style("voxcast", "#e8590c", "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"),
    "64-tree": Style("sparse 64-tree", "#2f81f7", "M-4-4h8v8h-8z"),
    "plain": Style("voxcast, plain DDA", "#14a085", "M0-5.5l5.5 5.5-5.5 5.5-5.5-5.5z"),
    "roxlap": Style("roxlap-gpu", "#a371f7", "M0-5.5l5.5 9.5h-11z"),
}


@dataclass(frozen=True)
class Row:
    view: str
    world_side: int
    size: tuple[int, int]
    traversal: str
    ms: float


# For each label along a panel's foot, each traversal's milliseconds.
Columns = dict[str, dict[str, float]]


def text(x: float, y: float, content: str, anchor: str = "start", style: str = "", color: str = INK) -> str:
    printable = escape("".join(letter if letter.isprintable() else " " for letter in content))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{color}" {style}>{printable}</text>'


def marker(x: float, y: float, style: Style) -> str:
    return f'<path transform="translate({x:.1f} {y:.1f})" d="{style.marker}" fill="{style.color}"/>'


def figure(ms: float) -> str:
    """Three significant digits, or three decimals if those are fewer."""
    return f"{ms:.{min(3, max(0, 2 - math.floor(math.log10(ms))))}f}"


def means(rows: list[Row], label_of: Callable[[Row], str]) -> Columns:
    """Geometric means by label. A traversal that sat out some of a label's races has none."""
    groups: dict[str, dict[str, list[float]]] = {}
    for row in rows:
        groups.setdefault(label_of(row), {}).setdefault(row.traversal, []).append(row.ms)
    return {
        label: {name: geometric_mean(ms) for name, ms in times.items() if len(ms) == max(map(len, times.values()))}
        for label, times in groups.items()
    }


def spread_out(heights: dict[str, float], gap: float) -> dict[str, float]:
    """Moves labels down until none covers another."""
    placed: dict[str, float] = {}
    for name in sorted(heights, key=heights.__getitem__):
        placed[name] = max([heights[name], *(y + gap for y in placed.values())])
    return placed


@dataclass(frozen=True)
class Panel:
    """A plot of milliseconds on a logarithmic scale."""

    title: str
    columns: Columns
    left: float
    top: float
    width: float

    def x(self, column: float) -> float:
        return self.left + 44 + (self.width - 44) * (column + 0.5) / len(self.columns)

    def span(self) -> tuple[float, float]:
        times = [ms for column in self.columns.values() for ms in column.values()]
        return min(times) / 1.6, max(times) * 1.6

    def y(self, ms: float) -> float:
        low, high = self.span()
        return self.top + 16 + (PANEL_HEIGHT - 96) * math.log(high / ms) / math.log(high / low)

    def axes(self) -> Iterator[str]:
        yield text(self.left, self.top, self.title, style='font-size="15" font-weight="600"')
        low, high = self.span()
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        for tick in (digit * 10.0**power for power in powers for digit in (1, 3)):
            if low <= tick <= high:
                yield f'<path d="M{self.left + 44} {self.y(tick):.1f}h{self.width - 44}" stroke="{INK}" opacity=".22"/>'
                yield text(self.left + 36, self.y(tick) + 4, f"{tick:g}", "end")
        for column, label in enumerate(self.columns):
            for line, part in enumerate(label.split("\n")):
                yield text(self.x(column), self.y(low) + 18 + 15 * line, part, "middle")

    def figures(self, x: float, times: dict[str, float], style: str = "") -> Iterator[str]:
        for name, y in spread_out({name: self.y(ms) for name, ms in times.items()}, 13).items():
            yield text(x + 10, y + 4, figure(times[name]), style=style, color=STYLES[name].color)

    def dots(self) -> Iterator[str]:
        """Each column stands alone with its figures. The last is the summary."""
        low, high = self.span()
        last = len(self.columns) - 1
        box = f"M{self.x(last - 0.5):.1f} {self.y(high):.1f}H{self.x(last + 0.5):.1f}V{self.y(low):.1f}"
        yield f'<path d="{box}H{self.x(last - 0.5):.1f}z" fill="{INK}" opacity=".1"/>'
        yield from self.axes()
        for column, times in enumerate(self.columns.values()):
            x = self.x(column) - 20
            yield from (marker(x, self.y(times[name]), STYLES[name]) for name in reversed(STYLES) if name in times)
            yield from self.figures(x, times, 'font-weight="700"' if column == last else "")

    def lines(self) -> Iterator[str]:
        """Columns are joined, and the last has figures."""
        yield from self.axes()
        columns = list(self.columns.values())
        for name, style in reversed(STYLES.items()):
            points = [(self.x(column), self.y(times[name])) for column, times in enumerate(columns) if name in times]
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            yield f'<polyline points="{path}" fill="none" stroke="{style.color}" stroke-width="2"/>'
            yield from (marker(x, y, style) for x, y in points)
        yield from self.figures(self.x(len(columns) - 1), columns[-1])


def legend(names: set[str]) -> Iterator[str]:
    x = 22.0
    for name, style in STYLES.items():
        if name in names:
            yield marker(x, 44, style)
            yield text(x + 12, 48, style.label, color=style.color, style='font-size="13" font-weight="600"')
            x += 48 + 7.5 * len(style.label)


def plot(caption: str, views: list[Row], resolutions: list[Row], worlds: list[Row]) -> str:
    if not (views or resolutions or worlds):
        raise ValueError("it has no results by view, resolution or world size")
    shapes = [text(16, 22, caption, style='font-size="13"')]
    shapes += legend({row.traversal for row in views + resolutions + worlds})
    top = HEADER
    if views:
        columns = means(views, lambda row: row.view) | means(views, lambda _: "geometric\nmean")
        shapes += Panel("By view", columns, 16, top, WIDTH - 32).dots()
        top += PANEL_HEIGHT
    growth = {
        "By resolution, mean of the views": means(resolutions, lambda row: f"{row.size[1]}p"),
        "By world size, voxels across": means(worlds, lambda row: str(row.world_side)),
    }
    growth = {title: columns for title, columns in growth.items() if columns}
    for index, (title, columns) in enumerate(growth.items()):
        share = (WIDTH - 16) / len(growth)
        shapes += Panel(title, columns, 16 + index * share, top, share - 36).lines()
    height = top + (PANEL_HEIGHT - 48 if growth else -32)
    font = 'font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12"'
    size = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>', *shapes, "</svg>\n"])


def plot_report(content: bytes) -> str:
    report = json.loads(content)
    width, height = report["size"]

    def rows(part: str) -> list[Row]:
        found = [
            Row(f"{row['scene']}\n{row['view']}", row["world_side"], row["size"], row["traversal"], row["median_ms"])
            for row in report.get(part, [])
        ]
        for row in found:
            if row.traversal not in STYLES or not 0 < row.ms < math.inf:
                raise ValueError(f"{part} has a time of {row.ms} ms for {row.traversal!r}")
        return found

    caption = f"Milliseconds a frame of primary rays, lower is faster. {report['adapter']}, {width} × {height}."
    return plot(caption, rows("views"), rows("resolutions"), rows("worlds"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the benchmark's JSON")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the SVG to write")
    arguments = parser.parse_args()
    try:
        svg = plot_report(arguments.results.read_bytes())
        arguments.output.write_text(svg, encoding="utf-8")
    except OSError as cause:
        sys.exit(f"error: {cause}")
    except KeyError as cause:
        sys.exit(f"error: {arguments.results}: the field {cause} is missing")
    except (ValueError, TypeError, IndexError) as cause:
        sys.exit(f"error: {arguments.results}: not the benchmark's results: {cause}")


if __name__ == "__main__":
    main()
