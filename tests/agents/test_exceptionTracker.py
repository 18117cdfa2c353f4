from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, ROOT, agent, records
from languages import class_path

NAME = "exceptionTracker"
SOURCE = (ROOT / "tests/java/programs/Throws.java").read_text().splitlines()
HANDLER = next(i for i, line in enumerate(SOURCE, 1) if "// the handler" in line)


def track(jdk, options, *program):
    result = jdk.run("-Xmx32m", agent(NAME, f"file=out.json,max=999,{options}"), *program)
    (report,) = records(Path("out.json"))
    return report, result.stderr


def counts(report):
    """By the method that threw, and the method that caught or else the fate."""
    found = Counter()
    for row in report["exceptions"]:
        end = row["caught"]["method"] if row["caught"] else row["fate"]
        found[row["stack"][0]["method"], end] += row["count"]
    return found


@pytest.mark.quick
@pytest.mark.every_jdk
def test_each_exception_counts_once_with_its_last_handler(jdk):
    report, errors = track(jdk, "class=Throws$Base", "Throws", "kinds")
    found = counts(report)
    # Reflection is native code up to JDK 17, and wraps the exception.
    assert found.pop(("reflected", "native" if jdk.version < 18 else "invoke")) == 1
    assert found == {
        ("plain", "swallow"): 7,
        ("derived", "swallow"): 6,
        ("deep", "swallow"): 5,
        ("helped", "swallow"): 4,
        ("shared", "swallow"): 9,
        ("sharedToo", "swallow"): 9,
        ("fatal", "uncaught"): 1,
    }
    assert (report["count"], report["left_out"], errors) == (42, 0, "")
    handlers = [row["caught"] for row in report["exceptions"] if row["caught"]]
    assert {at["line"] for at in handlers if at["method"] == "swallow"} == {HANDLER}


def test_thrown_by_native_code(jdk):
    report, _ = track(jdk, "class=java/io/IOException,include=Throws.kinds", "Throws", "kinds")
    assert counts(report) == {("open0", "kinds"): 1}


def test_no_stack_or_heap_left(jdk):
    report, _ = track(jdk, "class=java.lang.VirtualMachineError", "Throws", "errors")
    assert counts(report) == {("overflow", "swallow"): 3, ("exhaust", "swallow"): 12}


def test_many_threads_and_some_busy_at_exit(jdk, threads):
    report, _ = track(jdk, "class=Throws.Base,exclude=*derived", "Throws", "crowd", *threads)
    assert counts(report) == {("shared", "swallow"): 4002, ("helped", "swallow"): 4000}


def test_text_and_max(newest_jdk):
    options = "class=Throws$Base,include=Throws.plain;Throws.derived,depth=1,max=1"
    assert newest_jdk.run(agent(NAME, options), "Throws", "kinds").stdout.splitlines() == [
        "Exceptions: 13 thrown, and 0 rethrows",
        f"7 Throws$Base, caught at Throws.swallow(Throws.java:{HANDLER})",
        f"      at Throws.plain(Throws.java:{SOURCE.index('    static void plain() {') + 2})",
        "      [deeper frames left out]",
        "6 in other rows, left out by max=1",
    ]


def test_collapsed(newest_jdk):
    sample = ["-cp", BUILD / NAME / "sample.jar", "Sample"]
    newest_jdk.run(agent(NAME, "include=Sample.parse,file=out.collapsed"), *sample)
    (line,) = Path("out.collapsed").read_text().splitlines()
    assert line.startswith("Sample.main;Sample.priceOrZero;Sample.parse;")
    assert line.endswith(";java.lang.NumberFormatException 40")


def test_a_misspelt_class(newest_jdk):
    report, errors = track(newest_jdk, "class=Throws$Derivd", "Throws", "kinds")
    assert report["count"] == 0 and "(the nearest is Throws$Derived)" in errors


@pytest.mark.quick
def test_standby_is_exact_in_compiled_code(jdk, launch):
    jvm = launch(jdk, "-Xmx64m", "-Xbatch", agent(NAME, "standby"), "Throws", "obey")
    jvm.tell("150000")
    for times in 10000, 3:
        jvm.attach(NAME, "format=json,include=Throws.repeat")
        jvm.tell(str(times))
        (report,) = records(jvm.attach(NAME, "stop").stdout)
        assert counts(report) == {("hot", "swallow"): times, ("shared", "swallow"): times}
        jvm.tell("5")
    assert NAME not in jvm.finish()


def test_attach_without_standby(jdk, launch):
    jvm = launch(jdk, "Puppet")
    assert f"-agentlib:{NAME}=standby" in jvm.attach(NAME, status=1).stderr
    jvm.finish()


def test_real_program(jdk, real_program):
    report, _ = track(jdk, "", "-Xmx256m", *real_program)
    assert report["count"] == sum(counts(report).values()) > 0


@pytest.mark.every_jdk
def test_throws_without_an_event_and_failures_that_are_passed_on(jdk, threads):
    classes = "Escapes$Declined;java.lang.NoClassDefFoundError;java.lang.ClassNotFoundException"
    options = f"class={classes};java.lang.UnsupportedOperationException,include=Escapes"
    report, _ = track(jdk, options, "Escapes", *threads)
    report["exceptions"] = [r for r in report["exceptions"] if "Escapes" in r["stack"][0]["class"]]
    assert counts(report) == {
        ("made", "dispatch"): 30,
        ("prepared", "dispatch"): 30,
        ("kept", "dispatch"): 30,
        ("raise", "reuse"): 10,
        ("findClass", "native"): 2,
        ("guarded", "guarded"): 1,
        ("run", "uncaught"): 1,
        ("fatal", "uncaught"): 1,
        ("handle", "handle"): 2,
    }


def test_coroutines(newest_jdk):
    report, _ = track(newest_jdk, "class=Declined", *class_path("Coroutines.kt"), "CoroutinesKt")
    assert counts(report) == {("bank", "serve"): 200, ("throwOnFailure", "serve"): 100}


def examples(report):
    """By the method that caught: the count, the message, and the thrower's variables."""
    return {
        row["caught"]["method"]: (
            row["count"],
            row["message"],
            row["frames"][0]["locals"] if "frames" in row else None,
        )
        for row in report["exceptions"]
    }


def test_each_row_has_the_message_of_an_exception_that_it_counts(jdk):
    """All have one stack. The first is passed on, and the others are swallowed."""
    options = "class=Values.Declined,locals,hide=pin,depth=2"
    report, _ = track(jdk, options, "Values", "declines")
    first = {"amount": 1, "pin": {"hidden": True}}
    assert examples(report) == {"decline": (1, "only 1", first), "pay": (3, "only 2", None)}
    assert Path("out.json").stat().st_mode & 0o077 == 0


@pytest.mark.jdks(8, 17)
def test_locals_after_standby_and_with_delta(jdk, launch):
    flags = ["-Xmx64m", agent(NAME, "standby")]
    options = "class=Values.Declined,locals,delta,format=json"
    if jdk.version < 17:
        jvm = launch(jdk, *flags, "Values")
        assert "-agentlib:logPoint=standby" in jvm.attach(NAME, options, status=1).stderr
        jvm.finish()
        flags.append(agent("logPoint", "standby"))
    jvm = launch(jdk, *flags, "Values")
    jvm.attach(NAME, options)
    for amount, verb in (5, "report"), (7, "stop"):
        jvm.tell(str(amount))
        jvm.tell("9")
        (report,) = records(jvm.attach(NAME, verb).stdout)
        assert examples(report) == {"pay": (2, f"only {amount}", {"amount": amount, "pin": 1234})}
    jvm.finish()
