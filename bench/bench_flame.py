"""The flame graph page with 200,000 frames, in the browsers of the tests."""

import importlib
import random
import runpy
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from measure import ROOT, table

FRAMES, NAMES, ROUNDS = 200_000, 20_000, 3
STEPS = {
    "Zoom": "zoom(state.root.children[0])",
    "Search": "resetZoom(), $('search').value = 'method1', showSearch()",
    "Next match": "goToMatch(1)",
    "Reverse, with the search": "$('view').value = 'reversed', showView()",
    "Table by method": "$('search').value = '', $('view').value = 'methods', showView()",
    "Compare with as many": "$('view').value = 'graph', state.baseline = "
    "readData(JSON.parse($('profile').textContent)), showProfiles()",
}


def write_page(path: Path, frames: int) -> None:
    """A random tree: a frame mostly continues a stack, and sometimes branches from any other."""
    dice = random.Random(1)
    names = ["all", *(f"org.example.Class{i // 10}.method{i % 10}" for i in range(NAMES))]
    nodes = [0, 0, 0]
    for i in range(frames):
        parent = i if dice.random() < 0.8 else dice.randrange(i + 1)
        nodes += [parent, 1 + i % NAMES, dice.choice([0, 0, 0, 1, 100])]
    profile = {"title": "CPU", "unit": "samples", "names": names[: frames + 1], "nodes": nodes}
    script = runpy.run_path(str(ROOT / "scripts/compare.py"))
    empty = runpy.run_path(str(script["JOIN"]))["whole_page"]()
    path.write_text(script["fill"](empty, "profile", profile), "utf-8")


def measure(tab: Any, directory: Path) -> dict[str, float]:
    """Milliseconds by the page's clock."""
    found = {}
    for frames in 30, FRAMES:
        tab.driver.get((directory / f"{frames}.html").as_uri())
        tab.settle()
        found[f"Open {frames:,} frames"] = tab.value("performance.now()")
    for name, step in STEPS.items():
        timed = f"start => ({step}, document.body.offsetHeight, performance.now() - start)"
        found[name] = tab.inside(f"({timed})(performance.now())")
    return found


def page() -> None:
    sys.path.append(str(ROOT / "tests"))
    browser = importlib.import_module("browser")
    columns = []
    with tempfile.TemporaryDirectory() as pages:
        for frames in 30, FRAMES:
            write_page(Path(pages, f"{frames}.html"), frames)
        for name in browser.BROWSERS:
            with browser.started(name) as driver:
                columns.append([measure(browser.Page(driver), Path(pages)) for _ in range(ROUNDS)])
    rows = [
        [step, *(f"{median(run[step] for run in runs):.0f} ms" for runs in columns)]
        for step in columns[0][0]
    ]
    table("Step", [name.title() for name in browser.BROWSERS], rows)


PARTS = [page]
