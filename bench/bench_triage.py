"""What a triage costs a service whose clients ask as fast as they can."""

import runpy
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

from measure import ROOT, each_round, jdk, run, table

SERVICES = runpy.run_path(str(ROOT / "tests/attach/services.py"))
WARM_UP_SECONDS, SECONDS = 30, 10
JVMS = [
    ("JDK 17", 17, []),
    ("JDK 25", 25, []),
    ("JDK 25, with parkers", 25, ["-Dshop.virtual=true"]),
]


def rate(service: Any, command: list[str]) -> float:
    """Requests a second, while the command runs."""
    before = service.ask_for("none")
    seconds = run(command).seconds
    return float(service.ask_for("none") - before) / seconds


def ratios_of(service: Any) -> tuple[float, list[float]]:
    """Each triage lies between two plain stretches, so that drift cancels."""
    triage = [str(ROOT / "scripts/attach"), str(service.pid), "triage"]
    plain, ratios = [rate(service, ["sleep", str(SECONDS)])], []
    for _ in each_round(7):
        watched = rate(service, triage)
        plain.append(rate(service, ["sleep", str(SECONDS)]))
        ratios.append((plain[-2] + plain[-1]) / 2 / watched)
    return median(plain), ratios


def requests() -> None:
    rows = []
    for name, (label, version, flags) in product(("jetty", "zookeeper"), JVMS):
        java = jdk(version) / "bin/java"
        with tempfile.TemporaryDirectory() as scratch:
            SERVICES["compile_services"](jdk() / "bin/javac", scratch)
            with SERVICES["serving"](name, java, scratch, Path(scratch), 0, flags) as service:
                time.sleep(WARM_UP_SECONDS)
                plain, ratios = ratios_of(service)
        ordered, quarter = sorted(ratios), len(ratios) // 4
        spread = f"{ordered[quarter]:.2f} to {ordered[-1 - quarter]:.2f}"
        rows.append(
            [
                f"{name}, {label}",
                f"{plain:,.0f}",
                f"{median(ratios):.2f}×",
                spread,
                f"{ratios[0]:.2f}×",
            ]
        )
    table("Time for a request", ["Requests a second", "Triage", "Middle half", "The first"], rows)


PARTS = [requests]
