import os
import re
import shutil
import signal
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from harness import (
    BUILD,
    CLASSES,
    ODD_NAME,
    ODD_NAME_IN_TEXT,
    ROOT,
    agent,
    build_jdk,
    command,
    library,
    records,
    wait_for,
)

ALL = "maxDump=1000000,format=json"
VIEWER = agent("heapViewer", "max=100000,format=json")
ITEM = "LPuppet$Item;"
SAMPLE = ["-cp", BUILD / "heapTracker/sample.jar", "Sample"]
FRAME = r"L[^;]+;\.[^@]+@-?\d+\[[^:]+:\d+\]"
ROW = re.compile(
    r"([ \d]\d): ([ \d]{7,}) bytes ([ \d]{5,}) objects ([ \d]{5,}) live "
    r"(|VM_OBJECT|before VM_INIT|unknown) "
    rf"stack=(?:<empty>|\(({FRAME}(?:,{FRAME})*)\) nframes=([1-6]))"
)


@pytest.fixture(params=["depth=6", "depth=1"])
def depth(request):
    """From JDK 17 on, the first has the JVM's sampler as its source and the second has probes."""
    return request.param


def tracker(options=""):
    return agent("heapTracker", f"{ALL},{options}")


def only_report(result):
    (report,) = records(result.stdout)
    return report


def place(frame):
    return f"{frame['class']}.{frame['method']}"


def sites(report, kind, method=None):
    """Those that allocate a type, anywhere or in one method."""
    found = [site for site in report["sites"] if site["class"] == kind]
    return [s for s in found if not method or s["stack"] and place(s["stack"][0]) == method]


def counts(report, kind, method=None):
    """The objects ever allocated and those live, of the sites that have a stack."""
    found = [site for site in sites(report, kind, method) if site["stack"]]
    return sum(s["allocated_objects"] for s in found), sum(s["live_objects"] for s in found)


def by_class(rows, field):
    found = Counter()
    for row in rows:
        found[row["class"]] += row[field]
    return found


@cache
def bci_of(class_name, method, instruction):
    """What javap says of the class file, which no agent has touched."""
    listing = command(build_jdk().tool("javap"), "-p", "-c", "-cp", CLASSES, class_name).stdout
    code = re.search(rf" {method}\(.*?(\n\n|\n}})", listing, re.S)[0]
    return int(re.search(rf"(\d+): {instruction}", code)[1])


def line_of(path, text):
    lines = (ROOT / path).read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if text in line]
    return number


def needs_sampler(jdk):
    if jdk.version < 11:
        pytest.skip("JDK 8 has no allocation sampler")


@pytest.mark.quick
def test_classic_report_leads_to_the_leak(jdk):
    head, *lines = jdk.run(agent("heapTracker"), *SAMPLE).stdout.splitlines()
    rows = [ROW.fullmatch(line).groups() for line in lines]
    assert head == "Dumping heap trace information"
    assert [int(row[0]) for row in rows] == list(range(1, 21))
    assert rows == sorted(rows, key=lambda row: -int(row[1]))
    assert [row[4] for row in rows].count("before VM_INIT") == 1
    assert all(row[5].count("@") == int(row[6]) for row in rows if row[5])
    new, call = (line_of("heapTracker/Sample.java", text) for text in ("[2000]", "CACHE.put"))
    assert lines[0].startswith(
        " 1: 40320000 bytes 20000 objects 20000 live  "
        f"stack=(LSample;.render@3[Sample.java:{new}],LSample;.serve@26[Sample.java:{call}],"
    )


@pytest.mark.quick
@pytest.mark.every_jdk
def test_frames_are_those_of_the_original_class(jdk, depth):
    report = only_report(jdk.run("-Xverify:all", tracker(depth), "Frames"))
    (box,) = sites(report, "LFrames$Box;")
    expected = [
        ("Frames.pending", 0, line_of("tests/java/cases/Frames.java", "new Box")),
        (
            "Frames.main",
            bci_of("Frames", "main", "invokestatic .*pending"),
            line_of("tests/java/cases/Frames.java", "pending(i)"),
        ),
    ]
    stack = [(place(frame), frame["bci"], frame["line"]) for frame in box["stack"]]
    assert stack == expected[: int(depth[-1])]
    assert (box["flavor"], box["allocated_objects"], box["allocated_bytes"]) == ("", 1000, 16000)
    assert counts(report, "LFrames$Base;", "Frames$Kid.<init>") == (1000, 0)
    # 200 of the constructors throw.
    assert counts(report, "LFrames$Kid;", "Frames.main") == (1000, 0)
    kids = sites(report, "LFrames$Kid;")
    assert sum(site["allocated_bytes"] for site in kids) == 16000
    assert {s["stack"][0]["bci"] for s in kids} == {bci_of("Frames", "main", "new .*Kid")}
    assert "JvmtiHook" not in str([site["stack"] for site in report["sites"]])


