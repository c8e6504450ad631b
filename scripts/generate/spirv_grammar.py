"""Writes the tables that spirv/binary/grammar.hpp declares, from SPIRV-Headers' grammars."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

CORE_OPCODES = 512
MASK_BITS = 16
# Operand kinds after which the position of the rest depends on the words themselves.
TAILS = {
    "LiteralString": "Literals",
    "LiteralContextDependentNumber": "Literals",
    "MemoryAccess": "MemoryOperands",
    "PairIdRefIdRef": "Ids",
    "PairIdRefLiteralInteger": "IdLiteralPairs",
    "PairLiteralIntegerIdRef": "SwitchCases",
    "LiteralSpecConstantOpInteger": "SpecOperation",
}


@dataclass
class Layout:
    id_mask: int = 0
    tail_at: int = 1
    least_words: int = 1
    result_at: int = 0
    tail: str = "Literals"

    def __str__(self) -> str:
        fields = f"{self.id_mask}, {self.tail_at}, {self.least_words}, {self.result_at}"
        return f"{{{fields}, Tail::{self.tail}, true}}"


def layout_of(instruction: Json, with_parameters: set[str]) -> Layout:
    name: str = instruction["opname"]
    operands: list[Json] = instruction.get("operands", [])
    layout = Layout(least_words=1 + sum("quantifier" not in operand for operand in operands))
    for operand in operands:
        kind: str = operand["kind"]
        if kind in TAILS:
            layout.tail = "StringThenIds" if name == "OpEntryPoint" else TAILS[kind]
            break
        if operand.get("quantifier") == "*" or layout.tail_at == MASK_BITS:
            layout.tail = "Ids" if kind.startswith("Id") else "Literals"
            break
        if kind == "IdResult":
            layout.result_at = layout.tail_at
        elif kind.startswith("Id"):
            layout.id_mask |= 1 << layout.tail_at
        layout.tail_at += 1
        if kind in with_parameters:
            takes_ids = kind == "ImageOperands" or name.removesuffix("EXT").endswith("Id")
            layout.tail = "Ids" if takes_ids else "Literals"
            break
    return layout


def names_table(table: str, items: list[Json], value_key: str, name_key: str) -> str:
    rows = [
        (int(item[value_key]), name)
        for item in items
        for name in [item[name_key], *item.get("aliases", [])]
    ]
    rows.sort(key=lambda row: row[0])
    body = "".join(f'  {{{value}, "{name}"}},\n' for value, name in rows)
    return f"constexpr Enumerant {table}[] = {{\n{body}}};\n"


def generate(folder: Path) -> str:
    core: Json = json.loads((folder / "spirv.core.grammar.json").read_bytes())
    glsl: Json = json.loads((folder / "extinst.glsl.std.450.grammar.json").read_bytes())
    kinds = {kind["kind"]: kind.get("enumerants", []) for kind in core["operand_kinds"]}
    with_parameters = {
        kind for kind, values in kinds.items() if any("parameters" in value for value in values)
    }
    layouts = {item["opcode"]: layout_of(item, with_parameters) for item in core["instructions"]}
    core_rows = "".join(f"  {layouts.get(opcode, '{}')},\n" for opcode in range(CORE_OPCODES))
    vendor_rows = "".join(
        f"  {{{opcode}, {layouts[opcode]}}},\n"
        for opcode in sorted(layouts)
        if opcode >= CORE_OPCODES
    )
    return "\n".join(
        [
            f"const Layout kCoreLayouts[kCoreOpcodes] = {{\n{core_rows}}};\n",
            f"constexpr VendorLayout kVendorLayouts[] = {{\n{vendor_rows}}};\n",
            names_table("kOpcodeNames", core["instructions"], "opcode", "opname"),
            names_table("kExtendedNames", glsl["instructions"], "opcode", "opname"),
            names_table("kBuiltinNames", kinds["BuiltIn"], "value", "enumerant"),
            names_table("kCapabilityNames", kinds["Capability"], "value", "enumerant"),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grammars", type=Path, help="the folder spirv/unified1")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    arguments.output.write_text(generate(arguments.grammars), encoding="utf-8")


if __name__ == "__main__":
    main()
