import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from bench_triage import HEADS, rates_without_and_with, slowdowns
from measure import (
    BUILD,
    CLASSES,
    REAL,
    JAVAC,
    Command,
    Workload,
    agent,
    compare,
    each_round,
    java,
    jdk,
    table,
)

WAYS = {"The default": "", "`async=n`": "async=n", "`mode=wall`": "mode=wall"}
OTHER_THREADS = {"[JIT compiler]", "[garbage collector]", "[other work of the JVM]", "[cpuSampler]"}
TOP_METHODS = 20

Stack = list[str]  # from the innermost method
Report = dict[str, Any]


def ways(title: str, program: Command, rounds: int, version: int = 25) -> None:
    """An interval of an hour leaves only the cost of the JVM's events about compiled code."""
    commands = {"No agent": java("-Xmx1g", *program, version=version)}
    for name, options in {**WAYS, "Floor: no samples": "interval=1h"}.items():
        flag = agent("cpuSampler", f"file=out.txt,{options}")
        commands[name] = java("-Xmx1g", flag, *program, version=version)
    compare(title, commands, rounds)


def programs() -> None:
    for name, workload in REAL.items():
        ways(name, workload.args, 21)


def idle_threads() -> None:
    path = f"{CLASSES}:{BUILD}/cpuSampler/sample.jar"
    ways("The sample, beside 500 idle threads", ["-cp", path, "BesideIdlers", "500", "Sample"], 7)


def many_methods() -> None:
    for classes in 4_000, 40_000:
        program = ["-cp", CLASSES, "ManyMethods", str(classes)]
        ways(f"{classes:,} classes in one loader, JDK 8", program, 5, version=8)


def services() -> None:
    rows = []
    for name in "jetty", "zookeeper":
        plain, watched = rates_without_and_with(name, "cpuSampler", "mode=cpu")
        rows.append([name, f"{plain[0].requests:,.0f}", *slowdowns(plain, watched)])
    table("Slowdown", HEADS, rows)


def profile(scratch: str, options: str, *args: str, version: int = 25, verbs: str = "") -> Report:
    flag = agent("cpuSampler", f"{options},max=99999,file=out.json")
    command = java("-Xmx1g", flag, *args, version=version)
    subprocess.run(command, cwd=scratch, input=verbs, capture_output=True, text=True, check=True)
    report: Report = json.loads(Path(scratch, "out.json").read_text())
    return report


def known_shares() -> None:
    rows = []
    for loops, title in {"polled": "With safepoints", "inlined": "Inlined and counted"}.items():
        for way in "The default", "`async=n`":
            args = "-XX:+UseSerialGC", "-Xbatch", "-cp", CLASSES, "Splits"
            with tempfile.TemporaryDirectory() as scratch:
                report = profile(scratch, f"{WAYS[way]},under=Splits.{loops}", *args, verbs=loops)
            time = {row["method"]: row["total_ns"] for row in report["methods"]}
            shares = [
                time.get(name, 0) / report["time_ns"] for name in ("seventy", "twenty", "ten")
            ]
            rows.append([title, way, *(f"{share:.1%}" for share in shares)])
    table("Loops", ["Sampler", "70%", "20%", "10%"], rows)


def share_without_stack(args: Command, version: int) -> str:
    lost = total = 0
    for _ in each_round(2):
        with tempfile.TemporaryDirectory() as scratch:
            report = profile(scratch, "interval=1ms,depth=2048", *args, version=version)
        for row in report["stacks"]:
            if row["label"] not in OTHER_THREADS:
                total += row["time_ns"]
                lost += row["time_ns"] if row["remark"] or not row["stack"] else 0
    return f"{lost / total:.1%}"


def lost_stacks() -> None:
    """Of the time of the program's threads: the share with no stack, or without its callers."""
    versions = 8, 11, 17, 21, 25
    cases = {name: (REAL[name].args, oldest) for name, oldest in [("Rhino", 8), ("H2", 11)]}
    cases["Interface calls"] = ["-cp", CLASSES, "Megamorphic", "calls"], 8
    cases["Array copies"] = ["-cp", CLASSES, "Megamorphic", "copies"], 8
    cases["Virtual threads that sleep"] = ["-cp", CLASSES, "AsyncVirtual"], 21
    rows = [
        [name, *(share_without_stack(args, v) if v >= oldest else "" for v in versions)]
        for name, (args, oldest) in cases.items()
    ]
    table("With no whole stack", [f"JDK {version}" for version in versions], rows)


