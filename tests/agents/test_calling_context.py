"""heapTracker's stacks from the calling context are those of a walk for every object."""

import re
from collections import Counter
from pathlib import Path

import pytest
from harness import REAL_PROGRAMS, agent, command, records

ROUNDS = 6000


def sites(jdk, options, wanted, *args):
    flag = agent("heapTracker", f"maxDump=1000000,file=out.json,{options}")
    assert "missing from" not in jdk.run("-Xmx256m", "-Xverify:all", flag, *args).stderr
    found = Counter()
    for site in (site for report in records(Path("out.json")) for site in report["sites"]):
        stack = tuple((f["class"], f["method"], f["line"], f["bci"]) for f in site["stack"])
        if stack and wanted(site["class"], stack[0][0]):
            where = re.sub(r"Lambda.*", "", site["class"]), site["flavor"], stack
            found[where, "objects"] += site["allocated_objects"]
            found[where, "bytes"] += site["allocated_bytes"]
    return found


def in_contexts(kind, allocator):
    return "Contexts" in allocator and re.match(r"LContexts|\[+J|\[B", kind)


def without_names(found):
    """The names of classes are arrays too, and the JVM loads a few at other moments."""
    return {k: n for k, n in found.items() if k[0][0] != "[B" or k[0][2][0][1] == "constant"}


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
    assert without_names(kept) == without_names(walked)


def test_real_programs(jdk, real_program):
    def is_own(kind, allocator):
        return "Lorg/" in kind

    # The JIT removes allocations, and not the same ones in each run.
    args = ["-XX:TieredStopAtLevel=1", *real_program]
    walked, kept = (sites(jdk, way, is_own, *args) for way in ("walk", ""))
    assert len(walked) > 1000 and kept == walked


@pytest.mark.jdks(21)
def test_the_hook_counts_the_hard_cases(jdk, threads):
    ways = "probes,walk", "live=n"
    walked, counted = (sites(jdk, way, in_contexts, "Contexts", *threads) for way in ways)
    assert len(walked) > 50 and without_names(counted) == without_names(walked)


def test_the_hook_counts_a_real_program(newest_jdk):
    def is_own(kind, allocator):
        return "Lorg/" in kind

    args, _ = REAL_PROGRAMS["rhino"]
    walked, counted = (sites(newest_jdk, way, is_own, *args) for way in ("probes,walk", "live=n"))
    assert len(walked) > 1000 and counted == walked


@pytest.mark.jdks(8, 25)
def test_intervals_of_many_threads_add_up(jdk, threads):
    def is_made(kind, allocator):
        return allocator == "Throng" and "Thread" not in kind

    # The sizes of arrays are worked out in Java, so each run has another layout.
    layout = "-XX:+UseCompactObjectHeaders" if threads else "-XX:-UseCompressedOops"
    args = ["-XX:+IgnoreUnrecognizedVMOptions", layout, "Throng", *threads]
    args.insert(0, f"-XX:ObjectAlignmentInBytes={16 if jdk.version == 8 else 8}")
    walked, counted = (
        # While its constructor runs, an object is at a site of one frame.
        {key: n for key, n in sites(jdk, way, is_made, *args).items() if len(key[0][2]) > 1}
        for way in ("live=n,walk", "live=n,delta,period=20ms")
    )
    items = {
        stack[1][1]: count
        for ((kind, _, stack), unit), count in counted.items()
        if (kind, unit) == ("LThrong$Item;", "objects")
    }
    assert items == {"first": 20000, "second": 10000} and counted == walked


@pytest.mark.jdks(17, 25)
def test_concatenation_and_a_method_too_long_for_all_its_sites(jdk):
    """Both leave gaps in the context. The two operands are reached by different method handles."""
    calls = "".join(f"make{i % 20}();" for i in range(1000))
    methods = "".join(f"static void make{i}() {{ kept = new Holes(); }}" for i in range(20))
    Path("Holes.java").write_text(
        f"public class Holes {{ static Object kept; {methods} static void run() {{ {calls} }}"
        "public String toString() { return new String(); }"
        "public static void main(String[] args) { for (int i = 0; i < 3000; i++) {"
        'kept = "a" + i; kept = "b" + i; kept = new Holes() + "c" + new Holes();'
        "if (i < 10) run(); } } }"
    )
    command(jdk.tool("javac"), "Holes.java")

    def is_made(kind, allocator):
        return allocator == "Holes" or "StringConcatHelper" in allocator and "String;" in kind

    walked, counted = (
        sites(jdk, way, is_made, "-cp", ".", "Holes") for way in ("live=n,walk", "live=n")
    )
    assert len(walked) > 2000 and counted == walked


def counts_by_line(jdk, options, kind, caller, *args):
    """The objects of a type, by the line of a method in their stacks."""
    counts = Counter()
    for ((_, _, stack), unit), count in sites(jdk, options, lambda k, _: k == kind, *args).items():
        for _, method, line, _ in stack:
            if unit == "objects" and method == caller:
                counts[line] += count
    return sorted(counts.values())


@pytest.mark.jdks(8)
def test_a_quiet_method_that_is_also_called_through_an_interface(jdk):
    """On JDK 8, String.charAt makes its exception itself."""
    if jdk.version > 8:
        pytest.skip("later JDKs make the exception in a helper")
    thrown = "Ljava/lang/StringIndexOutOfBoundsException;"
    assert counts_by_line(jdk, "live=n", thrown, "twoWays", "Quiet", "twoWays") == [1000, 1000]


def test_an_exception_from_a_quiet_method(newest_jdk):
    """java.util.Random is specified, so its seed makes the numbers certain."""
    found = sites(newest_jdk, "live=n,depth=2", lambda k, _: k == "LQuiet;", "Quiet", "catching")
    callers = {where[2][1][1]: count for (where, unit), count in found.items() if unit == "objects"}
    assert callers == {"rare": 250_451, "common": 2_249_549}


def test_a_long_method_keeps_room_for_its_clones(newest_jdk):
    calls = "".join(f"rest{i % 100}();" for i in range(1000)) + "kept = kept.clone();" * 40
    methods = "".join(f"static void rest{i}() {{}}" for i in range(100))
    Path("Clones.java").write_text(
        f"public class Clones {{ static int[] kept = {{}}; {methods}"
        f"public static void main(String[] args) {{ {calls} }} }}"
    )
    command(newest_jdk.tool("javac"), "Clones.java")
    assert counts_by_line(newest_jdk, "live=n,depth=2", "[I", "main", "-cp", ".", "Clones") == [40]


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
