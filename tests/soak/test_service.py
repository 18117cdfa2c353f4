"""H2's TCP server under a client that checks every answer, with agents coming and going."""

import re
import time
from pathlib import Path

import pytest
from harness import CLASSES, JARS, command
from soak import OPTIONS as EXACT
from soak import AGENTS, DEBUGGERS, Team, full_only, need, repeats

CLASS_PATH = ["-cp", f"{CLASSES}:{JARS}/h2.jar"]
# The heap is resident from the start, so that what grows is native memory.
SERVER = [*CLASS_PATH, "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "Database"]
OPTIONS = dict(minst="include=org.h2.command.Command", mtrace="", heapViewer="", heapTracker="")
OPTIONS["whyAlive"] = "class=org.h2.engine.Database"
OPTIONS["logPoint"] = "at=org.h2.command.Command.executeQuery"
OPTIONS["callWatch"] = f"{OPTIONS['logPoint']},expand=2,max=1000000000"
OPTIONS["slowCalls"] = f"{OPTIONS['logPoint']},slower=100us"
OPTIONS["fieldWatch"] = "field=org.h2.command.Command.cancel"
# With these, no agent retransforms every class.
GENTLE = {**OPTIONS, "mtrace": "include=org.h2.command.", "hprof": "cpu=samples,monitor=y"}
DORMANT = {name: f"{EXACT[name]},dormant" for name in ("mtrace", "heapTracker", "hprof")}
WINDOW = 5  # seconds over which throughput is measured


def serve(launch, jdk, count, *flags):
    """Starts that many servers and one client. Returns the first server and the client."""
    need(jdk, 11)  # as Debian's H2 does
    servers = [launch(jdk, *flags, *SERVER) for _ in range(count)]
    urls = [f"jdbc:h2:tcp://127.0.0.1:{s.stdout.split()[0]}/mem:bank" for s in servers]
    return servers[0], launch(jdk, *CLASS_PATH, "Bank", *urls)


def totals(client):
    """The requests so far, and then the nanoseconds that each server took over them."""
    client.tell("go")
    return [int(word) for word in client.stdout.splitlines()[-1].split()[:-2]]


def visit(server, team, name):
    server.attach(name, team.options(name, "duration=100ms"))
    Team("", [name]).check_whole("stop")
    assert team.path(name).stat().st_size > 0 or name in ("minst", "hotSwap")


def footprint(server):
    """Resident megabytes, without what malloc has free; then threads; then descriptors."""
    command("jattach", server.pid, "jcmd", "GC.run")  # frees the replaced versions of classes
    command("jattach", server.pid, "jcmd", "System.trim_native_heap")
    status = Path(f"/proc/{server.pid}/status").read_text()
    kilobytes, threads = (
        int(re.search(rf"{key}:\s+(\d+)", status)[1]) for key in ("VmRSS", "Threads")
    )
    return kilobytes / 1024, threads, len(list(Path(f"/proc/{server.pid}/fd").iterdir()))


@pytest.mark.jdks(17)
def test_each_in_turn(launch, jdk):
    team = Team("", AGENTS + DEBUGGERS, **OPTIONS)
    server, client = serve(launch, jdk, 1, *team.standing_by())
    for name in team.names:
        before = totals(client)[0]
        visit(server, team, name)
        assert totals(client)[0] > before
    client.finish()
    server.finish()


@pytest.mark.jdks(11, 25)
@pytest.mark.parametrize("options", ["include=java.lang.Float.", "include=java.lang.Float.absent"])
def test_a_class_with_a_nan_does_not_swell(launch, jdk, options):
    """HotSpot adds one constant for each retransformation. Left alone, it doubles them."""
    need(jdk, 11)
    jvm = launch(jdk, "-Xlog:redefine+class+constantpool=info", "Workout")
    for _ in range(4):
        jvm.attach("mtrace", f"duration=1ms,{options}", status=int("absent" in options))
    sizes = [int(size) for size in re.findall(r"old_cp_len=(\d+)", jvm.finish())]
    hook = sizes[2::3]  # which each start after a stop renews
    del sizes[2::3]
    assert len(sizes) == 8 and sizes[-1] - sizes[1] <= 6 and hook == [hook[0]] * 3


@full_only
@pytest.mark.parametrize(
    "name, options",
    [pytest.param(name, GENTLE, id=name) for name in AGENTS]
    + [pytest.param(name, DORMANT, id=f"{name}-everywhere") for name in DORMANT],
)
def test_memory_levels_off(launch, jdk, name, options):
    server, client = serve(launch, jdk, 1)
    team, count, found = Team("", **options), repeats(0, 100), []
    for _ in range(10):
        for _ in range(count // 10):
            visit(server, team, name)
        found.append(footprint(server))
    requests = totals(client)[0]
    client.finish()
    server.finish()
    megabytes, threads, descriptors = zip(*found)
    print(
        f"\n{name}, JDK {jdk.version}, {count} attaches, {requests} requests, MB:",
        *map(round, megabytes),
    )
    # The least of three, since the JIT's own memory comes and goes. So do the connections.
    assert min(threads[7:]) <= max(threads[:3]) + 2 and min(descriptors[7:]) <= max(descriptors[:3])
    assert min(megabytes[7:]) < 1.03 * min(megabytes[4:7])


def speed(client):
    """The first server's throughput over that of its twin, which no agent ever enters."""
    before = totals(client)
    time.sleep(WINDOW)
    _, watched, twin = (now - then for now, then in zip(totals(client), before))
    return twin / watched


@full_only
def test_throughput_returns(launch, jdk):
    server, client = serve(launch, jdk, 2)
    before = [speed(client) for _ in range(10)]
    for team, rounds in (Team("", **OPTIONS), 1), (Team("", **GENTLE), repeats(0, 100) - 1):
        for name in AGENTS * rounds:
            visit(server, team, name)
    after = [speed(client) for _ in range(12)]  # the JIT has all to compile again
    print(
        f"\nJDK {jdk.version}, before:",
        *map("{:.3f}".format, before),
        "after:",
        *map("{:.3f}".format, after),
    )
    assert sum(after[-4:]) > 0.97 * sum(before[-4:])
    client.finish()
    server.finish()
