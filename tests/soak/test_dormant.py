"""Probes that stay in between attaches: no class changes twice, and the numbers stay exact."""

import re
from collections import Counter
from pathlib import Path

import pytest
from harness import agent
from soak import OPTIONS, Team, need

NAMES = ["mtrace", "heapTracker", "hprof"]


def start(jdk, launch):
    old = ["-XX:TraceRedefineClasses=1"]
    return launch(jdk, *(old if jdk.version == 8 else ["-Xlog:redefine+class+load"]), "Workout")


def changes(jvm):
    """How often the JVM has redefined each of the program's classes."""
    return Counter(re.findall(r"redefined name=(Workout[\w$]*),", jvm.stdout))


def visit(jvm, name, more):
    team = Team("Workout", [name], **{name: f"{OPTIONS[name]},{more}"})
    team.attach(jvm)
    jvm.tell("go")
    team.stop(jvm)
    return team


@pytest.mark.jdks(8, 25)
@pytest.mark.parametrize("name", NAMES)
def test_a_class_changes_once(jdk, launch, name):
    jvm = start(jdk, launch)
    for _ in range(3):
        visit(jvm, name, "dormant").check("stop")
        jvm.tell("go")  # which nobody counts
    assert changes(jvm)["Workout"] == 1 and set(changes(jvm).values()) == {1}
    visit(jvm, name, "").check("stop")  # this stop takes the probes out
    jvm.finish()
    assert changes(jvm)["Workout"] == 2


@pytest.mark.jdks(17)
@pytest.mark.parametrize(
    "name, other",
    [("mtrace", "include=Workout"), ("heapTracker", "depth=1"), ("hprof", "cpu=times")],
)
def test_other_probes_replace_them(jdk, launch, name, other):
    jvm = start(jdk, launch)
    visit(jvm, name, "dormant")
    team = visit(jvm, name, other)
    jvm.finish()
    assert team.count(name) == 1000 and changes(jvm)["Workout"] >= 4
    if name == "mtrace":
        assert {row["class"][:7] for row in team.reports(name)[-1]["classes"]} == {"Workout"}


@pytest.mark.jdks(21)
def test_a_class_that_lost_them_gets_them_again(jdk, launch):
    jvm = start(jdk, launch)
    visit(jvm, "mtrace", "dormant")
    visit(jvm, "minst", "")  # retransforms Workout while mtrace does not listen
    visit(jvm, "mtrace", "dormant").check("stop")
    jvm.finish()


@pytest.mark.jdks(8, 25)
def test_a_loop_that_was_compiled_meanwhile_is_counted(jdk, launch):
    jvm = launch(jdk, "-Xbatch", "-XX:-TieredCompilation", "Spins")
    jvm.attach("mtrace", "dormant,duration=1ms")
    jvm.tell("go")
    team = visit(jvm, "mtrace", "dormant")
    jvm.finish()
    (spins,) = [row for row in team.reports("mtrace")[-1]["classes"] if row["class"] == "Spins"]
    assert {row["method"]: row["calls"] for row in spins["methods"]}["step"] > 1000


@pytest.mark.jdks(11, 25)
def test_a_lambda_that_links_before_its_loader_has_refused(jdk, launch):
    jvm = launch(jdk, "LateLambda")
    for _ in range(2):
        jvm.attach("heapTracker", "exact,dormant,duration=1ms")
        jvm.tell("go")
    assert "sum 14 done" in jvm.finish()


@pytest.mark.jdks(25)
@pytest.mark.parametrize(
    "name, options",
    [("mtrace", "include=Workout"), ("heapTracker", "sample=1m"), ("hprof", "cpu=samples")],
)
def test_it_needs_probes_in_every_class(jdk, name, options):
    if name == "heapTracker":
        need(jdk, 11)
    status = 1 if name == "hprof" else 3
    result = jdk.run(agent(name, f"dormant,{options}"), "Frames", status=status)
    assert re.search(r"dormant(=y)? is for .*probes", result.stdout + result.stderr)
    assert not list(Path().glob("java.hprof*"))
