"""What every agent with probes owes to the program that it changes."""

import os
import re
import struct
import subprocess
import zipfile
from pathlib import Path

import pytest
from harness import BUILD, CLASSES, PATIENCE, agent, assert_no_trouble, command, records, wait_for

SMALL = "-Xmx256m"


def calls(report):
    rows = (method for row in report["classes"] for method in row["methods"])
    return {f"{method['class']}.{method['method']}": method["calls"] for method in rows}


def stop(jvm):
    (report,) = records(jvm.attach("mtrace", "stop").stdout)
    return report


def write_class(name, padding=0):
    """Writes a class whose `static void make(int)` has padding + 1 bytes of code."""

    def text(value):
        return struct.pack(">BH", 1, len(value)) + value.encode()

    pool = [text(name), b"\7\0\1", text("java/lang/Object"), b"\7\0\3"]
    pool += [text("make"), text("(I)V"), text("Code")]
    code = struct.pack(">HHI", 0, 1, padding + 1) + bytes(padding) + b"\xb1" + bytes(4)
    path = Path(f"{name}.class")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(
        struct.pack(">IHHH", 0xCAFEBABE, 0, 52, len(pool) + 1)
        + b"".join(pool)
        + struct.pack(">6H", 0x21, 2, 4, 0, 0, 1)
        + struct.pack(">5HI", 9, 5, 6, 1, 7, len(code))
        + code
        + bytes(2)
    )


def reflection(jvm):
    """What Mirror sees now."""
    before = len(jvm.stdout)
    jvm.tell("look")
    return sorted(line for line in jvm.stdout[before:].splitlines() if line.startswith("["))


@pytest.mark.quick
@pytest.mark.every_jdk
def test_reflection_sees_no_change(jdk, launch):
    expected = reflection(launch(jdk, SMALL, "Mirror"))
    assert sum(", customer, 0]" in line or ", minutes, 0]" in line for line in expected) == 2
    jvm = launch(jdk, SMALL, "Mirror")
    for name, options in [
        ("mtrace", "include=Mirror"),
        ("minst", "include=Mirror$Orders,file=/dev/null"),
        ("mtrace", "stop"),
        ("minst", "stop"),
    ]:
        assert "loses" not in jvm.attach(name, options).stderr
        assert reflection(jvm) == expected
    jvm.finish()

    jvm = launch(jdk, SMALL, agent("heapTracker", "include=Mirror,file=out.txt"), "Mirror")
    jvm.attach("heapTracker", "stop")
    assert reflection(jvm) == expected
    jvm.finish()


def test_an_attach_tells_what_retransforming_costs(jdk, launch):
    jvm = launch(jdk, SMALL, "Puppet")
    told = jvm.attach("mtrace", "include=Puppet,duration=1ms").stderr
    assert told.count("breakpoints are cleared") == told.count("no file and line") == 1
    told = jvm.attach("mtrace", "include=NotLoaded,duration=1ms", status=1).stderr
    assert "breakpoints" not in told


@pytest.mark.every_jdk
def test_classes_are_retransformed_in_batches(jdk, launch):
    log = "-XX:+PrintGCApplicationStoppedTime" if jdk.version == 8 else "-Xlog:safepoint"
    jvm = launch(jdk, SMALL, log, "Hosts")
    jvm.tell(f"deploy {CLASSES}")
    jvm.tell("many 600")
    for options in "include=Hosts$Base", "stop":
        before = jvm.stdout.count("Total")
        jvm.attach("mtrace", options)
        assert jvm.stdout.count("Total") - before >= 6


def test_a_long_attach_shows_progress_and_can_be_cancelled(jdk, launch):
    with zipfile.ZipFile("slow.jar", "w") as jar:
        manifest = "Premain-Class: SlowTransformer\nCan-Retransform-Classes: true\n"
        jar.writestr("META-INF/MANIFEST.MF", manifest)
    jvm = launch(jdk, SMALL, f"-javaagent:{Path.cwd()}/slow.jar", "Hosts")
    jvm.tell(f"deploy {CLASSES}")
    jvm.tell("many 100")
    args = jvm.attach_command("mtrace", "include=Hosts$Base")
    attach = subprocess.Popen(args, stderr=subprocess.PIPE, text=True)
    jvm.expect("retransforming 11\n")

    # The command passes the signal on by removing a file that the agent holds open.
    (status,) = (
        fd for fd in Path(f"/proc/{jvm.pid}/fd").iterdir() if fd.resolve().name == "status"
    )
    attach.terminate()
    wait_for(lambda: os.stat(status).st_nlink == 0)
    Path(jvm.directory, "go").touch()
    told = attach.communicate(timeout=PATIENCE)[1]
    assert attach.returncode == 1 and "mtrace: adding probes: 10 of 100 classes\n" in told
    changed = int(re.search(r"ERROR: Cancelled after (\d+) of 100 classes", told)[1])
    assert "Not running" in jvm.attach("mtrace", "stop", status=1).stderr
    assert 10 < changed < 100 and jvm.finish().count("retransforming") == 2 * changed


