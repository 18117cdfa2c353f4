"""The agents under ASan, UBSan and LeakSanitizer, inside a JVM that is not."""

import os
import signal
from pathlib import Path

import pytest
from harness import BUILD, command, records, wait_for
from soak import AGENTS, Famine, Team, repeats, size, teams

SANITIZED = Path(f"{BUILD}-sanitized")
# The JVM handles its own SIGSEGV, and keeps much for good. A leak counts if an agent called malloc.
# ASan's guess at the bounds of glibc's thread-local blocks can crash the search for leaks.
ASAN = "handle_segv=0:verify_asan_link_order=0:malloc_context_size=2:intercept_tls_get_addr=0"
NOT_OURS = "/libj /libzip /libnio /libnet /libverify /ld-linux /libc.so /libstdc++ bin/java".split()
# Linger defines classes faster than a JDK before 13 can retransform them.
FEW_PROBES = dict(
    mtrace="include=ExitRace.",
    heapTracker="exact,include=ExitRace.",
    hprof="cpu=samples,monitor=y,verbose=n",
)


def sanitized(leaks=False):
    Path("not-ours").write_text("".join(f"leak:{name}\n" for name in NOT_OURS))
    return {
        **os.environ,
        "LD_PRELOAD": command("cc", "-print-file-name=libasan.so").stdout.strip(),
        "ASAN_OPTIONS": f"{ASAN}:detect_leaks={int(leaks)}",
        "LSAN_OPTIONS": f"suppressions={Path.cwd()}/not-ours:print_suppressions=0",
        "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    }


@pytest.mark.jdks(8, 25)
@teams(alone=False)
def test_start_report_stop_and_attach(jdk, launch, names):
    team = Team("Workout", names, SANITIZED)
    assert all(b"__asan_report" in Path(team.library(name)).read_bytes() for name in team.names)
    jvm = launch(jdk, "-Xmx256m", *team.flags(), "Workout", env=sanitized(leaks=True))
    jvm.tell("go")
    jvm.process.send_signal(signal.SIGQUIT)
    wait_for(team.have_reported)
    team.stop(jvm)
    team.check_workout("request", "stop")
    for _ in range(repeats(1, 20)):
        team.attach(jvm)
        jvm.tell("go")
        team.stop(jvm)
        team.check_workout("stop")
    jvm.finish()


@pytest.mark.jdks(21)
def test_stopping_and_exiting_while_threads_are_busy(jdk, launch):
    team = Team("ExitRace", build=SANITIZED)
    jvm = launch(jdk, "-Xmx256m", "Linger", "paced", env=sanitized())
    visitors = Team("ExitRace", **(FEW_PROBES if jdk.version < 13 else {}))
    for name in team.names * repeats(1, 5):
        jvm.attach(team.library(name), visitors.options(name, "duration=50ms,period=10ms"))
    jvm.finish()
    for ending in ["exit", "halt", "return"] * repeats(1, 5):
        assert (
            jdk.run("-Xmx256m", *team.flags(), "ExitRace", ending, env=sanitized()).stdout == "OK\n"
        )
        team.check("exit")


@pytest.mark.jdks(8, 21)
def test_whyAlive_meets_classes_that_are_newer_than_its_list(jdk, launch):
    team = Team("NewClasses", ["whyAlive"], SANITIZED)
    jvm = launch(jdk, "-Xmx256m", "NewClasses", env=sanitized())
    for _ in range(repeats(10, 100)):
        jvm.attach(team.library("whyAlive"), team.options("whyAlive"))
        assert team.count("whyAlive") == 100
    assert jvm.finish() == "ready\n"


@pytest.mark.jdks(17)
@teams(alone=False)
@pytest.mark.parametrize("one_in", size([20], [2, 5, 20, 100, 1000]))
def test_the_paths_that_failed_allocations_take(jdk, launch, names, one_in):
    team, famine, env = Team("Workout", names, SANITIZED), Famine(SANITIZED), sanitized(leaks=True)
    env |= {**famine.env, "LD_PRELOAD": f"{famine.env['LD_PRELOAD']}:{env['LD_PRELOAD']}"}
    jvm = launch(jdk, "-Xmx256m", *team.flags(), "Workout", env=env)
    famine.fail_one_in(one_in)
    jvm.tell("go")
    for options in ["report", "stop", None, "stop"] * repeats(1, 3):
        for name in team.names:
            jvm.attach(team.library(name), options or team.options(name, "period=1h"), status=None)
    famine.fail_one_in(0)
    assert famine.failures > 0
    for name in team.names:
        jvm.attach(team.library(name), "stop", status=None)
    team.attach(jvm)
    jvm.tell("go")
    team.stop(jvm)
    team.check_workout("stop")
    assert jvm.finish(clean=False).endswith("done 2\n")


@pytest.mark.jdks(11)
@pytest.mark.parametrize("hprof", size(["heap=all"], ["heap=all", "format=b", "cpu=times"]))
def test_the_other_formats(jdk, hprof):
    options = {name: f"file={name}.txt" for name in AGENTS}
    options["minst"] += ",include=Workout"
    options["mtrace"] += ",max=1000"
    options["callWatch"] += ",at=Workout.marker,max=2000"
    options["slowCalls"] += ",at=Workout.contend,slower=1us"
    options["hprof"] += f",{hprof}"
    options["waiters"] += ",format=html"
    options["compiledMethodLoad"] += ",format=jitdump"
    options["heapTracker"] += ",format=collapsed" + (",sample=1k" if jdk.version > 8 else "")
    flags = [f"-agentpath:{SANITIZED}/{name}/lib{name}.so={options[name]}" for name in AGENTS]
    assert jdk.run("-Xmx256m", *flags, "Workout", input="go\n", env=sanitized()).stdout.endswith(
        "done 1\n"
    )
    for name in ["heapViewer", "mtrace", "minst", "waiters", "heapTracker", "hprof"]:
        assert b"Workout" in Path(f"{name}.txt").read_bytes(), name


@pytest.mark.parametrize("mistake", ["leak", "twice", "inner", "field", "deadlock", "gc-jni"])
def test_jvmtiCheck_with_a_trace_and_a_finding(newest_jdk, mistake):
    checker = f"-agentpath:{SANITIZED}/jvmtiCheck/libjvmtiCheck.so=trace,file=found.json"
    mistaken = f"-agentpath:{BUILD}/tests/jvmtiCheck/libmistakes.so={mistake}"
    newest_jdk.run("-Xmx64m", checker, mistaken, "Mistaken", env=sanitized())
    assert {"call", "event", "finding"} <= {
        record["type"] for record in records(Path("found.json"))
    }


@pytest.mark.jdks(17)
def test_whyAlive_when_a_late_allocation_fails(jdk, launch):
    """A report takes thousands of allocations, so frequent failures test only its first steps."""
    famine, env = Famine(SANITIZED), sanitized(leaks=True)
    env |= {**famine.env, "LD_PRELOAD": f"{famine.env['LD_PRELOAD']}:{env['LD_PRELOAD']}"}
    jvm = launch(jdk, "-Xmx256m", "Hoards", "three", env=env)
    library = Team("Hoards", ["whyAlive"], SANITIZED).library("whyAlive")
    for one_in in range(3000, 30_000, size(2700, 100)):
        famine.fail_one_in(one_in)
        jvm.attach(library, status=None)
    famine.fail_one_in(0)
    assert famine.failures > 0
    assert "\nHoards.a\n" in jvm.attach(library).stdout
    assert jvm.finish(clean=False) == "ready\n"