@pytest.mark.jdks(8, 17, 25)
def test_allocations_without_a_plain_new(jdk, depth):
    # With -Xbatch, the caller of Arrays.copyOf is sure to be compiled in time.
    report = only_report(jdk.run("-Xbatch", "-Xverify:all", tracker(depth), "Invisible"))
    expected = {f"LInvisible${name};": (1000, 1000) for name in ("Mirror", "Handle", "Ref")}
    expected |= {
        "LInvisible$Twin;": (1001, 1001),
        "[LInvisible$Slot;": (1000, 1000),
        "[[LInvisible$Cell;": (1000, 1000),
        "[LInvisible$Cell;": (3000, 3000),
        "[LInvisible$Hot;": (500001, 2),
    }
    assert {kind: counts(report, kind) for kind in expected} == expected
    assert counts(report, "LInvisible$Twin;", "Invisible$Twin.copy") == (1000, 1000)
    lambdas = {s["class"] for s in report["sites"] if s["class"].startswith("LInvisible$$Lambda")}
    assert max(counts(report, kind) for kind in lambdas) == (1000, 1000)


@pytest.mark.parametrize(
    "options",
    [
        "depth=2",
        "depth=1",
        "depth=2,include=Listeners.listen",
        "depth=1,include=Listeners.",
        "depth=2,include=Listeners.listen,sample=1k",
        "depth=2,stackMemory=1",
    ],
)
@pytest.mark.every_jdk
def test_lambda_is_charged_to_its_line(jdk, options):
    if "sample" in options:
        needs_sampler(jdk)
    report = only_report(jdk.run("-Xverify:all", tracker(options), "Listeners"))
    (site,) = [s for s in report["sites"] if s["class"].startswith("LListeners$$Lambda")]
    source = "tests/java/programs/Listeners.java"
    expected = [
        ("Listeners.listen", bci_of("Listeners", "listen", "invokedynamic"), line_of(source, "->")),
        (
            "Listeners.main",
            bci_of("Listeners", "main", "invokestatic .*listen"),
            line_of(source, "listen(i)"),
        ),
    ]
    overflows = "stackMemory" in options
    stack = [(place(frame), frame["bci"], frame["line"]) for frame in site["stack"]]
    assert stack == expected[: 1 if overflows or "depth=1" in options else 2]
    assert site["flavor"] == ("overflow" if overflows else "VM_OBJECT")
    assert site["live_objects"] == pytest.approx(50000, rel=0.5 if "sample" in options else 0)


@pytest.mark.every_jdk
def test_an_object_made_during_reflection_counts_once(jdk):
    report = only_report(jdk.run("-Xmx256m", tracker("depth=1"), "LoadsInReflection"))
    assert counts(report, "[LLoadsInReflection;") == (20, 20)


def test_fillers_are_not_objects(newest_jdk):
    report = only_report(newest_jdk.run("-XX:+UseSerialGC", tracker(), "Gaps"))
    assert counts(report, "LGaps$Item;", "Gaps.main") == (400000, 384000)
    assert [site["class"] for site in report["sites"] if "/Filler" in site["class"]] == []


def differences(ours, theirs, field):
    a, b = by_class(ours["sites"], f"live_{field}"), by_class(theirs["classes"], field)
    # heapViewer cannot reach what only an invokedynamic instruction holds.
    linkage = Counter({k: n for k, n in a.items() if re.search(r"/invoke/|\$\$Lambda|Concat", k)})
    return (a - b - linkage) + (b - a)


def test_live_objects_under_each_collector(jdk, collector):
    flags = [*collector, "-XX:+DisableExplicitGC"]
    ours, theirs = records(jdk.run(*flags, tracker(), VIEWER, "LiveHeap").stdout)
    assert counts(ours, "LLiveHeap$Leaf;", "LiveHeap.main") == (25000, 5000)
    assert counts(ours, "LLiveHeap$Chain;", "LiveHeap.main") == (100000, 100000)
    assert counts(ours, "LLiveHeap$Junk;", "LiveHeap.main") == (20000, 0)
    assert counts(ours, "LLiveHeap$Faint;") == (300, 0)
    assert ours["live_bytes"] == by_class(ours["sites"], "live_bytes").total()
    # heapViewer's collection is a second one, and frees a little that the first had to keep.
    assert differences(ours, theirs, "objects").total() < theirs["objects"] / 100


