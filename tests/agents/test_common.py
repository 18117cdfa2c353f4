"""What agent_util gives every agent, and the attach command."""

import os
import re
import signal
import subprocess
from pathlib import Path

import harness
import pytest
from harness import (
    BUILD,
    CLASSES,
    COMMON_AGENTS,
    PATIENCE,
    ROOT,
    agent,
    command,
    library,
    records,
    wait_for,
)

AGENTS = [library(name) for name in harness.AGENTS] + [BUILD / "course/examples/libparts.so"]
COUNTING = "include=Puppet.work"
ATTACH = ROOT / "scripts/attach"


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


@pytest.mark.quick
@pytest.mark.every_jdk
def test_attach_start_report_stop(jdk, launch):
    jvm = launch(jdk, "Puppet")
    assert jvm.attach("mtrace", "stop", status=1).stderr == "ERROR: Not running [mtrace]\n"
    assert jvm.attach("mtrace", "help").stdout.startswith("mtrace: ")
    assert "started" in jvm.attach("mtrace", COUNTING).stderr
    assert "Already running" in jvm.attach("mtrace", "max=0", status=1).stderr
    jvm.tell("call 4")
    assert "Class Puppet 4 calls" in jvm.attach("mtrace", "report").stdout
    jvm.tell("call 4")
    assert "Class Puppet 8 calls" in jvm.attach("mtrace", "stop").stdout
    jvm.attach("mtrace", COUNTING)
    jvm.tell("call 1")
    assert re.findall(r"Class Puppet (\d+)", jvm.finish()) == ["1"]


def test_attach_writes_beside_the_user_and_fails_with_the_disk(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    result = jvm.attach("heapViewer", "file=heap.json")
    assert (result.stdout, result.stderr) == ("", f"heapViewer: writing {Path.cwd()}/heap.json\n")
    assert len(records(Path("heap.json"))) == 1
    assert "No space left" in jvm.attach("heapViewer", "file=/dev/full", status=1).stderr


@pytest.mark.parametrize("ending", ["interrupt", "exit", "kill"])
@pytest.mark.quick
def test_a_waiting_attach_ends_early(newest_jdk, launch, ending):
    jvm = launch(newest_jdk, "Puppet")
    args = jvm.attach_command("mtrace", f"{COUNTING},duration=1h,period=50ms,format=json")
    with open("seen", "w") as seen:
        attach = subprocess.Popen(args, stdout=seen, stderr=subprocess.PIPE, text=True)
    wait_for(Path("seen").read_text)
    jvm.tell("call 9")
    {
        "interrupt": lambda: attach.send_signal(signal.SIGTERM),
        "exit": jvm.finish,
        "kill": jvm.process.kill,
    }[ending]()
    error = attach.communicate(timeout=PATIENCE)[1]
    if ending == "kill":
        assert attach.returncode == 1 and "ended before the agent finished" in error
    else:
        last = records(Path("seen"))[-1]
        assert (attach.returncode, last["calls"]) == (0, 9)
        assert last["cause"] == ("exit" if ending == "exit" else "stop")


def test_attach_takes_options_as_agentlib_does(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    (report,) = records(jvm.attach("heapViewer=max=2", "format=json").stdout)
    assert len(report["classes"]) == 2


@pytest.mark.quick
def test_attach_refuses_what_it_cannot_do(newest_jdk, launch):
    assert "Usage" in command(ATTACH, status=2).stderr
    assert "not a process id" in command(ATTACH, "mtrace", "12", status=2).stderr
    assert "is not a JVM" in command(ATTACH, os.getpid(), "mtrace", status=1).stderr
    jvm = launch(newest_jdk, "Puppet")
    assert "no agent named mtrac" in jvm.attach("mtrac", status=1).stderr
    assert "at most 1000 bytes" in jvm.attach("mtrace", "include=" + "x" * 999, status=1).stderr


@pytest.mark.jdks(11, 25)
def test_attach_when_the_jvm_forbids_it(jdk, launch):
    if jdk.version < 11:
        pytest.skip("JDK 8 has no such flag")
    jvm = launch(jdk, "-XX:-EnableDynamicAgentLoading", "Puppet")
    assert "Dynamic agent loading is not enabled" in jvm.attach("mtrace", status=1).stderr


def test_run_script():
    output = command(ROOT / "scripts/run", "mtrace=include=Frames", "-cp", CLASSES, "Frames").stdout
    assert "Class Frames 8002 calls" in output
    for flags in [], ["-Xmx99m"]:
        assert (
            "20000 LSample$Session;" in command(ROOT / "scripts/run", "heapViewer", *flags).stdout
        )
    assert "run mtrace=max=2" in command(ROOT / "scripts/run", "mtrace", "max=2", status=2).stderr
    assert "no agent named" in command(ROOT / "scripts/run", "heapviewr", status=2).stderr


def test_each_attach_gets_only_its_own_output(jdk, launch):
    jvm = launch(jdk, "Puppet")
    args = jvm.attach_command("waiters", "duration=1h,period=50ms,format=json,quiet")
    with open("seen", "w") as seen:
        first = subprocess.Popen(args, stdout=seen, stderr=subprocess.PIPE, text=True)
    wait_for(Path("seen").read_text)
    assert "Unknown option" in jvm.attach("waiters", "tpo=1", status=1).stderr
    assert jvm.attach("waiters", "help").stdout.startswith("waiters: ")
    assert [r["cause"] for r in records(jvm.attach("waiters", "report").stdout)] == ["request"]
    assert [r["cause"] for r in records(jvm.attach("waiters", "stop").stdout)] == ["stop"]
    assert (first.communicate(timeout=PATIENCE)[1], first.returncode) == ("", 0)
    *periodic, last = [report["cause"] for report in records(Path("seen"))]
    assert (set(periodic), last) == ({"period"}, "stop")


def test_attach_and_a_stopped_jvm(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    args = jvm.attach_command("gctest", "duration=1h")
    attach = subprocess.Popen(args, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    attach.stdout.readline()
    jvm.process.send_signal(signal.SIGSTOP)
    attach.terminate()
    assert "is stopped or does not answer" in attach.communicate(timeout=PATIENCE)[1]
    assert "is stopped" in jvm.attach("gctest", status=1).stderr
    jvm.process.send_signal(signal.SIGCONT)
    wait_for(lambda: "Not running" in jvm.attach("gctest", "report", status=None).stderr)
    jvm.finish()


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
