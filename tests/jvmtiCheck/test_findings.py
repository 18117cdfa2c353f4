"""Each kind of finding, with its name, count and line; and what comes close, and is none."""

import pytest
from checking import CHECKER, HERE, JDK_HEADERS, checked_libraries, found, line_of, making
from harness import command

ONE_COLLECTOR = "-XX:+UseSerialGC", "-Xmn100m"  # so that only the program's three pauses happen
# The kind, the name, the count, and a part of the message.
EXPECTED = {
    "leak": ("leak", "GetThreadInfo", 20, '"info.name" of GetThreadInfo never went'),
    "inner": ("leak", "GetLocalVariableTable", 3, '"table.name" and "table.signature"'),
    "twice": ("bad-free", "Deallocate", 20, line_of("first-free")),
    "foreign": ("bad-free", "Deallocate", 20, "did not allocate"),
    "written": ("bad-free", "Deallocate", 20, "written to after"),
    "class-data": ("bad-free", "ClassFileLoadHook", 3, "not from Allocate"),
    "phase": ("phase", "GetLoadedClasses", 1, "OnLoad phase, and is allowed only in the live"),
    "dead": ("phase", "DestroyRawMonitor", 1, "in the dead phase"),
    "capability": ("capability", "GetThreadCpuTime", 20, "can_get_thread_cpu_time"),
    "event-capability": ("capability", "MethodEntry", 1, "can_generate_method_entry_events"),
    "gc-jvmti": ("callback", "GetFrameCount", 3, "GarbageCollectionFinish. The call was refused"),
    "gc-jni": ("callback", "FindClass", 3, "GarbageCollectionFinish. The call was refused"),
    "gc-attach": ("callback", "AttachCurrentThread", 3, "refused"),
    "heap-jni": ("callback", "NewStringUTF", 1, "IterateThroughHeap. The call was refused"),
    "object-free": ("callback", "GetAvailableProcessors", 20, "ObjectFree"),
    "no-callback": ("no-callback", "ThreadEnd", 1, "never sent"),
    "replaced": ("no-callback", "GarbageCollectionFinish", 1, "never sent"),
    "holding": ("monitor", "ThreadStart", 1, 'still holds the raw monitor "first"'),
    "orders": ("monitor", "RawMonitorEnter", 1, '"first" was taken while "second" was held'),
    "disposed": ("stale", "GetVersionNumber", 1, "disposed"),
    "method": ("stale", "GetMethodModifiers", 2, "its class was unloaded"),
    "field": ("stale", "GetFieldModifiers", 2, "a class that was unloaded"),
    "weak": ("stale", "GetFieldModifiers", 2, "a class that was unloaded"),
    "thread": ("thread", "GetFrameCount", 1, "a thread that the JVM does not know"),
}
ENABLING = ["event-capability", "no-callback", "replaced"]
BY_VERSION = ["method", "field", "object-free"]
QUICK = ["leak", "twice", "gc-jni"]


def run(jdk, mistake):
    output = jdk.run(*ONE_COLLECTOR, CHECKER, making(mistake), "Mistaken").stdout
    assert "total 12\n" in output and checked_libraries() == ["libmistakes.so"]
    return output


def with_marks(mistake):
    marks = [pytest.mark.every_jdk] * (mistake in BY_VERSION)
    return pytest.param(mistake, marks=marks + [pytest.mark.quick] * (mistake in QUICK))


@pytest.mark.parametrize("mistake", list(map(with_marks, EXPECTED)))
def test_a_mistake_is_found_at_its_line(jdk, mistake):
    run(jdk, mistake)
    (finding,) = found()
    kind, name, count, words = EXPECTED[mistake]
    assert (finding["kind"], finding["name"], finding["count"]) == (kind, name, count)
    assert words in finding["message"] and finding["rule"] and finding["mend"]
    line = line_of("enable" if mistake in ENABLING else mistake)
    assert finding["library"] == "libmistakes.so" and line in finding["caller"]


def test_a_helpers_callers_are_named(newest_jdk):
    run(newest_jdk, "no-callback")
    (finding,) = found()
    assert finding["caller"].startswith("enable (")
    assert [caller.split()[0] for caller in finding["called_from"]] == ["on_vm_init"]


def test_memory_that_goes_to_free(newest_jdk):
    """That shows when the JVM gives the address out again, as it does for each next thread."""
    run(newest_jdk, "free")
    (finding,) = found()
    assert finding["kind"] == "bad-free" and line_of("free") in finding["caller"]


def test_a_deadlock_is_refused(jdk):
    assert "same environment 1\n" in run(jdk, "deadlock")
    orders, deadlock = found()
    assert "opposite order" in orders["message"] and "both would hang" in deadlock["message"]
    assert line_of("deadlock") in deadlock["caller"]


def test_a_pause_that_waits_for_a_stopped_thread_is_refused(newest_jdk):
    run(newest_jdk, "gc-lock")
    (finding,) = found()
    assert finding["kind"] == "monitor" and line_of("gc-lock") in finding["caller"]
    run(newest_jdk, "right-slow")
    assert found() == []


@pytest.mark.parametrize(
    "case, output",
    [
        ("right-unload", ""),
        ("right-gate", ""),
        ("right-disabled", ""),
        ("right-cleared", ""),
        ("right-walks", "walks 1 1 10 1\n"),
        ("right-inherited", "modifiers 132 25\n"),
    ],
)
def test_what_is_right_gets_no_word(jdk, case, output):
    assert output in run(jdk, case)
    assert found() == found("advice") == []


@pytest.mark.parametrize("case, count", [("right-once", 1), ("right-cache", 20)])
def test_what_is_kept_is_advice(jdk, case, count):
    run(jdk, case)
    assert found() == [] and [(a["kind"], a["count"]) for a in found("advice")] == [("leak", count)]


@pytest.mark.parametrize("flags", ["-O0", "-O0 -fvisibility=hidden", "-O2"])
def test_an_agent_in_cpp(newest_jdk, flags):
    source = HERE / "names.cc"
    command("c++", "-g", *flags.split(), "-shared", "-fPIC", *JDK_HEADERS, source, "-olibnames.so")
    newest_jdk.run(CHECKER, "-agentpath:./libnames.so", "Mistaken")
    lines = [n for n, text in enumerate(source.open(), 1) if "// a leak" in text]
    leaks = [finding for finding in found() if finding["kind"] == "leak"]
    assert sorted(leak["caller"].split()[-1] for leak in leaks) == [
        f"(names.cc:{n})" for n in lines
    ]
    assert leaks[0]["count"] == leaks[1]["count"] > 20
    assert [(advice["name"], advice["count"]) for advice in found("advice")] == [
        ("GetErrorName", 5)
    ]
    assert "Names::note(" in leaks[0]["caller"] or flags == "-O2"