@pytest.mark.parametrize("reports", ["", "period=50ms"])
def test_no_survivor_is_lost_in_the_sweeps(jdk, reports):
    last = records(jdk.run(tracker(f"depth=1,include=Waves,{reports}"), "Waves").stdout)[-1]
    assert counts(last, "LWaves$Item;") == (4 * 30 * 5000, 4 * 3 * (5000 + 2500))


def test_request_counts_no_garbage(jdk, collector, launch):
    """Shenandoah lets the flag stop even a collection that JVMTI forces."""
    flags = [*collector, "-XX:+DisableExplicitGC"]
    jvm = launch(jdk, *flags, tracker("include=Puppet.obey"), "Puppet")
    jvm.tell("keep 70")
    jvm.tell("litter 5000")
    os.kill(jvm.pid, signal.SIGQUIT)
    jvm.expect("]}\n")
    assert [counts(report, ITEM) for report in records(jvm.finish())] == [(5070, 70)] * 2


@pytest.mark.parametrize("mode", ["", "probes", "sample=1k"])
def test_a_running_program_shows_no_garbage(jdk, launch, mode):
    if "sample" in mode:
        needs_sampler(jdk)
    jvm = launch(jdk, "-Xmx256m", tracker(f"depth=2,{mode}"), "BusyHeap")
    for _ in range(3):
        report = only_report(jvm.attach("heapTracker", "report"))
        junk = sum(site["live_objects"] for site in sites(report, "LBusyHeap$Junk;"))
        assert junk <= (2 * 65 if "sample" in mode else 2)  # a sample stands for 65 objects
    assert counts(report, "LBusyHeap$Junk;")[0] > 1000


def test_real_programs_agree_with_heapViewer(jdk, real_program):
    _, jar, *main = real_program
    flags = ["-Xverify:all", "-XX:+UseSerialGC", "-XX:MarkSweepAlwaysCompactCount=1"]
    args = [*flags, tracker("depth=1"), VIEWER, "-cp", f"{jar}:{CLASSES}", "Settled", *main]
    ours, theirs = records(jdk.run(*args).stdout)
    # The JVM's own threads run between the two reports. There are some 30,000 objects.
    assert differences(ours, theirs, "objects").total() < 30
    apart = differences(ours, theirs, "bytes")
    assert apart.total() < theirs["bytes"] / 1000, apart
    own = [s for s in ours["sites"] if s["class"].startswith(("Lorg/mozilla/", "Lorg/h2/"))]
    assert len(own) > 100 and all(site["stack"] for site in own)


def test_names_outlive_their_classes(jdk, depth):
    report = only_report(jdk.run(tracker(depth), "Unload"))  # it fails if a loader is pinned
    assert counts(report, "[S", "Unload$Guest.get") == (200, 200)
    assert counts(report, "LUnload$Guest;") == (200, 0)


def test_strict_loaders(jdk, depth):
    report = only_report(jdk.run(tracker(depth), "StrictLoader"))
    assert counts(report, "[J", "StrictLoader$Plugin.step") == (1000, 2)
    assert counts(report, "LStrictLoader$Plugin;") == (2, 2)


@pytest.mark.parametrize("ending, mode", [("exit", "depth=1"), ("halt", ""), ("return", "")])
def test_exit_while_threads_allocate(jdk, ending, mode):
    jdk.run(tracker(f"{mode},period=200ms,file=out.json"), "ExitRace", ending)
    reports = records(Path("out.json"))
    assert [r["cause"] for r in reports] == ["period"] * (len(reports) - 1) + ["exit"]
    assert counts(reports[-1], "LExitRace$Kept;", "ExitRace.marker") == (1000, 1000)


def test_filters_choose_by_the_allocating_method(jdk):
    options = "include=Frames;NoSuchClass,exclude=*.<init>;*.<clinit>;Frames.main"
    result = jdk.run(tracker(options), "Frames")
    report = only_report(result)
    assert {place(site["stack"][0]) for site in report["sites"]} == {"Frames.pending"}
    assert counts(report, "LFrames$Box;") == (1000, 0)
    assert "NoSuchClass" in result.stderr


def test_report_when_the_heap_runs_out(jdk, depth):
    result = jdk.run("-Xmx16m", "-XX:+UseG1GC", tracker(f"onOOM,{depth}"), "DiesOfOom", status=1)
    report = records(result.stdout)[0]
    top = report["sites"][0]
    assert (report["cause"], top["class"]) == ("event", "LDiesOfOom$Node;")
    assert place(top["stack"][0]) == "DiesOfOom.main" and top["live_bytes"] > 8 << 20
    assert "ERROR" not in result.stderr


