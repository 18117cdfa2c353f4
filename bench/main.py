"""Runs the chosen benchmarks. Each bench_AGENT.py lists its functions in PARTS."""

import importlib
import sys
from pathlib import Path
from typing import Callable


def main(wanted: list[str]) -> None:
    parts: dict[str, Callable[[], None]] = {}
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        for part in importlib.import_module(path.stem).PARTS:
            parts[f"{path.stem.removeprefix('bench_')}.{part.__name__}"] = part
    for choice in wanted or parts:
        chosen = [name for name in parts if choice in (name, name.split(".")[0])]
        if not chosen:
            sys.exit(f"No benchmark {choice}. There are: {' '.join(parts)}")
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
