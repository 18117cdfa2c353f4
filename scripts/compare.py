#!/usr/bin/env python3
"""Writes a flame graph of the later profile, coloured by its growth since the earlier one."""

import argparse
import json
import re
import runpy
import sys
from pathlib import Path
from typing import Any

JOIN = Path(__file__).resolve().parent.parent / "agent_util/profile/flame/join.py"


def read(path: Path) -> Any:
    """A page's profile, or the text of collapsed stacks. The page takes either."""
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    if re.match(r"\s*<!doctype html", text, re.I):
        found = re.search(r'<script id="profile"[^>]*>([^<]+)<', text)
        if not found:
            raise ValueError("it is a web page, but holds no whole profile")
        return json.loads(found[1])
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not re.fullmatch(r".+ [0-9]+\s*", line):
            raise ValueError(f"it is not a page, and line {number} is not a stack and a weight")
    return text


def fill(page: str, element: str, data: object) -> str:
    """Only a '<' could end the element early."""
    tag = f'<script id="{element}" type="application/json">'
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return page.replace(tag, tag + text, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=Path, help="a page, or collapsed stacks")
    parser.add_argument("later", type=Path, help="the same")
    parser.add_argument("output", type=Path, help="the page to write")
    args = parser.parse_args()

    profiles = []
    for path in args.earlier, args.later:
        try:
            profiles.append(read(path))
        except (OSError, ValueError) as error:
            sys.exit(f"Cannot read {path}: {getattr(error, 'strerror', error)}")
        if args.output.exists() and args.output.samefile(path):
            sys.exit(f"The output would replace {path}")
    for field in "unit", "counts":
        units = [data[field] for data in profiles if isinstance(data, dict) and field in data]
        if len(set(units)) > 1:
            sys.exit(f"Cannot compare {units[0]} with {units[1]}")

    page = fill(runpy.run_path(str(JOIN))["whole_page"](), "profile", profiles[1])
    page = fill(page, "baseline", {"file": args.earlier.name, "data": profiles[0]})
    try:
        args.output.write_text(page, "utf-8")
    except OSError as error:
        sys.exit(f"Cannot write {args.output}: {error.strerror}")


if __name__ == "__main__":
    main()