@pytest.mark.quick
def test_request_and_diff(jdk, launch):
    jvm = launch(jdk, tracker("diff,file=out.json"), "Puppet")
    path = jvm.directory / "out.json"
    steps = [("keep 500", 500, 500), ("keep 7000", 7000, 7500), ("drop 9", -9, 7491)]
    for number, (order, growth, total) in enumerate(steps):
        jvm.tell(order)
        jvm.tell("litter 3000")
        os.kill(jvm.pid, signal.SIGQUIT)
        wait_for(lambda: path.read_bytes().count(b"\n") > number)
        report = records(path)[-1]
        (site,) = sites(report, ITEM)  # the litter's site has not grown
        assert (site["objects_growth"], site["live_objects"]) == (growth, total)
        assert (site["bytes_growth"], report["cause"]) == (16 * growth, "request")
        growths = [site["bytes_growth"] for site in report["sites"]]
        assert growths == sorted(growths, reverse=True)
    jvm.finish()


@pytest.mark.every_jdk
def test_attach_exact_then_by_default_then_exact(jdk, launch):
    jvm = launch(jdk, "Puppet")
    jvm.tell("keep 40")
    jvm.attach("heapTracker", f"{ALL},exact")
    jvm.tell("keep 300")
    jvm.tell("litter 50")
    report = only_report(jvm.attach("heapTracker", "stop"))
    assert counts(report, ITEM, "Puppet.obey") == (350, 300)
    assert [s["live_objects"] for s in sites(report, ITEM) if s["flavor"] == "unknown"] == [40]

    jvm.attach("heapTracker", f"{ALL},include=Puppet")
    jvm.tell("keep 1500000" if jdk.version > 8 else "keep 9")
    report = only_report(jvm.attach("heapTracker", "stop"))
    if jdk.version > 8:  # about 46 samples
        assert (report["estimated"], report["sample"]) == (True, 512 * 1024)
        assert 300000 < counts(report, ITEM, "Puppet.obey")[1] < 3000000
    else:
        assert (report["estimated"], counts(report, ITEM)) == (False, (9, 9))

    jvm.attach("heapTracker", f"{ALL},exact,depth=1,include=Puppet")
    jvm.tell("keep 5")
    assert counts(records(jvm.finish())[-1], ITEM) == (5, 5)


@pytest.mark.every_jdk
def test_estimates_are_within_five_percent(jdk):
    """For each figure, 5% is at least five standard deviations of the sampling."""
    needs_sampler(jdk)
    error = 0.05
    options = tracker("sample=32k,include=Shares")
    report = only_report(jdk.run("-XX:+UseSerialGC", "-Xms800m", options, "Shares", 800))
    assert report["estimated"]
    made = 800 * 512 * 1024
    for method, size in {"tiny": 64, "small": 1024, "medium": 32 << 10, "huge": 2 << 20}.items():
        (site,) = sites(report, "[B", f"Shares.{method}")
        live = made / 2 if method == "medium" else 0
        assert site["allocated_bytes"] == pytest.approx(made, rel=error), method
        assert site["allocated_objects"] == pytest.approx(made / size, rel=error), method
        assert site["live_bytes"] == pytest.approx(live, rel=error), method


@pytest.mark.every_jdk
def test_estimates_where_large_arrays_mix_with_small_objects(jdk):
    """Each site has about 2,000 samples, so 12% is over five standard deviations."""
    needs_sampler(jdk)
    result = jdk.run("-Xmx256m", tracker("sample=512k"), "OutsideTlab")
    report = only_report(result)
    assert not report["biased"] and result.stderr == ""
    for method in "small", "large":
        (site,) = sites(report, "[B", f"OutsideTlab.{method}")
        assert site["allocated_bytes"] == pytest.approx(1e9, rel=0.12)


@pytest.mark.every_jdk
def test_estimates_that_cannot_be_corrected_are_called_biased(jdk):
    needs_sampler(jdk)
    result = jdk.run("--limit-modules=java.base", tracker("sample=512k"), "Frames")
    is_biased = jdk.version < 25
    assert only_report(result)["biased"] == ("estimates are biased" in result.stderr) == is_biased


def test_an_include_without_a_sample_has_still_matched(jdk):
    needs_sampler(jdk)
    result = jdk.run(tracker("sample=1g,include=Frames.pending;Frames.absent"), "Frames")
    assert re.findall(r"include=(\S+) matched no", result.stderr) == ["Frames.absent"]