@pytest.mark.every_jdk
def test_a_stopped_loader_is_not_asked_to_link(jdk, launch):
    jvm = launch(jdk, SMALL, "Hosts")
    for line in f"deploy {CLASSES}", "load Hosts$Page", "stop it":
        jvm.tell(line)
    jvm.tell(f"deploy {CLASSES}")
    jvm.tell("load Hosts$Page")
    jvm.attach("mtrace", "include=Hosts$Page,format=json")
    jvm.tell("make Hosts$Page")
    # This copy gets probes as it loads, and is still not linked at the stop.
    for line in f"deploy {CLASSES}", "load Hosts$Page", "stop it":
        jvm.tell(line)
    report = stop(jvm)
    assert calls(report) == {"Hosts$Page.make": 1} and report["skipped"] == []
    assert "made by size\n" in jvm.stdout and "asked" not in jvm.finish()


@pytest.mark.every_jdk
def test_a_stopped_loader_of_linked_classes_is_asked_once(jdk, launch):
    jvm = launch(jdk, SMALL, "Hosts")
    for line in f"deploy {CLASSES}", "make Hosts$Page", "stop it", f"deploy {CLASSES}":
        jvm.tell(line)
    jvm.attach("mtrace", "include=Hosts$Page;Hosts$Base,format=json")
    jvm.tell("make Hosts$Page")
    report = stop(jvm)
    assert calls(report) == {"Hosts$Page.make": 1, "Hosts$Base.<init>": 1}
    assert report["skipped"] == [] and report["classes"][0]["methods"][0]["lower_bound"]
    assert re.findall("asked for (.*)", jvm.finish()) == ["java.lang.JvmtiHook_mtrace"]


@pytest.mark.every_jdk
def test_probes_go_from_a_class_that_is_linked_after_the_stop(jdk, launch):
    jvm = launch(jdk, SMALL, "Hosts")
    jvm.attach("minst", "include=Hosts$Page")
    jvm.tell(f"deploy {CLASSES}")
    jvm.tell("load Hosts$Page")
    jvm.attach("minst", "stop")
    jvm.attach("minst", "include=Other")  # an old probe would now print
    jvm.tell("make Hosts$Page")
    assert "made by size\n" in jvm.stdout and "Reached" not in jvm.finish()


def test_a_class_whose_name_starts_with_a_digit(jdk, launch):
    jvm = launch(jdk, SMALL, "Hosts")
    for name in "p/1job", "p/123":
        write_class(name)
    for line in f"deploy {Path.cwd()}", "make p.1job", "make p.123":
        jvm.tell(line)
    jvm.attach("mtrace", "include=p.,format=json")
    jvm.tell("make p.1job")
    jvm.tell("make p.123")
    assert calls(stop(jvm)) == {"p/1job.make": 1, "p/123.make": 1}


@pytest.mark.parametrize("flags", [[], ["-XX:-DontCompileHugeMethods"]])
def test_a_method_that_would_grow_too_long_to_compile_is_skipped(jdk, flags):
    sizes = {"Fits": 7900, "Crosses": 7999, "Huge": 8001}
    for name, size in sizes.items():
        write_class(f"p/{name}", size - 1)
    script = "deploy .\n" + "".join(f"make p.{name}\n" for name in sizes)
    flag = agent("mtrace", "include=p.,file=out.json")
    jdk.run(SMALL, *flags, flag, "Hosts", input=script)
    (report,) = records(Path("out.json"))
    skipped = {row["class"]: row["reason"] for row in report["skipped"]}
    assert list(skipped) == ([] if flags else ["p/Crosses"])
    assert all("past 8000 bytes" in reason for reason in skipped.values())
    assert calls(report) == {f"p/{name}.make": 1 for name in sizes if f"p/{name}" not in skipped}


