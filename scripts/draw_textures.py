#!/usr/bin/env python3
"""Draws the built-in block textures into assets/textures. Needs NumPy and Pillow.

Afterwards run `voxcast bake assets/blocks.ron -o assets/blocks.ktx2`.

Each picture is a field of tones from 0 to 1, looked up in a short ramp of colours that runs from cool shadow to warm
light. Every field wraps round, and natural ones have no feature as large as the tile, which would show as a grid.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[np.float64]
Mask = NDArray[np.bool_]
Picture = NDArray[np.float64]
Painter = Callable[[Generator], Picture]

SIZE = 32
Y, X = np.mgrid[:SIZE, :SIZE]

STONE = "57585e 6e6e71 807f7e 908d88 a09b93 b5aea2"
SOIL = "4a3528 5f4431 72533a 826043 94714f"
GRASS = "3e6c38 4f7e3b 618e40 739c48 88ab53 a2bc63"
MOSS = "2f5230 3f6733 4f7a36 648c3b 80a148"
SAND = "c2a673 cfb681 d9c28d e1cd9a ebdbad"
SANDSTONE = "a67c4e ba915c c9a36a d5b379 e2c58e"
BARK = "3a2c24 503b2c 674c36 7d5f42 947450"
TIMBER = "5e4129 8a6239 a17646 b28652 c19760 d0aa73"

PAINTERS: list[Painter] = []


def texture(painter: Painter) -> Painter:
    """Saves what `painter` draws under its name."""
    PAINTERS.append(painter)
    return painter


def noise(rng: Generator, across: float, down: float | None = None) -> Field:
    """Noise of unit deviation, with about `across` by `down` waves in the tile."""
    cycles = np.fft.fftfreq(SIZE, 1 / SIZE)
    radius = np.hypot(cycles[None, :] / across, cycles[:, None] / (down or across))
    band = radius**2 * np.exp(-(radius**2))
    field = np.fft.ifft2(band * np.exp(2j * np.pi * rng.random((SIZE, SIZE)))).real
    return field / field.std()


def evened(field: Field) -> Field:
    """Takes out the waves as long as the tile, which are what the eye sees repeat."""
    cycles = np.fft.fftfreq(SIZE, 1 / SIZE)
    radius = np.hypot(cycles[None, :], cycles[:, None])
    return np.fft.ifft2(np.fft.fft2(field) * ((radius == 0) | (radius >= 2))).real


def shifted(field: NDArray, right: int, down: int) -> NDArray:
    return np.roll(field, (down, right), axis=(0, 1))


def relief(height: Field) -> Field:
    """How much a height field faces a light from above."""
    return height - 0.7 * shifted(height, 0, 1) - 0.3 * shifted(height, 1, 0)


def wrapped(offset: Field) -> Field:
    return (offset + SIZE / 2) % SIZE - SIZE / 2


def scatter(rng: Generator, count: int) -> Field:
    """Points as (x, y) that keep apart without lining up."""
    points = rng.random((1, 2)) * SIZE
    while len(points) < count:
        tries = rng.random((12, 2)) * SIZE
        room = np.linalg.norm(wrapped(tries[:, None] - points[None]), axis=2).min(axis=1)
        points = np.vstack([points, tries[room.argmax()]])
    return points


def specks(rng: Generator, count: int, width: int = 1, height: int = 1) -> Mask:
    mask = np.zeros((SIZE, SIZE), dtype=bool)
    for x, y in scatter(rng, count).astype(int):
        mask |= ((X - x) % SIZE < width) & ((Y - y) % SIZE < height)
    return mask


@dataclass
class Cells:
    """The tile divided among scattered points."""

    owner: NDArray[np.intp]
    to_border: Field
    to_center: Field

    def tones(self, rng: Generator) -> Field:
        """One tone from -1 to 1 for each cell."""
        return rng.permutation(np.linspace(-1, 1, self.owner.max() + 1))[self.owner]


def cells(rng: Generator, count: int, flatten: float = 1.0, wobble: float = 0.0) -> Cells:
    x, y = X + wobble * noise(rng, 4), Y + wobble * noise(rng, 4)
    distances = np.array([np.hypot(wrapped(x - a), wrapped(y - b) * flatten) for a, b in scatter(rng, count)])
    nearest, second = np.sort(distances, axis=0)[:2]
    return Cells(distances.argmin(axis=0), second - nearest, nearest)


def paint(tone: Field, ramp: str, alpha: Field | Mask | float = 1.0) -> Picture:
    """Looks tones up in a ramp of hex colours, with one step between each pair."""
    stops = np.array([list(bytes.fromhex(color)) for color in ramp.split()], dtype=float)
    steps = 2 * (len(stops) - 1)
    place = np.round(np.clip(tone, 0, 1) * steps) / 2
    channels = [np.interp(place, np.arange(len(stops)), stops[:, channel]) for channel in range(3)]
    return np.dstack([*channels, np.broadcast_to(np.clip(alpha, 0, 1) * 255.0, tone.shape)])


def over(mask: Mask, top: Picture, bottom: Picture) -> Picture:
    return np.where(mask[..., None], top, bottom)


def shadowed(picture: Picture, mask: Mask, light: float) -> Picture:
    return over(mask, picture * [light, light, light**0.8, 1], picture)


def to_rim() -> Field:
    """Texels to the nearest edge of the tile."""
    return np.minimum(np.minimum(X, Y), SIZE - 1 - np.maximum(X, Y)).astype(float)


def stone_tone(rng: Generator) -> Field:
    # Flat facets, each lit along its top and shadowing the one below.
    slabs = cells(rng, 26, flatten=2.1, wobble=0.2)
    top, bottom = (slabs.owner != shifted(slabs.owner, 0, down) for down in (1, -1))
    broken = np.clip(0.6 + 0.5 * noise(rng, 4), 0, 1)
    return evened(0.54 + 0.08 * slabs.tones(rng) + (0.13 * top - 0.2 * bottom) * broken + 0.025 * noise(rng, 8, 11))


@texture
def stone(rng: Generator) -> Picture:
    return paint(stone_tone(rng), STONE)


@texture
def coal_ore(rng: Generator) -> Picture:
    lumps = cells(rng, 8, flatten=1.3, wobble=0.8)
    coal = lumps.to_center < 2.9 + 0.7 * lumps.tones(rng)
    edge = relief(coal.astype(float))
    seam = paint(0.25 + 0.5 * edge + 0.14 * noise(rng, 9), "17181d 25272e 383c47 5a6170")
    return over(coal, seam, paint(stone_tone(rng) + 0.22 * edge, STONE))


@texture
def cobblestone(rng: Generator) -> Picture:
    stones = cells(rng, 15, flatten=1.15)
    # Falling away from the centre as well as at the border rounds the corners.
    inside = np.minimum(stones.to_border, 1.6 * (7.0 - stones.to_center))
    dome = np.clip(inside / 4.5, 0, 1) ** 0.7
    facing = shifted(dome, 0, -1) - shifted(dome, 0, 1)
    tone = 0.32 + 0.3 * dome + evened(0.13 * stones.tones(rng)) + 0.26 * facing + 0.03 * noise(rng, 9)
    return over(inside < 0.7, paint(0.5 + 0.2 * noise(rng, 8), "48494f 5a5a5e"), paint(tone, STONE))


@texture
def gravel(rng: Generator) -> Picture:
    pebbles = cells(rng, 58, flatten=1.15)
    dome = np.clip(pebbles.to_border / 2.2, 0, 1)
    tone = evened(0.3 + 0.34 * dome + 0.15 * pebbles.tones(rng) + 0.26 * relief(dome))
    return over(pebbles.owner < 20, paint(tone, "5d5753 7a726a 948a7f b1a697"), paint(tone, STONE))


@texture
def dirt(rng: Generator) -> Picture:
    clods = noise(rng, 5, 6)
    soil = paint(0.56 + 0.05 * clods + 0.08 * relief(clods) + 0.04 * noise(rng, 11), SOIL)
    pebbles = specks(rng, 5, 2, 2) | specks(rng, 7, 2, 1)
    grit = paint(0.3 + 0.5 * relief(pebbles.astype(float)), "7a634e 9c866c")
    return over(pebbles, grit, shadowed(soil, shifted(pebbles, 0, 1), 0.84))


@texture
def grass_top(rng: Generator) -> Picture:
    tone = 0.42 + 0.045 * noise(rng, 4.5)
    # Tufts of three blades, light at the tips, over a patch of shade.
    for x, y in scatter(rng, 30).astype(int):
        light = rng.uniform(0.0, 0.12)
        tone[(y + 1) % SIZE, np.arange(x - 1, x + 2) % SIZE] -= 0.14
        for lean in (-1, 0, 1):
            for up in range(rng.integers(2, 5)):
                tone[(y - up) % SIZE, (x + lean * (1 + (up + 1) // 2)) % SIZE] = 0.46 + light + 0.065 * up
    return paint(evened(tone), GRASS)


@texture
def grass_side(rng: Generator) -> Picture:
    tufts = [length - 2.2 * abs(wrapped(X[0] - x)) for x, length in zip(range(1, SIZE, 4), rng.uniform(18, 25, 8))]
    reach = np.maximum(np.max(tufts, axis=0), 16)
    turf = Y < reach
    soil = shadowed(shadowed(draw(dirt), Y < reach + 1, 0.8), Y < reach + 3, 0.86)
    tone = 0.6 - 0.012 * Y + 0.07 * noise(rng, 11, 3) - 0.12 * (Y >= reach - 1)
    return over(turf, paint(tone, GRASS), soil)


@texture
def moss(rng: Generator) -> Picture:
    cushions = cells(rng, 34, wobble=0.5)
    dome = np.clip(1 - cushions.to_center / 4.5, 0, 1)
    return paint(0.35 + 0.33 * dome + 0.3 * relief(dome) + 0.06 * noise(rng, 12) + 0.2 * specks(rng, 16), MOSS)


@texture
def sand(rng: Generator) -> Picture:
    ripples = np.sin(2 * np.pi * (4 * Y + X) / SIZE + 0.9 * noise(rng, 1.8))
    grains = 0.2 * specks(rng, 22) - 0.18 * specks(rng, 16)
    return paint(0.55 + 0.075 * ripples + 0.045 * noise(rng, 13) + grains, SAND)


@texture
def sandstone_side(rng: Generator) -> Picture:
    depth = (Y + 0.55 * noise(rng, 2, 2)) % SIZE
    bed = np.searchsorted([5, 8, 15, 21, 24], depth)
    beds = np.array([0.66, 0.36, 0.58, 0.72, 0.42, 0.54])[bed]
    return paint(beds + 0.45 * relief(beds) + 0.04 * noise(rng, 4, 13) - 0.18 * specks(rng, 9, 2, 1), SANDSTONE)


@texture
def sandstone_top(rng: Generator) -> Picture:
    flakes = cells(rng, 13, wobble=0.7).tones(rng)
    return paint(0.66 + 0.03 * flakes + 0.12 * relief(flakes) + 0.035 * noise(rng, 11), SANDSTONE)


@texture
def clay(rng: Generator) -> Picture:
    smears = noise(rng, 3, 7)
    tone = 0.5 + 0.06 * smears + 0.06 * relief(smears) + 0.03 * noise(rng, 11)
    return paint(evened(tone), "91553f a5644a b37356 c08465 cd9877")


@texture
def snow(rng: Generator) -> Picture:
    drifts = noise(rng, 3, 4.5)
    tone = 0.6 + 0.13 * relief(drifts) + 0.04 * noise(rng, 11) + 0.35 * specks(rng, 14)
    return paint(tone, "cfdcec dfe8f3 ebf0f7 f9fafc")


@texture
def ice(rng: Generator) -> Picture:
    floes = cells(rng, 7, wobble=0.3)
    cracks = np.clip(1 - floes.to_border / 1.3, 0, 1) * np.clip(0.7 + 0.4 * noise(rng, 2.5), 0, 1)
    frost = 0.28 + 0.08 * floes.tones(rng) + 0.04 * noise(rng, 5) + 0.55 * cracks + 0.35 * specks(rng, 9)
    return paint(frost, "8fc2e4 a9d4ee c6e5f5 eaf7fc", np.round(4 + 5 * frost) / 10)


@texture
def log_side(rng: Generator) -> Picture:
    plates = cells(rng, 17, flatten=0.26, wobble=0.3)
    ridge = np.clip(plates.to_border / 2.0, 0, 1)
    lit = ridge - shifted(ridge, 1, 0)
    return paint(0.2 + 0.44 * ridge + 0.13 * lit + 0.07 * plates.tones(rng) + 0.05 * noise(rng, 12, 4), BARK)


def sawn_end(rng: Generator, wood: str, bark: Picture) -> Picture:
    middle = (SIZE - 1) / 2
    radius = (abs(X - middle) ** 3 + abs(Y - middle) ** 3) ** (1 / 3) + 0.22 * noise(rng, 2.5)
    tone = 0.82 - 0.012 * radius - 0.3 * (radius % 3.4 < 1.1) + 0.03 * noise(rng, 10)
    return over((to_rim() < 2) | (radius > 15.6), bark, paint(tone, wood))


@texture
def log_top(rng: Generator) -> Picture:
    return sawn_end(rng, TIMBER, paint(0.45 + 0.15 * noise(rng, 9), BARK))


@texture
def birch_side(rng: Generator) -> Picture:
    scars = specks(rng, 3, 7, 1) | specks(rng, 3, 4, 2)
    scars |= shifted(scars, 2, 1) & (noise(rng, 4) > 0)
    paper = 0.66 + 0.1 * noise(rng, 2.5, 9) - 0.42 * specks(rng, 13, 3, 1) - 0.25 * shifted(scars, -1, 0)
    return over(scars, paint(0.4 + 0.25 * noise(rng, 8), "35322f 5c554d"), paint(paper, "a09b90 c4c0b4 dcd8cc eeebe0"))


@texture
def birch_top(rng: Generator) -> Picture:
    return sawn_end(rng, "9c7f52 bfa26e d6bd8a e6d2a4", draw(birch_side))


@texture
def planks(rng: Generator) -> Picture:
    row, down = Y // 8, Y % 8
    along = (X - np.array([5, 21, 12, 28])[row]) % SIZE
    grain = np.choose(row, [noise(rng, 1.6, 13) for _ in range(4)])
    tone = np.array([0.64, 0.54, 0.7, 0.59])[row] + 0.065 * grain + 0.12 * (down == 0) + 0.08 * (along == 1)
    nails = np.isin(along, [3, SIZE - 3]) & np.isin(down, [2, 5])
    return paint(np.select([down == 7, along == 0, nails], [0.06 + 0.04 * grain, 0.16, 0.24], tone), TIMBER)


@texture
def bricks(rng: Generator) -> Picture:
    row, down = Y // 8, Y % 8
    column, along = divmod((X + 4 + 8 * (row % 2)) % SIZE, 16)
    firing = rng.permutation(np.linspace(0.38, 0.66, 8))[2 * row + column]
    tone = firing + 0.05 * noise(rng, 7, 10) + 0.17 * (down == 0) - 0.15 * (down == 6) - 0.1 * (along == 14)
    chipped = np.isin(down, [0, 6]) & np.isin(along, [0, 14]) & (noise(rng, 9) > 0)
    mortar = paint(0.5 + 0.2 * noise(rng, 9), "968878 b8ab97")
    return over((down == 7) | (along == 15) | chipped, mortar, paint(tone, "66332c 874234 a0523c b46647 c78058"))


@texture
def leaves(rng: Generator) -> Picture:
    tone, solid = np.full((SIZE, SIZE), 0.2), np.zeros((SIZE, SIZE), dtype=bool)
    # Three layers of pointed leaves, darkest at the back.
    for count, light in [(26, 0.24), (24, 0.44), (18, 0.64)]:
        for x, y in scatter(rng, count):
            angle = np.pi / 2 + rng.choice([-1, 1]) * rng.uniform(0.4, 1.0)
            right, down = wrapped(X - x), wrapped(Y - y)
            along, aside = right * np.cos(angle) + down * np.sin(angle), down * np.cos(angle) - right * np.sin(angle)
            leaf = abs(aside) < 2.1 * (1 - (along / 3.9) ** 2)
            tone -= 0.1 * (shifted(leaf, 0, 1) & ~leaf)
            tone = np.where(leaf, light + rng.uniform(-0.05, 0.08) + 0.09 * (aside * np.cos(angle) < 0), tone)
            solid |= leaf
    return paint(evened(tone), "24492a 326130 427a35 58923c 74aa48 98c25c", solid)


@texture
def pine_leaves(rng: Generator) -> Picture:
    tone, solid = np.full((SIZE, SIZE), 0.2), np.zeros((SIZE, SIZE), dtype=bool)
    # Fans of needles that hang from their twigs, lightest at the tips.
    for count, light in [(40, 0.12), (22, 0.34), (13, 0.56)]:
        for x, y in scatter(rng, count).astype(int):
            for slope in (-1.0, -0.45, 0.0, 0.45, 1.0):
                down = np.arange(rng.integers(5, 8) - round(2 * abs(slope)))
                needle = (y + down) % SIZE, (x + np.round(slope * down).astype(int)) % SIZE
                tone[needle], solid[needle] = light + 0.05 * down - 0.1 * (abs(slope) == 0.45), True
    return paint(evened(tone), "234433 315c3d 427447 598c52 7aa864", solid)


CACTUS = "2a5434 386c3b 498343 5f9a4e 80b262"


def with_spines(skin: Picture, spines: Mask) -> Picture:
    return over(spines, paint(np.ones((SIZE, SIZE)), "000000 e8dfae"), shadowed(skin, shifted(spines, 0, 1), 0.72))


@texture
def cactus_side(rng: Generator) -> Picture:
    ribs = np.array([0.12, 0.42, 0.62, 0.74, 0.7, 0.56, 0.44, 0.28])[X % 8]
    spines = (X % 8 == 3) & ((Y + 4 * (X // 8)) % 8 == 2)
    return with_spines(paint(ribs + 0.04 * noise(rng, 8, 3), CACTUS), spines | shifted(spines, 1, -1))


@texture
def cactus_top(rng: Generator) -> Picture:
    right, down = X - (SIZE - 1) / 2, Y - (SIZE - 1) / 2
    radius, ribs = np.hypot(right, down), np.cos(12 * np.arctan2(down, right))
    tone = 0.78 - 0.018 * radius + 0.2 * ribs * np.clip(radius / 9, 0, 1) + 0.03 * noise(rng, 8)
    return with_spines(paint(tone, CACTUS), (ribs > 0.8) & (abs(radius - 11) < 0.5) | (radius < 1))


@texture
def glass(rng: Generator) -> Picture:
    rim = to_rim()
    glints = np.isin(X + Y, [12, 13, 17, 49]) & (rim > 3)
    frame = paint(0.5 + 0.3 * np.sign(SIZE - 1 - X - Y) + 0.06 * noise(rng, 6), "8fa9b4 b5ccd2 dcebec")
    pane = paint(np.ones((SIZE, SIZE)), "000000 e6f5f7", np.select([rim == 1, glints], [0.35, 0.3], 0.04))
    return over(rim == 0, frame, pane)


@texture
def lamp(rng: Generator) -> Picture:
    right, down = abs(X - (SIZE - 1) / 2), abs(Y - (SIZE - 1) / 2)
    glow = paint(1.12 - np.hypot(right, down) / 19 + 0.025 * noise(rng, 7), "d9792b f0a03f fcc666 ffe29c fff4d2")
    lattice = (to_rim() < 2) | (right + down == 14) | (right + down > 25)
    return over(lattice, paint(0.3 + 0.4 * (to_rim() == 1) + 0.1 * noise(rng, 8), "241a14 3b2a1c 553c24"), glow)


@texture
def gold(rng: Generator) -> Picture:
    rim, facing = to_rim(), np.sign(SIZE - 1 - X - Y)
    hammered = np.clip(cells(rng, 26).to_center / 4, 0, 1)
    bevels = [0.5 + 0.3 * facing, 0.62 + 0.22 * facing, 0.48 - 0.24 * facing]
    tone = np.select([rim == 0, rim == 1, rim == 4], bevels, 0.62 + 0.3 * relief(hammered) * (rim > 4))
    return paint(tone, "c48a2c e6b044 fad060 ffe184 fff2b8")


def blade(foot: float, lean: float, height: int, width: float) -> Mask:
    """A leaf that rises from the bottom edge, bends aside and comes to a point."""
    risen = (SIZE - 1 - Y) / height
    return (risen < 1) & (abs(X - foot - lean * risen**2) < 0.5 + width * (1 - risen))


@texture
def tall_grass(rng: Generator) -> Picture:
    tone, solid = np.zeros((SIZE, SIZE)), np.zeros((SIZE, SIZE), dtype=bool)
    for depth, foot in enumerate(rng.permutation(np.linspace(5, 26, 11))):
        height = int(rng.integers(19, 27) - 0.8 * abs(foot - 15.5))
        leaf = blade(foot, 0.4 * (foot - 15.5) + rng.normal(0, 1.5), height, 0.7)
        tone = np.where(leaf, 0.1 + 0.035 * depth + 0.5 * (SIZE - 1 - Y) / height, tone)
        solid |= leaf
    return paint(tone, GRASS, solid)


@texture
def flower(rng: Generator) -> Picture:
    leaves = blade(15, -7, 9, 1.2) | blade(16, 7, 12, 1.2)
    stalk = (abs(X - 15.5) < 1) & (Y > 14)
    green = paint(0.25 + 0.35 * leaves + 0.15 * (X > 15) + 0.05 * noise(rng, 8), MOSS, leaves | stalk)
    right, down = X - 15.5, Y - 11.5
    radius, lobes = np.hypot(right, down), np.cos(5 * np.arctan2(right, -down))
    petals = paint(0.1 + 0.1 * radius + 0.18 * lobes - 0.025 * down, "7d1620 b3232a d93a30 f0624a")
    heart = paint(0.6 - 0.2 * down, "b87a1e f0c040")
    return over(radius < 1.7, heart, over(radius < 5.2 + 1.1 * lobes, petals, green))


def draw(painter: Painter) -> Picture:
    """Seeds by name, so that changing one picture leaves the others as they are."""
    return painter(np.random.default_rng(zlib.crc32(painter.__name__.encode())))


def main() -> None:
    folder = Path(__file__).resolve().parent.parent / "assets" / "textures"
    folder.mkdir(exist_ok=True)
    for painter in PAINTERS:
        texels = np.round(draw(painter)).astype(np.uint8)
        Image.fromarray(texels).save(folder / f"{painter.__name__}.png", optimize=True)


if __name__ == "__main__":
    main()
