"""heapTracker's stacks from the calling context are those of a walk for every object."""

import re
from collections import Counter
from pathlib import Path

import pytest
from harness import agent, records

ROUNDS = 6000


def sites(jdk, options, wanted, *args):
    flag = agent("heapTracker", f"maxDump=1000000,file=out.json,{options}")
    assert "missing from" not in jdk.run("-Xmx256m", "-Xverify:all", flag, *args).stderr
    found = Counter()
    for site in records(Path("out.json"))[-1]["sites"]:
        stack = tuple((f["class"], f["method"], f["line"], f["bci"]) for f in site["stack"])
        if stack and wanted(site["class"], stack[0][0]):
            where = re.sub(r"Lambda.*", "", site["class"]), site["flavor"], stack
            found[where, "objects"] += site["allocated_objects"]
            found[where, "bytes"] += site["allocated_bytes"]
    return found


def in_contexts(kind, allocator):
    return "Contexts" in allocator and re.match(r"LContexts|\[+J|\[B", kind)


@pytest.mark.jdks(8, 21, 25)
def test_hard_cases(jdk, threads):
    depth = 4 if jdk.version in (11, 21) else 6  # hprof's default, and heapTracker's
    args = ["-XX:-DoEscapeAnalysis", "Contexts", *threads]
    walked, kept = (sites(jdk, f"depth={depth},{way}", in_contexts, *args) for way in ("walk", ""))
    totals = Counter()
    for ((kind, _, stack), unit), count in kept.items():
        totals[kind, stack[0][1], unit] += count
    assert totals["LContexts$Made;", "run", "objects"] == 4 * (2 * ROUNDS + 3)
    assert totals["LContexts$Derived;", "fail", "objects"] == 4 * ROUNDS
    assert totals["LContexts;", "work", "objects"] == 4 * ROUNDS
    # The names of classes are arrays too, and the JVM loads a few at other moments.
    for found in walked, kept:
        for key in [key for key in found if key[0][0] == "[B" and key[0][2][0][1] != "constant"]:
            del found[key]
    assert kept == walked


def test_real_programs(jdk, real_program):
    def is_own(kind, allocator):
        return "Lorg/" in kind

    # The JIT removes allocations, and not the same ones in each run.
    args = ["-XX:TieredStopAtLevel=1", *real_program]
    walked, kept = (sites(jdk, way, is_own, *args) for way in ("walk", ""))
    assert len(walked) > 1000 and kept == walked


@pytest.mark.parametrize("name, options", [("heapTracker", "probes"), ("hprof", "probes=y")])
@pytest.mark.jdks(17, 25)
def test_probes_on_request_leave_the_sampler_free(jdk, name, options):
    if jdk.version < 17:
        pytest.skip("there is no choice before JDK 17")
    second = agent("heapTracker", "file=out.json") if name == "hprof" else agent("hprof")
    assert "another agent holds" not in jdk.run(agent(name, options), second, "Frames").stderr
    assert "another agent holds" in jdk.run(agent(name), second, "Frames").stderr


@pytest.mark.jdks(17, 21, 25)
def test_probes_count_what_the_event_does(jdk):
    if jdk.version < 17:
        pytest.skip("there is no choice before JDK 17")

    def is_made(kind, allocator):
        return kind == "LContexts$Made;"

    args = ["-XX:-DoEscapeAnalysis", "Contexts"]
    by_event, by_probes = (sites(jdk, way, is_made, *args) for way in ("walk", "probes"))
    assert len(by_event) > 10 and by_probes == by_event


@pytest.mark.every_jdk
def test_a_frame_without_probes_is_not_lost(jdk, launch):
    """The relay is a lambda that was linked before the attach, so it cannot get probes."""
    shown = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+ShowHiddenFrames"]
    jvm = launch(jdk, "-Xmx256m", *shown, "Relays")
    jvm.attach("heapTracker", "exact,depth=2,maxDump=1000000,format=json")
    jvm.tell("go")
    result = jvm.attach("heapTracker", "stop")
    items = [s for s in records(result.stdout)[0]["sites"] if s["class"] == "LRelays$Item;"]
    callers = {site["stack"][1]["method"]: site["allocated_objects"] for site in items}
    assert callers == {"call": 990, "run": 10}
