"""The command jvmti-attach, on a JVM that sees the same files."""

import os
import pty
import re
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import pytest
from harness import (
    BUILD,
    CLASSES,
    PATIENCE,
    ROOT,
    agent,
    build_jdk,
    command,
    library,
    records,
    wait_for,
)

ATTACH = ROOT / "scripts/attach"
PROGRAM = BUILD / "attach/jvmti-attach"
COUNTING = "include=Puppet.work"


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
    to_full_disk = ["sh", "-c", '"$@" >/dev/full', "sh", *jvm.attach_command("heapViewer")]
    assert "cannot write to stdout: No space left" in command(*to_full_disk, status=1).stderr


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
    assert "Usage" in command(ATTACH, "12", status=2).stderr
    assert "no process 99999999999" in command(ATTACH, "99999999999", "mtrace", status=1).stderr
    assert "not a process id" in command(ATTACH, "mtrace", "12", status=2).stderr
    assert "is not a JVM" in command(ATTACH, os.getpid(), "mtrace", status=1).stderr
    jvm = launch(newest_jdk, "Puppet")
    assert "no agent named mtrac (the nearest is mtrace)" in jvm.attach("mtrac", status=1).stderr
    assert "(the nearest is triage)" in jvm.attach("traige", status=1).stderr
    assert "put its name first" in jvm.attach("stop", "mtrace", status=2).stderr
    assert "at most 1000 bytes" in jvm.attach("mtrace", "include=" + "x" * 999, status=1).stderr


@pytest.mark.jdks(11, 25)
def test_attach_when_the_jvm_forbids_it(jdk, launch):
    if jdk.version < 11:
        pytest.skip("JDK 8 has no such flag")
    jvm = launch(jdk, "-XX:-EnableDynamicAgentLoading", "Puppet")
    assert "Dynamic agent loading is not enabled" in jvm.attach("mtrace", status=1).stderr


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


def puppet_jar(name):
    command(
        build_jdk().tool("jar"),
        "cfe",
        name,
        "Puppet",
        "-C",
        CLASSES,
        "Puppet.class",
        "-C",
        CLASSES,
        "Puppet$Item.class",
    )
    return Path(name).resolve()


@pytest.mark.parametrize("flag", ["-XX:-PerfDisableSharedMem", "-XX:+PerfDisableSharedMem"])
def test_jvms_are_listed_and_found_by_their_jar(jdk, launch, flag):
    mark = uuid.uuid4().hex
    jars = [puppet_jar(f"{mark} {kind}\x1b.jar") for kind in ("Shop", "Bank")]
    jars[1] = f"../{jars[1].name}"
    shop, bank = (launch(jdk, flag, "-jar", jar, "--password=secret") for jar in jars)
    listing = command(ATTACH).stdout
    version = "1.8" if jdk.version == 8 else jdk.version
    name = re.escape(str(jars[0]).replace("\x1b", "\\u001b"))
    assert re.search(rf"^ +{shop.pid}  \S+ +{version}\b\S* +{name}$", listing, re.M), listing
    assert re.search(r"^  heapViewer +What fills the heap\?$", listing, re.M)

    (report,) = records(command(ATTACH, f"{mark} bank", "HEAPVIEWER", "format=json").stdout)
    assert report["pid"] == bank.pid
    error = command(ATTACH, mark, "heapViewer", status=2).stderr
    assert "2 JVMs have" in error and f" {shop.pid} " in error and f" {bank.pid} " in error


