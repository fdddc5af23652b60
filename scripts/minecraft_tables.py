#!/usr/bin/env python3
"""Writes the tables of facts about Minecraft's blocks and biomes, from the npm package minecraft-data.

npm pack minecraft-data && tar xzf minecraft-data-*.tgz
scripts/minecraft_tables.py package
"""

import argparse
import json
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

TABLES = Path(__file__).resolve().parent.parent / "src/formats/minecraft"
# The releases that changed the set of blocks or their properties.
RELEASES = """1.14.4 1.15.2 1.16.2 1.17 1.18 1.19 1.19.3 1.19.4 1.20 1.20.2 1.20.3 1.20.5
1.21.3 1.21.4 1.21.5 1.21.6 1.21.9 1.21.11 26.1"""
# Older lists give only the number of an integer's values. These count from one, and all others from zero.
FROM_ONE = {"layers", "delay", "eggs", "pickles", "candles", "flower_amount", "segment_amount"}


def load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def values_of(block: str, state: dict[str, Any]) -> list[str]:
    if state["type"] == "bool":
        return ["true", "false"]
    if "values" in state:
        return [str(value).lower() for value in state["values"]]
    first = int(state["name"] in FROM_ONE or block.endswith(("_leaves", "_cauldron")))
    return [str(first + step) for step in range(state["num_values"])]


def properties_of(block: dict[str, Any]) -> str:
    """Each property with its values, the default first. State ids count with the last property fastest."""
    rest = block["defaultState"] - block["minStateId"]
    properties = []
    for state in reversed(block["states"]):
        values = values_of(block["name"], state)
        rest, default = divmod(rest, len(values))
        values.insert(0, values.pop(default))
        properties.append(f"{state['name']}={'|'.join(values)}")
    return " ".join(sorted(properties))


def block_table(data: Path) -> list[str]:
    numbers = {row["minecraftVersion"]: row.get("dataVersion") for row in load(data / "common/protocolVersions.json")}
    spans: dict[tuple[str, str], list[int]] = defaultdict(list)
    for release in RELEASES.split():
        for block in load(data / release / "blocks.json"):
            spans[block["name"], properties_of(block)].append(numbers[release])
    groups: dict[tuple[int, int, str], list[str]] = defaultdict(list)
    for (name, properties), versions in spans.items():
        groups[min(versions), max(versions), properties].append(name)
    lines = [
        "# A heading gives the first and the last data version of the blocks under it, and their properties.",
        "# The first value of a property is its default.",
    ]
    for (first, last, properties), names in sorted(groups.items()):
        lines.append(f"[{first} {last} {properties}".rstrip() + "]")
        lines.extend(textwrap.wrap(" ".join(sorted(names)), 120))
    return lines


def legacy_table(data: Path) -> list[str]:
    flattened = load(data / "common/legacy.json")["blocks"]
    lines = ["# Each block of 1.12, and the state of 1.13 that its lowest data value became."]
    for block in load(data / "1.12/blocks.json"):
        states = (flattened.get(f"{block['id']}:{value}") for value in range(16))
        state = next(state for state in states if state)
        lines.append(f"{block['name']} {state.removeprefix('minecraft:')}")
    return lines


def id_table(data: Path) -> list[str]:
    lines = ["# Each numeric id and data value of 1.12, and the state of 1.13 that it became."]
    name = ""
    for number, state in load(data / "common/legacy.json")["blocks"].items():
        earlier, name = name, state.partition("[")[0]
        lines.append(f"{number} {state.removeprefix(name if name == earlier and '[' in state else 'minecraft:')}")
    lines.insert(1, "# A state with no name has that of the line before.")
    return lines


def plain(tag: Any) -> Any:
    """NBT without the type that the package writes beside each value."""
    if isinstance(tag, list):
        return [plain(item) for item in tag]
    if not isinstance(tag, dict):
        return tag
    return plain(tag["value"]) if set(tag) >= {"type", "value"} else {key: plain(value) for key, value in tag.items()}


def biome_table(data: Path) -> list[str]:
    registry = "minecraft:worldgen/biome"
    old = plain(load(data / "1.17/loginPacket.json")["dimensionCodec"])[registry]
    new = plain(load(data / RELEASES.split()[-1] / "loginPacket.json")["dimensionCodec"])[registry]["entries"]
    numbers = {biome["name"]: biome["id"] for biome in old}
    biomes = {biome["name"]: biome["element"] for biome in old} | {biome["key"]: biome["value"] for biome in new}
    lines = [
        "# A biome, its number up to 1.17, its temperature and downfall, and what it has in place of their colours."
    ]
    # Plains come first, and then today's biomes: of those with equal colours, the first names them all.
    current = {biome["key"] for biome in new}
    for name in sorted(biomes, key=lambda name: (name != "minecraft:plains", name not in current, name)):
        biome = biomes[name]
        words = [name.removeprefix("minecraft:"), str(numbers.get(name, "-"))]
        words += [f"{biome['temperature']:.3g}", f"{biome['downfall']:.3g}"]
        for key in ["grass_color", "grass_color_modifier", "foliage_color", "dry_foliage_color", "water_color"]:
            if (value := biome["effects"].get(key)) is not None:
                text = f"{value:06x}" if isinstance(value, int) else value.removeprefix("#")
                words.append(f"{key.replace('_color', '')}={text}")
        lines.append(" ".join(words))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", type=Path, help="the unpacked package")
    package: Path = parser.parse_args().package
    version = load(package / "package.json")["version"]
    credit = f"# Written by scripts/minecraft_tables.py from PrismarineJS's minecraft-data {version} (MIT licence)."
    data = package / "minecraft-data/data/pc"
    tables = {
        "states/blocks.txt": block_table,
        "states/legacy.txt": legacy_table,
        "states/ids.txt": id_table,
        "biomes.txt": biome_table,
    }
    for name, table in tables.items():
        (TABLES / name).write_text("\n".join([credit, *table(data), ""]), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
