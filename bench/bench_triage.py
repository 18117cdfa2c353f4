"""What a triage costs a service whose clients ask as fast as they can."""

import runpy
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from measure import ROOT, each_round, jdk, run, table

SERVICES = runpy.run_path(str(ROOT / "tests/attach/services.py"))
WARM_UP_SECONDS = 30
HEADS = ["Requests a second", "By requests", "By the clients' work"]
JVMS = [(17, False), (25, False), (25, True)]  # the version, and whether a virtual thread has run


class Rates(NamedTuple):
    """For each second. A host that slows the whole machine changes only the first."""

    requests: float
    client_ticks: float


def cpu_ticks(pid: int) -> int:
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(after_name[11]) + int(after_name[12])  # utime and stime


def rates_during(service: Any, command: list[str]) -> Rates:
    requests, ticks = service.ask_for("none"), cpu_ticks(service.load.pid)
    seconds = run(command).seconds
    requests, ticks = service.ask_for("none") - requests, cpu_ticks(service.load.pid) - ticks
    return Rates(requests / seconds, ticks / seconds)


def slowdown(plain: list[float], watched: list[float]) -> str:
    """Each triage lies between two plain stretches, so that drift cancels."""
    ratios = sorted((plain[i] + plain[i + 1]) / 2 / rate for i, rate in enumerate(watched))
    quarter = len(ratios) // 4
    return f"{median(ratios):.2f}× ({ratios[quarter]:.2f} to {ratios[-1 - quarter]:.2f})"


def slowdowns(plain: list[Rates], watched: list[Rates]) -> list[str]:
    return [
        slowdown([r.requests for r in plain], [r.requests for r in watched]),
        slowdown([r.client_ticks for r in plain], [r.client_ticks for r in watched]),
    ]


def settled_rates(service: Any, agent: str, options: str) -> Rates:
    """The JIT gets a few seconds to compile the changed methods again."""
    run([str(ROOT / "scripts/attach"), str(service.pid), agent, options])
    time.sleep(4)
    return rates_during(service, ["sleep", "6"])


def rates_without_and_with(
    name: str, agent: str, options: str, *flags: str
) -> tuple[list[Rates], list[Rates]]:
    """Starts and stops an agent in turns, in the service of that name."""
    with tempfile.TemporaryDirectory() as scratch:
        SERVICES["compile_services"](jdk() / "bin/javac", scratch)
        java = jdk() / "bin/java"
        with SERVICES["serving"](name, java, scratch, Path(scratch), 0, flags) as service:
            time.sleep(WARM_UP_SECONDS)
            plain, watched = [rates_during(service, ["sleep", "6"])], []
            for _ in each_round(7):
                watched.append(settled_rates(service, agent, f"{options},file={scratch}/out.txt"))
                plain.append(settled_rates(service, agent, "stop"))
    return plain, watched


def figures_of(service: Any) -> list[str]:
    triage, rest = [str(ROOT / "scripts/attach"), str(service.pid), "triage"], ["sleep", "10"]
    plain, watched = [rates_during(service, rest)], []
    for _ in each_round(7):
        watched.append(rates_during(service, triage))
        plain.append(rates_during(service, rest))
    return [f"{median(r.requests for r in plain):,.0f}", *slowdowns(plain, watched)]


def row(name: str, version: int, is_virtual: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        SERVICES["compile_services"](jdk() / "bin/javac", scratch)
        java = jdk(version) / "bin/java"
        with SERVICES["serving"](name, java, scratch, Path(scratch), 0) as service:
            service.ask_for("virtual" if is_virtual else "none")
            time.sleep(1)
            service.ask_for("none")
            time.sleep(WARM_UP_SECONDS)
            figures = figures_of(service)
            has_parkers = "libparkers" in Path(f"/proc/{service.pid}/maps").read_text()
    return [f"{name}, JDK {version}" + (", with parkers" if has_parkers else ""), *figures]


def requests() -> None:
    rows = [row(name, *jvm) for name, jvm in product(("jetty", "zookeeper"), JVMS)]
    table("Slowdown", HEADS, rows)


PARTS = [requests]
