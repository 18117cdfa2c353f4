"""heapTracker's live=n."""

import re
from pathlib import Path

import pprof
import pytest
from harness import BUILD, agent, command, records

SAMPLE = ["-cp", BUILD / "heapTracker/sample.jar", "Sample"]
# With this much room, a collection happens only if someone asks for it.
ROOMY = ["-verbose:gc", "-XX:+UseSerialGC", "-Xms400m", "-Xmx400m", "-Xmn300m"]
ROOMY += ["-XX:MetaspaceSize=200m"]


def collections(jvm):
    return len(re.findall(r"Pause (Full|Young)|\[(Full )?GC ", jvm.stdout))


def items(report):
    return sum(s["allocated_objects"] for s in report["sites"] if s["class"] == "LPuppet$Item;")


@pytest.mark.quick
@pytest.mark.every_jdk
def test_exact_counts_force_no_collection(jdk, launch):
    options = "live=n,delta,maxDump=99999,format=json"
    jvm = launch(jdk, *ROOMY, agent("heapTracker", options), "Puppet")
    jvm.tell("keep 70")
    jvm.tell("litter 5000")
    (first,) = records(jvm.attach("heapTracker", "report").stdout)
    jvm.tell("litter 9")
    second = records(jvm.finish())[-1]
    assert (items(first), items(second), collections(jvm)) == (5070, 9, 0)
    assert not [field for row in [first, *first["sites"]] for field in row if "live" in field]
    assert not {"unknown", "before VM_INIT"} & {site["flavor"] for site in first["sites"]}
    weights = [site["allocated_bytes"] for site in first["sites"]]
    assert weights == sorted(weights, reverse=True) and sum(weights) == first["allocated_bytes"]


@pytest.mark.jdks(8, 11, 25)
def test_only_an_attach_with_live_objects_collects(jdk, launch):
    jvm = launch(jdk, *ROOMY, "Puppet")
    for live, expected in ("n", 0), ("y", 2), ("n", 2):
        jvm.attach("heapTracker", f"live={live},include=Puppet.obey,format=json")
        jvm.tell("litter 2000000" if jdk.version > 8 else "litter 9")
        jvm.attach("heapTracker", "report")
        (report,) = records(jvm.attach("heapTracker", "stop").stdout)
        if jdk.version > 8:  # about 61 samples
            assert 500000 < items(report) < 4000000
        else:
            assert (report["estimated"], items(report)) == (False, 9)
        assert ("live_bytes" in report, collections(jvm)) == (live == "y", expected)


def test_a_known_context_takes_no_native_call(newest_jdk):
    """Throng makes 240,000 objects. The native method asks for the size of each that it gets."""
    flags = [agent("jvmtiCheck", "trace,file=calls.txt")]
    flags += [agent("heapTracker", "live=n,file=out.json")]
    newest_jdk.run("-Xmx256m", *flags, "Throng")
    assert records(Path("out.json"))[0]["allocated_objects"] > 240000
    assert 100 < Path("calls.txt").read_text().count("GetObjectSize") < 30000


def test_what_probes_miss_is_one_figure(jdk, launch):
    jvm = launch(jdk, "-Xmx256m", "OldCall")
    jvm.attach("heapTracker", "exact,live=n,delta,format=json")
    jvm.attach("heapTracker", "report")
    jvm.tell("go")
    (busy,) = records(jvm.attach("heapTracker", "report").stdout)
    (idle,) = records(jvm.attach("heapTracker", "stop").stdout)
    assert busy["sites"][0]["allocated_bytes"] == 20_000_000
    assert 40_000_000 <= busy["unseen_bytes"] < 40_100_000 and idle["unseen_bytes"] < 100_000


def test_threads_that_end_during_the_attach_add_nothing_to_that_figure(jdk, launch):
    jvm = launch(jdk, "-Xmx256m", "Leavers")
    jvm.attach("heapTracker", "exact,live=n,depth=1,format=json")
    (report,) = records(jvm.attach("heapTracker", "stop").stdout)
    assert report["unseen_bytes"] < 1_000_000  # the bytes of one thread


def test_the_figure_in_text_and_where_there_is_none(newest_jdk):
    def second_line(*flags):
        flag = agent("heapTracker", "live=n,depth=1")
        return newest_jdk.run("-Xmx256m", *flags, flag, "Frames").stdout.splitlines()[2]

    assert re.fullmatch(r"Not seen: \d+ bytes, by the JVM's own count", second_line())
    assert second_line("--limit-modules=java.base").startswith("Not seen: unknown")


def test_sampling_leaves_the_heap_and_the_classes_alone(newest_jdk, launch):
    def weak_references():
        return int(
            re.search(r"weak refs: (\d+)", command("jattach", jvm.pid, "threaddump").stdout)[1]
        )

    jvm = launch(newest_jdk, agent("jvmtiCheck", "trace,file=calls.txt"), "Puppet")
    jvm.attach("heapTracker", "live=n,sample=16k,file=out.pprof")
    before = weak_references()
    jvm.tell("keep 500000")  # about 500 samples
    assert weak_references() == before
    jvm.attach("heapTracker", "stop")
    jvm.finish()
    calls = (jvm.directory / "calls.txt").read_text()
    assert calls.count("GetStackTrace") > 100
    assert not re.findall("ForceGarbage|FollowRef|Iterate|SetTag|Retransform|Redefine", calls)
    assert "finding (" not in calls


def test_profiles_have_only_what_was_allocated(newest_jdk):
    for name in "out.pprof", "out.collapsed":
        newest_jdk.run(agent("heapTracker", f"live=n,include=Sample,file={name}"), *SAMPLE)
    assert pprof.measures("out.pprof") == "alloc_objects/count alloc_space/bytes[dflt]"
    assert pprof.top("-unit=B", "out.pprof")["Sample.encode"][1] == 160320000
    assert "Sample.encode:23;byte[] 160320000\n" in Path("out.collapsed").read_text()


def test_text(newest_jdk):
    options = "live=n,include=Sample,types,maxDump=1"
    _, row = newest_jdk.run(agent("heapTracker", options), *SAMPLE).stdout.splitlines()
    assert row.startswith(
        " 1: 160320000 bytes 20000 objects allocated  type=[B stack=(LSample;.enc"
    )
