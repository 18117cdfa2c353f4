"""Ten times the usual size: the numbers stay exact, and the cost grows no faster than the job."""

from pathlib import Path

import pytest
from harness import assert_no_trouble, command
from soak import AGENTS, Team, full_only, need, size, teams

# What is large, and how large in the short form and in the full one.
SHAPES = {
    "classes": (2000, 200_000),
    "threads": (1100, 10_000),
    "virtual": (10_000, 1_000_000),
    "depth": (5000, 5000),
    "objects": (100_000, 100_000_000),
}
# The default depth of six frames costs a stack walk for each object.
OPTIONS = dict(heapTracker="depth=1,maxDump=1000000")


def measure(jdk, team, shape, count):
    """Checks a run's numbers, and returns its processor seconds and peak megabytes."""
    heap = "-Xmx8g" if shape in ("objects", "virtual") else "-Xmx1g"
    args = ["-XX:+UseParallelGC", heap, "-Xss4m", *team.flags(), "Scale", shape, count]
    # Without -Xcheck:jni, under which the JVM searches all the references at each call.
    java = [arg for arg in jdk.java(*args) if arg != "-Xcheck:jni"]
    result = command("time", "--format=%U %S %M", "--output=usage", *java)
    assert result.stdout == "OK\n"
    assert_no_trouble(result.stderr)
    team.check("exit", calls=count, kept=count)
    user, system, kilobytes = map(float, Path("usage").read_text().split())
    return user + system, kilobytes / 1024


@pytest.mark.jdks(21)
@teams(alone=False)
@pytest.mark.parametrize("shape", SHAPES)
def test_all_at_once(jdk, names, shape):
    need(jdk, 21 if shape == "virtual" else 8)
    measure(jdk, Team("Scale", names, **OPTIONS), shape, SHAPES[shape][0])


@full_only
@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_growth(jdk, shape, name):
    """Four times the job may cost twice four times as much, or grow as the bare JVM's cost does.
    A quadratic cost would be sixteen times."""
    need(jdk, 21 if shape == "virtual" else 8)
    count = SHAPES[shape][1]
    if (shape, name) == ("objects", "minst"):
        count //= 100  # a line for each call
    is_quadratic = (shape, name, jdk.version) == ("classes", "hprof", 8)  # see docs/limits.md
    if is_quadratic:
        count //= 10
    small, large = (
        measure(jdk, Team("Scale", [name], **OPTIONS), shape, n) for n in (count // 4, count)
    )
    print(f"\n{shape} {count}, JDK {jdk.version}, {name}:", end=" ")
    print(f"{small[0]:.1f} to {large[0]:.1f} s, {small[1]:.0f} to {large[1]:.0f} MB")
    assert large[1] < 5 * small[1]
    if large[0] > 8 * small[0] and not is_quadratic:
        bare = [measure(jdk, Team("Scale", []), shape, n)[0] for n in (count // 4, count)]
        assert large[0] < 2 * bare[1] or large[0] / small[0] < 1.5 * bare[1] / bare[0]


@pytest.mark.jdks(21, 25)
def test_virtual_threads_lose_no_return(jdk):
    """Each yields between two calls, and goes on with the counters of another carrier."""
    need(jdk, 21)
    threads, calls = size(20_000, 200_000), 500
    team = Team("Crowd", ["mtrace"])
    carriers = "-Djdk.virtualThreadScheduler.parallelism=8"
    jdk.run(carriers, *team.flags(), "Crowd", "virtual", threads, calls)
    found = {
        (row["class"], row["method"], row["descriptor"]): (row["calls"], row["returns"])
        for group in team.reports("mtrace")[-1]["classes"]
        for row in group["methods"]
    }
    assert found["Crowd", "hit", "()I"] == (threads * calls,) * 2
    assert (
        found["Crowd", "lambda$main$0", "(Ljava/util/concurrent/CountDownLatch;I)V"]
        == (threads,) * 2
    )
    assert found["java/lang/VirtualThread", "tryYield", "()V"] == (threads,) * 2


@pytest.mark.jdks(25)
def test_stacks_5000_deep_are_kept_or_marked(jdk):
    deep = dict(
        heapTracker="depth=6000,include=Scale.marker,maxDump=9999", waiters="top=9,depth=256"
    )
    team = Team("Scale", list(deep), **deep)
    flags = [flag.replace(".json", ".collapsed") for flag in team.flags()]
    jdk.run("-Xss4m", *flags, "Scale", "depth", size(1000, 5000))
    stacks = {
        name: team.path(name).with_suffix(".collapsed").read_text().splitlines() for name in deep
    }
    assert sorted(s.count("Scale.depth") for s in stacks["heapTracker"] if "Kept" in s) == list(
        range(1, size(1000, 5000) + 1)
    )
    assert any("[deeper frames left out]" in s and "Scale.block" in s for s in stacks["waiters"])


@full_only
def test_more_stacks_than_waiters_keeps(newest_jdk):
    team = Team("Scale", ["waiters"])
    newest_jdk.run(*team.flags("file=waiters.collapsed"), "Scale", "stacks", 51_000)
    stacks = Path("waiters.collapsed").read_text().splitlines()
    assert len(stacks) <= 50_001 and sum("beyond the table's limit" in s for s in stacks) == 1


@full_only
def test_more_methods_than_mtrace_counts(newest_jdk):
    team = Team("Scale", ["mtrace"])
    newest_jdk.run(*team.flags(), "Scale", "methods", 430)
    team.check("exit", calls=430)
    skipped = {row["class"]: row["reason"] for row in team.reports("mtrace")[-1]["skipped"]}
    assert "4,194,304 methods" in skipped["(further classes)"]
