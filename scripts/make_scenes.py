#!/usr/bin/env python3
"""Build the benchmark scenes city.vox, hills.vox and sponge.vox. Needs numpy.

Every scene is in MagicaVoxel's axes, Z up, and starts at the origin. Nothing is random: each run writes the same bytes.
"""

from __future__ import annotations

import argparse
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Colour = tuple[int, ...]


def i32(*values: int) -> bytes:
    return np.array(values, "<i4").tobytes()


def record(tag: str, *content: bytes) -> bytes:
    return b"".join([tag.encode(), i32(sum(map(len, content)), 0), *content])


def records(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The tag and content of each record of a .vox file."""
    at = 8
    while at + 12 <= len(data):
        end = at + 12 + int.from_bytes(data[at + 4 : at + 8], "little")
        yield data[at : at + 4], data[at + 12 : end]
        at = end


@dataclass
class Scene:
    """Models, the places where they stand, and the colours of indices 1 and up."""

    colours: list[Colour] = field(default_factory=list)
    models: list[Ints] = field(default_factory=list)
    placements: list[tuple[int, Ints]] = field(default_factory=list)

    def add_model(self, cells: Ints, colours: ArrayLike) -> int:
        self.models.append(np.column_stack([cells, colours]))
        return len(self.models) - 1

    def place(self, model: int, corner: ArrayLike) -> None:
        self.placements.append((model, np.asarray(corner, np.int64)))

    def to_vox(self) -> bytes:
        sizes = [voxels[:, :3].max(axis=0) + 1 for voxels in self.models]
        body = [
            record("SIZE", i32(*size)) + record("XYZI", i32(len(voxels)), voxels.astype("u1").tobytes())
            for size, voxels in zip(sizes, self.models)
        ]
        # A 0 among a node's fields is an empty dictionary. Each placement is a transform with a shape under it.
        ids = range(2, 2 + 2 * len(self.placements), 2)
        body += [record("nTRN", i32(0, 0, 1, -1, -1, 1, 0)), record("nGRP", i32(1, 0, len(ids), *ids))]
        for node, (model, corner) in zip(ids, self.placements):
            pivot = b"%d %d %d" % tuple(corner + sizes[model] // 2)
            body.append(record("nTRN", i32(node, 0, node + 1, -1, 0, 1), i32(1, 2), b"_t", i32(len(pivot)), pivot))
            body.append(record("nSHP", i32(node + 1, 0, 1, model, 0)))
        body.append(record("RGBA", b"".join(bytes([*rgb, 255]) for rgb in self.colours).ljust(1024, b"\xff")))
        return b"".join([b"VOX ", i32(150), b"MAIN", i32(0, sum(map(len, body))), *body])


def chance(u: ArrayLike, v: ArrayLike, stream: int) -> Floats:
    """A number in [0, 1) for each pair of integers. The published figures depend on these constants."""
    bits = np.atleast_1d(u).astype(np.uint32) * np.uint32(0x9E3779B1)
    bits = bits + np.atleast_1d(v).astype(np.uint32) * np.uint32(0x85EBCA77) + np.uint32(stream)
    bits = (bits ^ bits >> 15) * np.uint32(0x2C1B3C6D)
    bits = (bits ^ bits >> 12) * np.uint32(0x297A2D39)
    return np.ldexp((bits ^ bits >> 15).astype(np.float64), -32)


def cube(side: int) -> Ints:
    """Every cell of a cube, one a row, with z running fastest."""
    return np.mgrid[:side, :side, :side].reshape(3, -1).T


def city(folder: Path) -> Scene:
    """256 of ephtracy's monuments on a square lattice: dense detail with open air between."""
    scene = Scene()
    for name in "monu1 monu2 monu4 monu5 monu7 monu9 monu10 monu16".split():
        path = folder / f"{name}.vox"
        content = dict(records(path.read_bytes()))
        if not {b"XYZI", b"RGBA"} <= content.keys():
            raise ValueError(f"{path} is not a MagicaVoxel model with a palette")
        voxels = np.frombuffer(content[b"XYZI"], "u1", offset=4).reshape(-1, 4).astype(np.int64)
        renumbered = np.zeros(256, np.int64)
        for index in sorted(set(voxels[:, 3].tolist())):
            rgb = tuple(content[b"RGBA"][4 * index - 4 : 4 * index - 1])
            if rgb not in scene.colours:
                scene.colours.append(rgb)
            renumbered[index] = scene.colours.index(rgb) + 1
        scene.add_model(voxels[:, :3] - voxels[:, :3].min(axis=0), renumbered[voxels[:, 3]])
    for x, y in itertools.product(range(16), repeat=2):
        scene.place(int(8 * chance(x, y, 14)[0]), (128 * x, 128 * y, 0))
    return scene


def sponge() -> Scene:
    """A Menger sponge of six levels, as copies of one of four: holes at every scale."""

    def survivors(levels: int) -> Ints:
        cells = cube(3**levels)
        # A cell is cut out if, at any level, it is in the middle third along two axes.
        cut = [np.count_nonzero(cells // 3**level % 3 == 1, axis=1) >= 2 for level in range(levels)]
        return cells[~np.any(cut, axis=0)]

    scene = Scene(colours=[(230 - 6 * band, 150 + 3 * band, 80 + 9 * band) for band in range(16)])
    cells = survivors(4)
    piece = scene.add_model(cells, cells.sum(axis=1) // 16 + 1)
    for position in survivors(2):
        scene.place(piece, position * 81)
    return scene


HILLS_SIDE = 2048
BARK, LEAF = 9, 10


def hill_heights() -> Ints:
    """Seven octaves of value noise."""
    total = np.zeros((HILLS_SIDE, HILLS_SIDE))
    for octave in range(7):
        spacing = 512 // 2**octave
        lattice = np.arange(HILLS_SIDE // spacing + 1)
        layer = chance(lattice[:, None], lattice[None, :], octave + 1)
        before, t = np.arange(HILLS_SIDE) // spacing, np.arange(HILLS_SIDE) % spacing / spacing
        blend = (t * t * (3 - 2 * t))[:, None]
        for _axis in "xy":
            layer = (layer[before] * (1 - blend) + layer[before + 1] * blend).T
        total += layer * 120 / 2.1**octave
    return total.astype(np.int64)


def trees(heights: Ints) -> Iterator[tuple[Ints, int]]:
    """The cells and colour of each crown and trunk. Half of the plots, each 48 cells wide, have a tree."""
    offsets = cube(19) - 9
    crown = offsets[np.square(offsets).sum(axis=1) <= 9**2] + (0, 0, 20)
    trunk = np.array(list(itertools.product((0, 1), (0, 1), range(-1, 20))))
    for plot in itertools.product(range(HILLS_SIDE // 48), repeat=2):
        present, *jitter = (chance(*plot, stream)[0] for stream in (10, 11, 12))
        if present < 0.5:
            x, y = (48 * np.array(plot) + 10 + 28 * np.array(jitter)).astype(np.int64)
            foot = (x, y, heights[x, y])
            yield crown[chance(range(len(crown)), plot[0] * HILLS_SIDE + plot[1], 13) < 0.3] + foot, LEAF
            yield trunk + foot, BARK


def hills() -> Scene:
    """A thin, closed ground under trees with see-through crowns: long grazing rays."""
    heights = hill_heights()
    along = np.arange(HILLS_SIDE)
    # Reaching below the lowest neighbour leaves no gap on a slope.
    neighbours = [heights.take(along + step, axis, mode="clip") for axis in (0, 1) for step in (-1, 1)]
    floors = np.min([heights, *neighbours], axis=0) - 1
    grass = (8 * chance(along[:, None], along[None, :], 9)).astype(np.int64) + 1
    # The last voxel anchors the scene at the origin.
    extras = [*trees(heights), (np.zeros((1, 3), np.int64), BARK)]

    scene = Scene(colours=[(70 + 3 * n, 130 + 4 * n, 55) for n in range(8)] + [(115, 85, 60), (40, 105, 45)])
    z = np.arange(256)
    for x, y in itertools.product(range(0, HILLS_SIDE, 256), repeat=2):
        area = np.s_[x : x + 256, y : y + 256, None]
        tile = ((floors[area] <= z) & (z < heights[area])) * np.uint8(BARK)
        np.put_along_axis(tile, heights[area], grass[area], axis=2)
        for cells, colour in extras:
            local = cells - (x, y, 0)
            tile[tuple(local[(local // 256 == 0).all(axis=1)].T)] = colour
        scene.place(scene.add_model(np.transpose(tile.nonzero()), tile[tile > 0]), (x, y, 0))
    return scene


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT_DIR", type=Path, help="where to write the scenes")
    parser.add_argument("models", metavar="EPHTRACY_DIR", type=Path, help="a copy of github.com/ephtracy/voxel-model")
    args = parser.parse_args()
    try:
        monument = min(args.models.rglob("monu1.vox"), default=args.models / "monu1.vox")
        for name, make in {"city": lambda: city(monument.parent), "hills": hills, "sponge": sponge}.items():
            scene, path = make(), args.out / f"{name}.vox"
            args.out.mkdir(parents=True, exist_ok=True)
            path.write_bytes(scene.to_vox())
            print(f"{path}: {sum(len(scene.models[model]) for model, _ in scene.placements):,} voxels")
    except (OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
