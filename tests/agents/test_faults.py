"""Programs on which a report is easily missing or wrong. tests/java/faults has their answers."""

import os
import re
from pathlib import Path

import pytest
from harness import agent, records

UTF8 = {**os.environ, "LC_ALL": "C.UTF-8"}


def live(report, name):
    rows = report.get("classes") or report["sites"]
    return sum(r.get("objects", r.get("live_objects")) for r in rows if r["class"] == name)


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1"])
@pytest.mark.every_jdk
def test_a_critical_region_hides_no_garbage(jdk, collector):
    flags = ["-Xmn100m", f"-XX:+Use{collector}GC", agent("heapViewer", "max=9999,file=out.json")]
    jdk.run(*flags, "CriticalRegion")
    (report,) = records(Path("out.json"))
    assert report["collected"] and live(report, "LCriticalRegion$Dead;") == 0


@pytest.mark.parametrize("collector", ["Serial", "G1"])
def test_main_dies_with_a_full_heap(jdk, collector):
    flags = [agent("heapViewer", "file=viewer.json"), agent("gctest", "quiet,file=gc.json")]
    if jdk.version >= 11:
        flags.append(agent("heapTracker", "sample=64k,file=tracker.json"))
    result = jdk.run("-Xmx16m", f"-XX:+Use{collector}GC", *flags, "DiesOfOom", status=1)
    # In such an exit, -Xcheck:jni can look at the signal handlers after the JVM has freed its list.
    assert "ERROR" not in result.stderr and result.stdout.partition("Warning: SIG")[0] == ""
    reports = [records(path)[-1] for path in sorted(Path().glob("*.json"))]
    assert [report["cause"] for report in reports] == ["exit"] * len(flags)
    assert all(live(report, "LDiesOfOom$Node;") > 400_000 for report in reports[1:])


@pytest.mark.parametrize("name", ["heapViewer", "heapTracker"])
def test_on_oom_says_when_the_jvm_exits_first(jdk, name):
    env = {**os.environ, "JAVA_TOOL_OPTIONS": "-XX:+ExitOnOutOfMemoryError"}
    flag = agent(name, "onOOM,file=out")
    assert "onOOM cannot report" in jdk.run(flag, "Frames", env=env).stderr
    assert "onOOM" not in jdk.run("-XX:-ExitOnOutOfMemoryError", flag, "Frames", env=env).stderr


def test_a_filter_with_a_character_beyond_u_ffff(jdk):
    result = jdk.run(agent("mtrace", "include=*Names.\U00020bb7"), "WideNames", env=UTF8)
    assert "Class WideNames 7 calls" in result.stdout and result.stderr == ""


@pytest.mark.every_jdk
def test_lambdas_are_named_alike_in_every_run(jdk):
    """The flags show the frames of lambdas, which the JVM mostly hides."""
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+ShowHiddenFrames"]
    flags.append(agent("heapTracker", "depth=20,allocated,file=heap.collapsed"))
    jdk.run(*flags, agent("waiters", "file=blocks.collapsed"), "OldStalls", input="\n")
    blocks, heap = Path("blocks.collapsed").read_text(), Path("heap.collapsed").read_text()
    assert ";OldStalls$$Lambda.run;" in blocks and ";OldStalls$$Lambda " in heap
    assert not re.search(r"\$\$Lambda\$\d|\.0x[\da-f]+|\.\d{5}", blocks + heap)