@pytest.mark.unchecked
@pytest.mark.quick
def test_status_and_stop_reach_every_agent_of_ours(jdk, launch):
    renamed = shutil.copy(library("gctest"), Path.cwd() / "libmine.so")
    elsewhere = shutil.copy(library("mtrace"), Path.cwd())
    source = "int Agent_OnLoad() { return 0; } int Agent_OnAttach() { __builtin_trap(); }"
    command("cc", "-shared", "-fPIC", "-xc", "-", "-o", "libheapViewer.so", input=source)
    foreign = f"-agentpath:{Path.cwd()}/libheapViewer.so"  # only its name is that of ours
    at_start = [f"-agentpath:{elsewhere}={COUNTING}", agent("exceptionTracker", "standby"), foreign]
    jvm = launch(jdk, *at_start, "Puppet")
    jvm.attach(renamed, "quiet,file=gc.txt")
    jvm.attach("heapViewer", "max=1")
    jvm.tell("call 5")
    status = re.sub(r"for \d+ s", "for a while", jvm.attach("status").stdout)
    assert sorted(status.splitlines()) == [
        "exceptionTracker: standing by",
        f"gctest: running for a while, with quiet,file=gc.txt, writing {Path.cwd()}/gc.txt",
        f"mtrace: running for a while, with {COUNTING}",
    ]
    assert "Class Puppet 5 calls" in jvm.attach("mtrace", "report").stdout  # and no second copy
    result = jvm.attach("STOP")
    assert "Class Puppet 5 calls" in result.stdout and "mtrace: stopped" in result.stderr
    assert "GC pauses" in Path("gc.txt").read_text()
    assert jvm.attach("stop").stdout == f"No agent runs in JVM {jvm.pid}.\n"
    assert jvm.attach("status").stdout == "exceptionTracker: standing by\n"
    jvm.finish()


def test_jcmd_stands_in_for_jattach(jdk, launch):
    jvm = launch(jdk, "Puppet")
    args = [PROGRAM, jvm.pid, "heapViewer", "max = 2,\r\nfile=it's é.json"]
    assert "jattach is missing" in command(*args, env={"PATH": ""}, status=1).stderr
    with_jcmd = {"PATH": "", "JAVA_HOME": str(jdk.home), "LC_ALL": "C.UTF-8"}
    if jdk.version == 8:
        assert "JDK 8 needs it" in command(*args, env=with_jcmd, status=1).stderr
        return
    command(*args, env=with_jcmd)
    assert len(records(Path("it's é.json"))[0]["classes"]) == 2


def test_a_long_wait_shows_progress_on_a_terminal_alone(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    screen, terminal = pty.openpty()
    args = jvm.attach_command("gctest", "quiet,duration=1h")
    attach = subprocess.Popen(args, stdout=subprocess.PIPE, stderr=terminal, text=True)
    shown = b""
    while not re.search(rb"gctest: \d+ s of 3600 s \(Ctrl-C ends it early\)", shown):
        shown += os.read(screen, 1000)
    attach.stdout.readline()  # the agent has started
    attach.terminate()
    assert "GC pauses" in attach.communicate(timeout=PATIENCE)[0]
    os.close(terminal)
    os.close(screen)


@pytest.mark.quick
def test_a_failed_start_leaves_no_empty_page(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    rival = shutil.copy(library("cpuSampler"), Path.cwd() / "librival.so")
    jvm.attach(rival, "async,file=/dev/null")
    Path("mine.html").touch()
    for name in "new.html", "mine.html":
        assert "in use" in jvm.attach("cpuSampler", f"async,file={name}", status=1).stderr
    assert [path.name for path in Path().glob("*.html")] == ["mine.html"]


@pytest.mark.quick
def test_help_needs_no_jvm():
    jdks_help = build_jdk().run(agent("mtrace", "help"), "Puppet").stdout
    assert command(ATTACH, "help", "MTrace").stdout == jdks_help
    assert "duration=TIME" in command(ATTACH, "help", "triage").stdout
    assert (
        "not an agent"
        in command(ATTACH, "help", build_jdk().home / "lib/libjdwp.so", status=1).stderr
    )


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("1 heap", ["heapViewer", "heapTracker"]),
        ("1 st", ["status", "stop"]),
        ("1 triage ", ["duration=", "file="]),
        ("1 heapViewer max=3,per", ["3,period="]),
        ("1 heapViewer file=", []),
    ],
)
def test_completion(typed, offered):
    script = """source "$1"; COMP_LINE="jvmti-attach $3" COMP_POINT=${#COMP_LINE}
        _jvmti_attach "$2" "${3##*[ =]}"; echo "${COMPREPLY[@]}" """
    result = command("bash", "-c", script, "", ROOT / "attach/completion.bash", PROGRAM, typed)
    assert result.stdout.split() == offered
