import re
from statistics import median

from bench_triage import HEADS, rates_without_and_with, slowdowns
from measure import (
    BUILD,
    HELLO,
    JARS,
    WORKLOADS,
    Command,
    agent,
    compare,
    each_round,
    java,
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
    plain, watched = rates_without_and_with(name, "offHeap", "period=5s", "-Xmx1g")
    row = [name, f"{median(r.requests for r in plain):,.0f}", *slowdowns(plain, watched)]
    table("Slowdown", HEADS, [row])


def jetty() -> None:
    service("jetty")


def zookeeper() -> None:
    service("zookeeper")


def startup() -> None:
    commands = {"no agent": java(*HELLO), "offHeap": java(agent("offHeap"), *HELLO)}
    compare("Hello world, with the report", commands, rounds=21)


PARTS = [allocations, pauses, jetty, zookeeper, startup]
