"""The programs of tests/java/cases, whose headers give the right answers, in all modes at once."""

import os
from collections import Counter
from pathlib import Path

import pytest
from harness import agent
from hprof_text import Profile, hprof

EVERYTHING = "heap=all,cpu=samples,cpu=times,monitor=y,cutoff=0"

# The calls of methods, and the allocated and live objects of classes.
CASES = {
    "Frames": (
        {f"Frames.{name}": 1000 for name in "loopAtZero dense sparse pending relay gate".split()}
        | {"Frames$Kid.<init>": 1000, "Frames$Base.<init>": 1900, "Frames.locked": 1000},
        {"Frames$Box": (1000, 0), "Frames$Base": (1000, 0), "Frames$Kid": (1000, 0)},
    ),
    "Invisible": (
        {"Invisible.body": 1000, "Invisible.hot": 500000},
        {f"Invisible${name}": (1000, 1000) for name in "Mirror Handle Ref Slot[] Cell[][]".split()}
        | {"Invisible$Twin": (1001, 1001), "Invisible$Hot[]": (500001, 2)}
        | {"Invisible$Cell[]": (3000, 3000)},
    ),
    "StrictLoader": ({"StrictLoader$Plugin.step": 1000}, {"StrictLoader$Plugin": (2, 2)}),
    "Unload": (
        {"Unload$Guest.get": 200, "Unload$Guest.mix": 200000},
        {"Unload$Guest": (200, 0)},
    ),
    "Limits": ({"GenCode.small": 100, "GenBranch.small": 100, "GenStack.small": 100}, {}),
    "ExitRace": ({"ExitRace.marker": 1000}, {"ExitRace$Kept": (1000, 1000)}),
}


def check(profile, calls, objects):
    counted, sites = profile.only("CPU TIME").sum("count"), profile.only("SITES")
    assert {name: counted[name] for name in calls} == calls
    allocated, live, dumped = (
        sites.sum("allocated"),
        sites.sum("live"),
        profile.only("HEAP").objects(),
    )
    assert {name: (allocated[name], live[name]) for name in objects} == objects
    assert {name: (allocated[name], dumped[name]) for name in objects} == objects
    methods = {method for trace in profile.traces.values() for method in trace.methods}
    assert not [method for method in methods if "JvmtiHook" in method]


@pytest.mark.parametrize("case", CASES)
def test_case(jdk, case):
    result = jdk.run(*["-Xverify:all"] * (case == "Frames"), hprof(EVERYTHING), case)
    assert result.stdout == "OK\n"
    profile = Profile()
    check(profile, *CASES[case])
    if case == "Limits":
        counted = profile.only("CPU TIME").sum("count")
        for name in "GenCode", "GenBranch", "GenPool", "GenStack":
            assert counted[f"{name}.run"] == 100 or f"hprof: {name}" in result.stderr
    if case == "Unload":
        rows = [row for row in profile.only("SITES").rows if row.name == "short[]"]
        assert (rows[0].live, profile.traces[rows[0].trace].methods[0]) == (200, "Unload$Guest.get")


@pytest.mark.parametrize("ending", ["halt", "return"])
@pytest.mark.parametrize("mode", ["heap=all,format=b", "cpu=old", "cpu=samples", "monitor=y"])
def test_exit_race_in_each_mode(newest_jdk, mode, ending):
    assert newest_jdk.run(hprof(mode), "ExitRace", ending).stderr.count(" done.\n") == 1


def test_fork_child(newest_jdk):
    env = {**os.environ, "JAVA_TOOL_OPTIONS": agent("hprof", EVERYTHING)}
    newest_jdk.run("ForkChild", env=env)
    profiles = [Profile(path) for path in Path().iterdir()]
    profiles.sort(key=lambda profile: profile.only("SITES").sum("live")["ForkChild$Item"])
    for count, profile in zip([100, 200, 300], profiles, strict=True):
        check(profile, {"ForkChild.work": count}, {"ForkChild$Item": (count, count)})


def test_live_heap(jdk, collector):
    jdk.run(*collector, "-XX:+DisableExplicitGC", hprof("heap=all,cutoff=0"), "LiveHeap")
    # Profile would take seconds over this many lines.
    head, rest = Path("out").read_text().split("HEAP DUMP BEGIN")
    dump, tail = rest.split("HEAP DUMP END\n")
    sites = Profile(head + tail).only("SITES")
    right = Counter({"Leaf": 5000, "Chain": 100000, "Junk": 0})
    if len(collector) == 1:  # ZGC and Shenandoah cannot be made to clear weak references at exit
        right["Faint"] = 0
    assert {name: dump.count(f"class=LiveHeap${name}@") for name in right} == right
    assert {name: sites.sum("live")[f"LiveHeap${name}"] for name in right} == right
    assert sites.sum("allocated")["LiveHeap$Leaf"] == 25000
