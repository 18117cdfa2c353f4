"""Writes the C table of the agents that can attach, with the questions that the README gives them.

Usage: catalog.py [README] OUTPUT. Without a README the table is empty.
"""

import json
import re
import sys
from pathlib import Path


def agents(readme: Path) -> list[tuple[str, str]]:
    rows = re.findall(r"\| ([^|]+) \| \[(\w+)\]\(\2/README.md\) \|", readme.read_text("utf-8"))
    return [
        (name, question.replace("`", ""))
        for question, name in rows
        if "Agent_OnAttach" in (readme.parent / name / f"{name}.c").read_text("utf-8")
    ]


def main() -> None:
    lines = ['#include "catalog.h"', "const struct catalog_entry catalog[] = {"]
    for name, question in agents(Path(sys.argv[1])) if sys.argv[2:] else []:
        lines.append(f"    {{{json.dumps(name)}, {json.dumps(question)}}},")
    lines += ["    {0},", "};", ""]
    Path(sys.argv[-1]).write_text("\n".join(lines), "utf-8")


main()