def test_sampled_stacks_are_deep_and_labelled(jdk):
    needs_sampler(jdk)
    # This allocates 32 MB, since the JVM draws main's first sample at its own interval of 512 KB.
    output = jdk.run(agent("heapTracker", "sample=1k,maxDump=99"), "Branches", 20).stdout
    assert output.splitlines()[1] == "Estimates, from one sample in 1024 bytes"
    assert "nframes=22\n" in output
    assert "biased" not in output


@pytest.mark.every_jdk
def test_sampler_is_missing_or_taken(jdk):
    other = (
        "-agentpath:" + shutil.copy(library("heapTracker"), Path.cwd() / "libother.so").as_posix()
    )
    args = [agent("heapTracker", "sample=512k"), "Frames"]
    if jdk.version == 8:
        assert "sample needs JDK 11 or later" in jdk.run(*args, status=3).stderr
        return
    error = jdk.run(f"{other}=sample=1m", *args, status=3).stderr
    assert "ERROR: Another agent holds the JVM's allocation sampler" in error
    if jdk.version >= 17:
        result = jdk.run(f"{other}=file=other.txt", tracker(), "Frames")
        assert "allocation sampler: using bytecode probes" in result.stderr
        assert counts(only_report(result), "LFrames$Box;") == (1000, 0)
        result = jdk.run(f"{other}=sample=1m,file=other.txt", tracker(), "Frames")
        assert "allocation sampler: using bytecode probes" in result.stderr


def test_depth_and_a_full_table_of_stacks(newest_jdk):
    def run(options):
        result = newest_jdk.run(tracker(options), "Branches", 12)
        found = [s for s in sites(only_report(result), "[I") if "Branches" in str(s["stack"])]
        assert sum(site["live_objects"] for site in found) == 4096
        return Counter((site["flavor"], len(site["stack"])) for site in found), result.stderr

    assert run("depth=3") == ({("", 3): 8}, "")
    assert run("depth=100") == ({("", 14): 4096}, "")
    shapes, warning = run("depth=100,include=Branches,stackMemory=1m")
    assert shapes["overflow", 1] == 2 and 0 < shapes["", 14] < 4096
    assert "the table of stacks is full" in warning


def test_help_is_in_columns(newest_jdk):
    output = newest_jdk.run(agent("heapTracker", "help")).stdout
    assert f"\n  stackMemory=SIZE\n{'':18}native memory" in output
    assert f"\n{'  depth=N':18}frames" in output


def test_types_and_allocated_in_text(newest_jdk):
    output = newest_jdk.run(agent("heapTracker", "types,allocated,maxDump=1"), *SAMPLE).stdout
    _, row = output.splitlines()
    assert row.startswith(
        " 1:    8016 bytes 20000 objects     1 live  allocated=160320000 type=[B "
        "stack=(LSample;.encode@"
    )


@pytest.mark.quick
def test_collapsed_stacks(newest_jdk):
    def stacks(options):
        newest_jdk.run(agent("heapTracker", f"file=out.collapsed,{options}"), *SAMPLE)
        lines = Path("out.collapsed").read_text().splitlines()
        return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}

    leak = "Sample.main;Sample.serve;Sample.render:19;byte[]"
    litter = "Sample.main;Sample.serve;Sample.encode:23;byte[]"
    live, allocated = stacks("maxDump=1"), stacks("allocated")
    assert (live[leak], live[litter]) == (40320000, 8016)
    assert (allocated[leak], allocated[litter]) == (40320000, 160320000)
    assert "before VM_INIT;java.lang.String" in live


def test_odd_names(newest_jdk):
    assert counts(only_report(newest_jdk.run(tracker(), "OddNames")), f"[L{ODD_NAME};") == (7, 7)
    output = newest_jdk.run(agent("heapTracker", "types,maxDump=9999"), "OddNames").stdout
    assert f" type=[L{ODD_NAME_IN_TEXT}; stack=(" in output


@pytest.mark.parametrize(
    "options, message",
    [
        ("sample=1m,exact", "Options sample and exact exclude each other"),
        ("diff,allocated", "Options diff and allocated exclude each other"),
        ("diff,live=n", "Option diff ranks by live bytes, which live=n does not count"),
        ("depth=0", "Option depth must be"),
        ("sample=2g", "Option sample must be"),
    ],
)
def test_bad_options(newest_jdk, options, message):
    Path("kept").write_text("an earlier report")
    result = newest_jdk.run(agent("heapTracker", f"file=kept,{options}"), "Frames", status=3)
    assert result.stderr.startswith(f"ERROR: {message}") and not result.stdout
    assert Path("kept").read_text() == "an earlier report"
