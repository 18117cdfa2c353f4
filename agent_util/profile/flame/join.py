"""Joins the flame graph's files into one page, and writes that as a C array.

Usage: join.py OUTPUT.c
"""

import re
import sys
from pathlib import Path


def read(name: str) -> str:
    return (Path(__file__).parent / name).read_text("utf-8")


def read_code(name: str) -> str:
    """Without indentation, blank lines and lines of comment, since every profile carries a copy."""
    lines = [line.strip() for line in read(name).splitlines()]
    return "".join(f"{line}\n" for line in lines if line and not line.startswith("//"))


def whole_page() -> str:
    style, script = r'<link rel="stylesheet" href="(.+?)">', r'<script src="(.+?)"></script>'
    page = re.sub(style, lambda link: f"<style>\n{read_code(link[1])}</style>", read("page.html"))
    return re.sub(script, lambda link: f"<script>\n{read_code(link[1])}</script>", page)


if __name__ == "__main__":
    lines = whole_page().encode().splitlines(keepends=True)
    numbers = "".join(",".join(map(str, line)) + ",\n" for line in lines)
    Path(sys.argv[1]).write_text(f"const unsigned char agent_flame_page[] = {{\n{numbers}0}};\n")
