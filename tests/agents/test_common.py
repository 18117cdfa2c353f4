"""What agent_util gives every agent."""

import os
import re
from pathlib import Path

import harness
import pytest
from harness import (
    BUILD,
    CLASSES,
    COMMON_AGENTS,
    ROOT,
    agent,
    command,
    library,
    records,
)

AGENTS = [library(name) for name in harness.AGENTS] + [BUILD / "course/examples/libparts.so"]
COUNTING = "include=Puppet.work"


@pytest.mark.parametrize("path", AGENTS, ids=lambda path: path.name)
@pytest.mark.quick
def test_library_needs_only_libc_and_exports_only_entry_points(path):
    assert re.findall(r"NEEDED +(\S+)", command("objdump", "-p", path).stdout) == ["libc.so.6"]
    exported = command("nm", "-Dj", "--defined-only", path).stdout.split()
    assert exported and set(exported) <= {
        "Agent_OnLoad",
        "Agent_OnAttach",
        "Agent_OnUnload",
        "JVM_OnLoad",
    }


@pytest.mark.parametrize("name", COMMON_AGENTS)
@pytest.mark.quick
def test_help_by_agentlib(newest_jdk, name):
    env = {**os.environ, "LD_LIBRARY_PATH": str(library(name).parent)}
    output = newest_jdk.run(f"-agentlib:{name}= HELP ,", "NoSuchClass", env=env).stdout
    assert output.startswith(f"{name}: ") and "\n  duration=TIME " in output


@pytest.mark.parametrize(
    "options, message",
    [
        ("mxa=3", "Unknown option: mxa (the nearest is max)"),
        ("duration=30", 'Option duration needs a time with a unit, such as 30s, not "30"'),
        ("format=xml", "Unknown format: xml (the formats are text, json)"),
        ("file=x.html", "Unknown format: html (the formats are text, json)"),
        ("file=/no/such/file", "Cannot write /no/such/file: No such file or directory"),
        ("file=/", "Cannot write /: Is a directory"),
    ],
)
@pytest.mark.quick
def test_bad_options(newest_jdk, launch, options, message):
    Path("kept").write_text("an earlier report")
    expected = ("", f"ERROR: {message} [mtrace]\n")
    result = newest_jdk.run(agent("mtrace", f"file=kept,{options}"), "Frames", status=3)
    assert (result.stdout, result.stderr) == expected
    assert Path("kept").read_text() == "an earlier report"

    jvm = launch(newest_jdk, "Puppet")
    result = jvm.attach("mtrace", options, status=1)
    assert (result.stdout, result.stderr) == expected
    jvm.tell("gc 1")
    assert jvm.finish() == "ready\ndone 1\n"


@pytest.mark.quick
def test_file_name_and_format(newest_jdk):
    output = newest_jdk.run(agent("heapViewer", "File = h %p-%t-%%p.JSON"), "Frames").stdout
    (path,) = Path().iterdir()
    (report,) = records(path)
    assert output == "OK\n"
    assert re.fullmatch(rf"h {report['pid']}-\d{{8}}-\d{{6}}-%p\.JSON", path.name)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", report["time"])


@pytest.mark.quick
def test_given_twice(newest_jdk):
    result = newest_jdk.run(agent("heapViewer", "format=json"), agent("heapViewer"), "Frames")
    assert len(records(result.stdout)) == 1 and "Heap View" not in result.stdout
    assert result.stderr == "heapViewer: given twice: starting once, with the first options\n"


def test_options_in_a_turkish_locale(newest_jdk, launch):
    command("localedef", "-i", "tr_TR", "-f", "UTF-8", "./tr_TR.UTF-8")
    env = {**os.environ, "LOCPATH": str(Path.cwd()), "LC_ALL": "tr_TR.UTF-8"}
    jvm = launch(newest_jdk, "Puppet", env=env)
    error = jvm.attach("heapViewer", "DIFF,PERIOD=1us", status=1).stderr
    assert error == "ERROR: Option period must be at least 0.001s, not 1us [heapViewer]\n"


@pytest.mark.quick
def test_duration_at_start_up(jdk, launch):
    jvm = launch(jdk, agent("heapViewer", "duration=50ms,format=json"), "Puppet")
    jvm.expect("]}\n")
    jvm.tell("keep 1")
    assert [report["cause"] for report in records(jvm.finish())] == ["stop"]


def test_run_script():
    output = command(ROOT / "scripts/run", "mtrace=include=Frames", "-cp", CLASSES, "Frames").stdout
    assert "Class Frames 8002 calls" in output
    for flags in [], ["-Xmx99m"]:
        assert (
            "20000 LSample$Session;" in command(ROOT / "scripts/run", "heapViewer", *flags).stdout
        )
    assert "run mtrace=max=2" in command(ROOT / "scripts/run", "mtrace", "max=2", status=2).stderr
    assert "no agent named" in command(ROOT / "scripts/run", "heapviewr", status=2).stderr


def test_no_options_are_stored_under_a_callback(jdk, launch):
    holder = str(BUILD / "tests/native/libholder.so")
    jvm = launch(jdk, f"-agentpath:{holder}=word=first,period=1h", "Puppet")
    jvm.expect("holding")
    assert "Already running" in jvm.attach(holder, "word=second", status=1).stderr
    Path(jvm.directory, "go").touch()
    jvm.expect("first")


@pytest.mark.parametrize("name", ["gctest", "heapViewer", "mtrace", "heapTracker", "hprof"])
def test_standby_does_nothing_until_an_attach(jdk, launch, name):
    jvm = launch(jdk, agent(name, "standby"), "Puppet")
    jvm.tell("gc 1")
    options = {"mtrace": COUNTING, "hprof": "cpu=samples,verbose=n"}.get(name, "")
    jvm.attach(name, f"{options},duration=10ms,file=out")
    assert Path("out").read_text()
    assert jvm.finish() == "ready\ndone 1\n"
    assert sorted(os.listdir(jvm.directory)) == ["stderr", "stdout"]


def test_standby_stands_alone(newest_jdk):
    error = newest_jdk.run(agent("mtrace", "standby,max=1"), "Frames", status=3).stderr
    assert "standby stands alone" in error