def is_hidden(method: str) -> bool:
    """JFR leaves out the frames of lambdas' classes and of method handles."""
    return "$$Lambda" in method or method.startswith("java.lang.invoke.")


def our_stacks(report: Report) -> list[Stack]:
    """JFR's execution samples are of threads that run Java code, so native methods are left out."""
    return [
        [f"{frame['class_name']}.{frame['method']}" for frame in row["stack"]]
        for row in report["stacks"]
        if row["stack"] and row["stack"][0]["bci"] >= 0
        for _ in range(row["samples"])
    ]


def jfr_stacks(recording: Path) -> list[Stack]:
    options = ["--events", "jdk.ExecutionSample", "--stack-depth", "256"]
    text = subprocess.check_output([jdk() / "bin/jfr", "print", *options, recording], text=True)
    return [
        [line.strip().partition("(")[0] for line in event.splitlines() if "(" in line]
        for event in (part.partition("]\n}")[0] for part in text.split("stackTrace = [")[1:])
    ]


def shares_of(stacks: list[Stack], package: str, is_self: bool) -> dict[str, float]:
    """Among the stacks of the program itself, which JFR's own start-up is not."""
    shown = [[name for name in stack if not is_hidden(name)] for stack in stacks]
    kept = [stack for stack in shown if any(name.startswith(package) for name in stack)]
    counts = Counter(name for stack in kept for name in set(stack[:1] if is_self else stack))
    return {name: count / len(kept) for name, count in counts.items()}


def gap(stacks: list[Stack], jfr: list[Stack], package: str, is_self: bool) -> str:
    """The largest difference in share, among the top methods of either profile."""
    both = [shares_of(each, package, is_self) for each in (stacks, jfr)]
    top = {name for shares in both for name, _ in Counter(shares).most_common(TOP_METHODS)}
    return f"{100 * max(abs(both[0].get(name, 0) - both[1].get(name, 0)) for name in top):.1f}"


def beside_jfr() -> None:
    """All three samplers are in each JVM, so that they see the same compiled code."""
    recorder = "-XX:StartFlightRecording:settings=none,filename=out.jfr"
    recorder += ",+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=3ms"
    rows = []
    warm = Workload(["-cp", CLASSES, "WarmJavac", *JAVAC.args[2:]], JAVAC.package)
    for name, workload in {**REAL, "javac, 100 times": warm}.items():
        found: dict[str, list[Stack]] = {"The default": [], "`async=n`": [], "JFR": []}
        for _ in each_round(8):
            with tempfile.TemporaryDirectory() as scratch:
                copy = Path(scratch, "copy.so")
                copy.write_bytes((BUILD / "cpuSampler/libcpuSampler.so").read_bytes())
                plain = f"-agentpath:{copy}=async=n,interval=4ms,max=99999,file=plain.json"
                flags = plain, recorder, "-XX:FlightRecorderOptions:stackdepth=256"
                report = profile(scratch, "interval=4ms", *flags, *workload.args)
                found["The default"] += our_stacks(report)
                found["`async=n`"] += our_stacks(
                    json.loads(Path(scratch, "plain.json").read_text())
                )
                found["JFR"] += jfr_stacks(Path(scratch, "out.jfr"))
        jfr = found.pop("JFR")
        for way, stacks in found.items():
            gaps = [gap(stacks, jfr, workload.package, is_self) for is_self in (True, False)]
            rows.append([name, way, f"{len(stacks):,} and {len(jfr):,}", *gaps])
    table("Largest gap to JFR, in points", ["Sampler", "Samples", "Self", "Total"], rows)


PARTS = [programs, idle_threads, many_methods, services, known_shares, lost_stacks, beside_jfr]
