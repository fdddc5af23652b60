#!/usr/bin/env python3
"""Writes assets/lighthouse.vox, the model of the Bevy examples. Z is up, as in MagicaVoxel."""

import math
import random
import struct
from pathlib import Path

SIDE, HEIGHT = 48, 58
COLORS = {
    "rock": (112, 110, 108),
    "dark rock": (96, 95, 96),
    "grass": (98, 148, 62),
    "dark grass": (88, 136, 56),
    "white": (236, 232, 222),
    "red": (196, 48, 40),
    "iron": (52, 56, 64),
    "wood": (110, 72, 42),
    "glass": (240, 244, 240),
    "lamp": (255, 190, 80),
}
MATERIALS = {"glass": {"_type": "_glass", "_trans": "0.9"}, "lamp": {"_type": "_emit", "_emit": "0.8", "_flux": "1"}}


def island(x: float, y: float, z: int, chance: random.Random) -> str | None:
    angle = math.atan2(y, x)
    shore = 20 + 1.8 * math.sin(3 * angle + 1) + 1.2 * math.sin(7 * angle)
    top = min(7, int((shore - math.hypot(x, y)) * 1.3 + math.sin(x * 0.9) * math.cos(y * 0.7)))
    if z > top:
        return None
    return chance.choice(["", "dark "]) + ("grass" if z == 7 else "rock")


def tower(x: float, y: float, z: int) -> str | None:
    radius = math.hypot(x, y)
    if 8 <= z < 40 and radius < 7.4 - (z - 8) * 0.08:
        if y < 0 and abs(x) < 1 and z in (21, 22, 23, 32, 33, 34):
            return "iron"
        return "wood" if y < 0 and abs(x) < 2 and z < 14 else ["white", "red"][(z - 8) // 8 % 2]
    if z == 40 and radius < 7.4:
        return "iron"
    if 40 < z < 44 and 6.4 < radius < 7.4 and (z == 43 or min(abs(x), abs(y)) < 1 or abs(x) == abs(y)):
        return "iron"
    if 40 < z < 49 and radius < 4.2:
        return "white" if z < 43 else "glass" if radius > 3 else "lamp" if radius < 2 and 43 < z < 48 else None
    return "red" if z >= 49 and radius < max(5.6 - (z - 49) * 1.1, 1 if z < 56 else 0) else None


def cottage(x: float, y: float, z: int) -> str | None:
    if 8 <= z < 19 - abs(y) and abs(x) < 5 and abs(y) < 5:
        return "iron" if z in (11, 12) and min(abs(x), abs(y)) < 1 else "white"
    return "red" if 19 <= z + abs(y) < 21 and abs(x) < 6 and abs(y) < 6 else None


def chunk(name: bytes, content: bytes, children: bytes = b"") -> bytes:
    return name + struct.pack("<ii", len(content), len(children)) + content + children


def dictionary(entries: dict[str, str]) -> bytes:
    texts = [text.encode() for entry in entries.items() for text in entry]
    return struct.pack("<i", len(entries)) + b"".join(struct.pack("<i", len(text)) + text for text in texts)


def main() -> None:
    chance, numbers = random.Random(1), {name: number for number, name in enumerate(COLORS, 1)}
    voxels = bytearray()
    for z in range(HEIGHT):
        for row in range(SIDE):
            for column in range(SIDE):
                x, y = column + 0.5 - SIDE / 2, row + 0.5 - SIDE / 2
                if name := tower(x + 4, y, z) or cottage(x - 7, y, z) or island(x, y, z, chance):
                    voxels += bytes([column, row, z, numbers[name]])
    # One transform node stands the model on the origin.
    frame = dictionary({"_t": f"0 0 {HEIGHT // 2}"})
    chunks = [
        chunk(b"SIZE", struct.pack("<iii", SIDE, SIDE, HEIGHT)),
        chunk(b"XYZI", struct.pack("<i", len(voxels) // 4) + voxels),
        chunk(b"nTRN", struct.pack("<6i", 0, 0, 1, -1, -1, 1) + dictionary({})),
        chunk(b"nGRP", struct.pack("<4i", 1, 0, 1, 2)),
        chunk(b"nTRN", struct.pack("<6i", 2, 0, 3, -1, 0, 1) + frame),
        chunk(b"nSHP", struct.pack("<5i", 3, 0, 1, 0, 0)),
        chunk(b"RGBA", b"".join(bytes([*color, 255]) for color in COLORS.values()).ljust(1024, b"\xff")),
        *(chunk(b"MATL", struct.pack("<i", numbers[name]) + dictionary(keys)) for name, keys in MATERIALS.items()),
    ]
    file = b"VOX " + struct.pack("<i", 150) + chunk(b"MAIN", b"", b"".join(chunks))
    (Path(__file__).parent.parent / "assets" / "lighthouse.vox").write_bytes(file)


if __name__ == "__main__":
    main()
