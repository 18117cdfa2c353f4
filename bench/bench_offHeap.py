import re
import tempfile
import time
from pathlib import Path
from statistics import median

from bench_triage import SERVICES, WARM_UP_SECONDS, Rates, rates_during, slowdown
from measure import (
    BUILD,
    HELLO,
    JARS,
    ROOT,
    WORKLOADS,
    Command,
    agent,
    compare,
    each_round,
    java,
    jdk,
    run,
    samples,
    table,
)
from pauses import Target, load, running


def allocations() -> None:
    program = ["-Xmx256m", "-cp", f"{JARS}/netty-buffer.jar:{JARS}/netty-common.jar"]
    program.append(f"{WORKLOADS}/NativeCost.java")
    commands = {"plain": java(*program), "watched": java(agent("offHeap", "file=out"), *program)}
    nanos: dict[str, dict[str, list[float]]] = {}
    for name, runs in samples(commands, 5).items():
        for work, figure in re.findall(r"^(.*): (\S+) ns$", "".join(r.stdout for r in runs), re.M):
            nanos.setdefault(work, {}).setdefault(name, []).append(float(figure))
    rows = []
    for work, found in nanos.items():
        plain, watched = median(found["plain"]) / 1000, median(found["watched"]) / 1000
        rows.append([work, f"{plain:.2f} µs", f"{watched:.2f} µs", f"{watched / plain:.2f}×"])
    table("Taken and freed", ["No agent", "offHeap", "Ratio"], rows)


def longest_pause(jvm: Target, command: Command, operation: str) -> float:
    """In seconds, of the safepoints of that name which the command causes."""
    start = len(jvm.log())
    jvm.cost_of(*command)
    pattern = rf'Safepoint "{operation}".*Total: (\d+) ns'
    return max(map(int, re.findall(pattern, jvm.log()[start:])), default=0) / 1e9


def pauses_with(buffers: int) -> dict[str, float]:
    bare = ["load", f"{BUILD}/bench/libemptyWalk.so", "true", "tagged"]
    steps = {
        "A bare walk, with the classes tagged": (bare, "HeapIterateOperation"),
        "offHeap's start": (load("offHeap", "file=/dev/null"), r"\w+"),
        "offHeap's report": (load("offHeap", "report"), r"\w+"),
        "offHeap's stop": (load("offHeap", "stop"), r"\w+"),
        "`jcmd GC.class_histogram`": (["jcmd", "GC.class_histogram"], r"\w+"),
    }
    flags = ["-Xms1g", "-Xmx1g", "-XX:+UseG1GC"]
    with running(25, *flags, "BuffersInBigHeap", "2500000", str(buffers)) as jvm:
        rounds = [
            {name: longest_pause(jvm, *step) for name, step in steps.items()} for _ in each_round(5)
        ]
    return {name: median(pauses[name] for pauses in rounds) for name in steps}


def pauses() -> None:
    columns = [pauses_with(1000), pauses_with(1_000_000)]
    bare = next(iter(columns[0]))
    rows = [
        [name, *(f"{1000 * of[name]:.0f} ms, {of[name] / of[bare]:.2f}×" for of in columns)]
        for name in columns[0]
    ]
    table("Longest pause", ["With 1,000 buffers", "With a million"], rows)


def service(name: str) -> None:
    def settled_rates(options: str) -> Rates:
        """The JIT gets a few seconds to compile the changed methods again."""
        run([str(ROOT / "scripts/attach"), str(server.pid), "offHeap", options])
        time.sleep(4)
        return rates_during(server, ["sleep", "6"])

    with tempfile.TemporaryDirectory() as scratch:
        SERVICES["compile_services"](jdk() / "bin/javac", scratch)
        serving = SERVICES["serving"](
            name, jdk() / "bin/java", scratch, Path(scratch), 0, ["-Xmx1g"]
        )
        with serving as server:
            time.sleep(WARM_UP_SECONDS)
            plain, watched = [rates_during(server, ["sleep", "6"])], []
            for _ in each_round(7):
                watched.append(settled_rates(f"period=5s,file={scratch}/out.txt"))
                plain.append(settled_rates("stop"))
    row = [
        name,
        f"{median(r.requests for r in plain):,.0f}",
        slowdown([r.requests for r in plain], [r.requests for r in watched]),
        slowdown([r.client_ticks for r in plain], [r.client_ticks for r in watched]),
    ]
    table("Slowdown", ["Requests a second", "By requests", "By the clients' work"], [row])


def jetty() -> None:
    service("jetty")


def zookeeper() -> None:
    service("zookeeper")


def startup() -> None:
    commands = {"no agent": java(*HELLO), "offHeap": java(agent("offHeap"), *HELLO)}
    compare("Hello world, with the report", commands, rounds=21)


PARTS = [allocations, pauses, jetty, zookeeper, startup]
