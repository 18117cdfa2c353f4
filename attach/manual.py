"""Completes the installed manual page with each agent's options, as the agent's own help has them.

Usage: manual.py JVMTI_ATTACH PAGE. Under `meson install`, a relative PAGE starts from the prefix.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

MARK = '.\\" The agents and their options go here.\n'


def ask(program: str, *arguments: str) -> str:
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def rows(help_text: str) -> list[tuple[str, str]]:
    """Each option and its description, which begins on the next line if the option is long."""
    return re.findall(r"^  (\w\S*)\s+(.*)", help_text, re.M)


def section(title: str, purpose: str, options: list[tuple[str, str]]) -> str:
    items = (f".TP\n.B {escaped(option)}\n{escaped(meaning)}\n" for option, meaning in options)
    return f".SS {title}\n{escaped(purpose)}\n" + "".join(items)


def agents_part(program: str) -> str:
    names = re.findall(r"^  (\w+)", ask(program, "list").split("\nType ")[1], re.M)
    helps = {name: ask(program, "help", name) for name in names}
    others = [text for name, text in helps.items() if name != "triage"]
    common = [row for row in rows(others[0]) if all(row in rows(text) for text in others)]
    parts = [section("Every agent", "These options are the same for all.", common)]
    for name, text in helps.items():
        purpose = text.splitlines()[0].removeprefix(f"{name}: ")
        own = [row for row in rows(text) if row not in common]
        parts.append(section(name, purpose[0].upper() + purpose[1:], own))
        parts += [f".PP\n{escaped(line)}\n" for line in re.findall(r"^Formats: .*?\.", text, re.M)]
    return "".join(parts)


def main() -> None:
    page = Path(os.environ.get("MESON_INSTALL_DESTDIR_PREFIX", ""), sys.argv[2])
    page.write_text(page.read_text("utf-8").replace(MARK, agents_part(sys.argv[1])), "utf-8")


main()