@pytest.mark.parametrize(
    "name, options",
    [("minst", "include=Wide"), ("hprof", "cpu=times,verbose=n"), ("heapTracker", "probes")],
)
def test_a_long_method_is_still_compiled(newest_jdk, name, options):
    """The method has 7,998 bytes, of which each product takes 8."""
    products = "n = n * 1000 + n;" * 998 + "n++; n++;"
    Path("Wide.java").write_text(
        f"public class Wide {{ static Object kept; static int run(int n) {{ kept = new int[1];"
        f"{products} return n; }} public static void main(String[] args) {{"
        "for (int i = 0; i < 500; i++) run(i); } }"
    )
    command(newest_jdk.tool("javac"), "Wide.java")
    flags = ["-Xbatch", "-XX:+PrintCompilation", agent(name, f"{options},file=out.txt")]
    result = newest_jdk.run(SMALL, *flags, "-cp", ".", "Wide")
    assert "Wide::run (7998 bytes)" in result.stdout
    assert re.search(r"Wide\.run\b.*past 8000 bytes", result.stderr)


TIERS = {"interpreter": "-Xint", "C1": "-XX:TieredStopAtLevel=1", "C2": "-XX:-TieredCompilation"}
WITH_PROBES = {
    "mtrace": ("mtrace", "include=Recursions,file=out"),
    "minst": ("minst", "include=Recursions,exclude=Recursions$Hook,hook=Recursions$Hook,file=out"),
    "heapTracker": ("heapTracker", "file=out"),
    "heapTracker=probes": ("heapTracker", "probes,file=out"),
    "hprof": ("hprof", "cpu=times,verbose=n"),
    "elephantTracks": ("elephantTracks", "traceFile=/dev/null"),
}
# The recursions that fall short of 60%, as docs/speed/stack.md says, and what they do reach.
SHORT_IN_C1 = {
    "heapTracker": {"accept": 0.54},
    "heapTracker=probes": {"accept": 0.54},
    "elephantTracks": {"size": 0.4, "accept": 0.47},
}


@pytest.mark.parametrize("tier", TIERS)
def test_recursions_keep_most_of_their_depth(newest_jdk, tier):
    def depths(*flags):
        result = newest_jdk.run(SMALL, "-Xbatch", TIERS[tier], *flags, "Recursions", clean=False)
        # The overflow may come inside minst's hook, which then says that it missed an entry.
        assert_no_trouble(
            re.sub("ERROR: The hook missed .*StackOverflowError.*", "", result.stderr)
        )
        found = re.findall(r"^(\w+) (\d+)$", result.stdout, re.M)
        return {name: int(depth) for name, depth in found}

    usual = depths()
    assert len(usual) == 5
    for label, (name, options) in WITH_PROBES.items():
        found, short = depths(agent(name, options)), SHORT_IN_C1.get(label, {})
        for recursion, depth in usual.items():
            least = short.get(recursion, 0.6) if tier == "C1" else 0.6
            assert found[recursion] >= least * depth, (label, recursion)


@pytest.mark.every_jdk
def test_a_recursion_that_fits_the_default_stack_still_does(jdk):
    flags = [agent("heapTracker", "file=out"), agent("hprof", "heap=sites,verbose=n")]
    assert jdk.run(SMALL, flags[jdk.version in (11, 21)], "Recurse").stdout == "8000\n"


@pytest.mark.parametrize("flags", [[], ["-XX:StartFlightRecording"]])
@pytest.mark.every_jdk
def test_jfr_records_as_before(jdk, launch, flags):
    if jdk.version < 11:
        pytest.skip("not every JDK 8 has JFR")
    jvm = launch(jdk, SMALL, *flags, "Hosts")
    jvm.attach("mtrace", "include=jdk.internal.event.;jdk.jfr.events.;jdk.jfr.Event,file=out.txt")
    jvm.tell("record sleeps")
    assert re.search("slept [1-9]", jvm.finish())


def test_the_jvm_survives_recording_an_aot_cache(jdk):
    if jdk.version < 25:
        pytest.skip("this JDK has no AOT cache")
    flags = [SMALL, "-XX:AOTMode=record", "-XX:AOTConfiguration=aot.conf"]
    program = ["-cp", BUILD / "mtrace/sample.jar", "Sample"]
    result = jdk.run(*flags, agent("mtrace", "file=out.json"), *program, clean=False)
    assert "core classes get no probes" in result.stderr
    assert calls(records(Path("out.json"))[0])["Sample.main"] == 1
