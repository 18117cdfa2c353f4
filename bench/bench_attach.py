"""What attaching again and again leaves behind, with probes in every class."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from measure import BUILD, CLASSES, H2, RHINO, ROOT, Workload, java, run, shortened, table

EVERYWHERE = {"mtrace": "", "heapTracker": "exact"}
# From a file, Rhino gets slower with each round even when it is left alone.
WARM = {"A quarter of Rhino": shortened(RHINO, 4), "H2": H2}


class Service:
    """A JVM that runs a workload on request. Its heap is resident, so what grows is native."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process, self.pid = process, str(process.pid)
        self.seconds_of_round()

    def seconds_of_round(self) -> float:
        assert self.process.stdout
        return float(next(line for line in self.process.stdout if line.startswith("round"))[6:])

    def work(self) -> float:
        print(file=self.process.stdin, flush=True)
        return self.seconds_of_round()

    def warm_time(self) -> float:
        return median([self.work() for _ in range(6)][3:])

    def visit(self, name: str, options: str) -> float:
        """Attaches for one round, and returns the seconds that the start and the stop took."""
        attach = [str(ROOT / "scripts/attach"), self.pid, name]
        start, stop = [*attach, f"{options},file=/dev/null"], [*attach, "stop"]
        if name == "floor":
            library = f"{BUILD}/bench/libbareRetransform.so"
            start = stop = ["jattach", self.pid, "load", library, "true"]
        seconds = run(start).seconds
        self.work()
        return seconds + run(stop).seconds

    def megabytes(self) -> float:
        for command in "GC.run", "System.trim_native_heap":
            run(["jattach", self.pid, "jcmd", command])
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024


@contextmanager
def serving(workload: Workload) -> Iterator[Service]:
    _, jar, *main = workload.args
    heap = ["-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"]
    command = java(*heap, "-cp", f"{jar}:{CLASSES}", "Rounds", *main)
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, text=True) as process:
        yield Service(process)


def memory() -> None:
    cases = [(name, own + more) for name, own in EVERYWHERE.items() for more in ("", ",dormant")]
    rows = []
    for name, options in [*cases, ("floor", "")]:
        with serving(shortened(RHINO, 100)) as service:
            sizes = []
            for _ in range(2):
                seconds = [service.visit(name, options) for _ in range(10)]
                sizes.append(service.megabytes())
        growth = (sizes[1] - sizes[0]) / 10
        title = f"{name} {options.strip(',')}"
        rows.append([title, f"{growth:+.1f} MB", f"{median(seconds):.2f} s"])
    table("Attaches 11 to 20", ["Memory for each", "Start and stop"], rows)


def again() -> None:
    rows = []
    for title, workload in WARM.items():
        with serving(workload) as service:
            before, row = service.warm_time(), [title]
            attach = [str(ROOT / "scripts/attach"), service.pid, "mtrace"]
            for _ in range(2):
                run([*attach, "file=/dev/null"])
                row.append(f"{service.warm_time() / before:.2f}×")
                run([*attach, "stop"])
        rows.append(row)
    table("mtrace, every class", ["First attach", "Second attach"], rows)


def dormant() -> None:
    rows = []
    for title, workload in WARM.items():
        row = [title]
        for name, options in EVERYWHERE.items():
            with serving(workload) as service:
                before = service.warm_time()
                service.visit(name, f"{options},dormant")
                row.append(f"{service.warm_time() / before:.2f}×")
        rows.append(row)
    table("With dormant probes", list(EVERYWHERE), rows)


PARTS = [memory, again, dormant]
