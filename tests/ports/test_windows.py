"""What is peculiar to Windows, under wine."""

import os
import re
from pathlib import Path

import pytest
from harness import agent, command, records

CHAIN = "     100000 LLiveHeap$Chain;\n"


def on_drive(path):
    return "Z:" + str(path.resolve()).replace("/", "\\")


@pytest.fixture
def folder():
    Path("Jörg's café").mkdir()
    return Path("Jörg's café")


def test_agentlib_finds_the_agents_on_the_path(windows):
    env = {**os.environ, "WINEPATH": on_drive(windows.archive / "bin")}
    both = ["-agentlib:heapViewer", "-agentlib:mtrace=max=20,include=LiveHeap"]
    output = windows.run(*both, "LiveHeap", env=env).stdout
    assert CHAIN in output and "Class LiveHeap$Chain 100000 calls\n" in output


def test_paths_in_every_kind_of_option(windows, folder):
    there = on_drive(folder)
    deep = folder / ("d" * 200) / ("e" * 200)
    deep.mkdir(parents=True)
    windows.run(
        agent("heapViewer", f"file:{there}\\é.txt"),
        agent("gctest", f"file={on_drive(deep)}\\gc.json"),
        agent("heapTracker", f"sample=4k,period=20ms,file={there}\\é.html"),
        agent("hprof", f"heap=dump,format=b,file={there}\\é.hprof"),
        "LiveHeap",
    )
    assert CHAIN.encode() in (folder / "é.txt").read_bytes()
    assert records(deep / "gc.json")[-1]["cause"] == "exit"
    assert "LiveHeap$Chain" in (folder / "é.html").read_text("utf-8")
    assert (folder / "é.hprof").read_bytes().startswith(b"JAVA PROFILE 1.0.")
    assert {path.name for path in folder.iterdir()} == {"d" * 200, "é.txt", "é.html", "é.hprof"}


def test_a_drive_among_the_colons_of_elephantTracks(windows, folder):
    (folder / "options").write_text(f"namesFile={on_drive(folder)}\\名.names\r\n", "utf-8")
    there = on_drive(folder)
    options = f"traceFile={there}\\t:showFields=T:optionsFile={there}\\options:whichRecs=-RC"
    windows.run(agent("elephantTracks", options), "PaperDeaths")
    assert b"\r" not in (folder / "t").read_bytes()
    command(
        windows.tool("etrace"),
        "check",
        "--names",
        on_drive(folder / "名.names"),
        on_drive(folder / "t"),
    )


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("compiledMethodLoad", "format=perfmap", "The formats perfmap and jitdump need Linux"),
        ("compiledMethodLoad", "format=jitdump", "The formats perfmap and jitdump need Linux"),
        ("cpuSampler", "async", "Option async needs Linux"),
        ("heapViewer", "file=Z:\\no\\é", "Cannot write Z:\\no\\é: No such file or directory"),
    ],
)
def test_a_refusal_is_one_line(windows, name, options, message):
    error = windows.run(agent(name, options), "Frames", status=3).stderr
    assert error == f"ERROR: {message} [{name}]\n" and not list(Path().iterdir())


def test_two_agents_do_not_share_a_file(windows):
    both = [agent(name, "file=report.txt") for name in ("heapViewer", "gctest")]
    assert "report.txt is in use" in windows.run(*both, "LiveHeap").stderr
    assert CHAIN in Path("report.txt").read_text() and len(list(Path().glob("report.txt.*"))) == 1


def test_run_and_attach_as_a_user_types_them(windows, launch, folder):
    java, scripts = [windows.tool("java"), "-XX:TieredStopAtLevel=1"], windows.archive / "scripts"
    env = {name: value for name, value in os.environ.items() if name != "AGENTS_BUILD"}
    assert "discount = 0" in command(*java, scripts / "Run.java", "logPoint", env=env).stdout

    jvm = launch(windows, "Puppet")
    jvm.tell("keep 1234")
    pid = jvm.attach_command("heapViewer")[-3]
    attach = windows.tool("jvmti-attach")
    assert re.search(rf"^ +{pid} .* \d\d\.\S+ +Puppet$", command(attach).stdout, re.M)
    command(attach, "pupp", "heapviewer", "duration=200ms,file=é.txt", cwd=folder, env=env)
    assert " 1234 LPuppet$Item;\n" in (folder / "é.txt").read_text("utf-8")
    assert "Unknown option: mxa" in jvm.attach("heapViewer", "mxa=1", status=1).stderr
    jvm.finish()


def test_a_report_when_main_ends_with_a_full_heap(windows):
    flag = agent("heapViewer", "max=1,file=heap.json")
    assert "ERROR" not in windows.run("-Xmx32m", "-XX:+UseG1GC", flag, "FullAtEnd").stderr
    (report,) = records(Path("heap.json"))
    # G1 is full when the program's arrays take a little over 23 of the 32 MB.
    assert report["cause"] == "exit" and report["classes"][0]["bytes"] > 22 << 20


def test_a_restart_keeps_the_earlier_report(windows):
    for _ in range(2):
        windows.run(agent("heapViewer", "file=heap.txt"), "LiveHeap")
    assert all(CHAIN.encode() in Path(name).read_bytes() for name in ("heap.txt", "heap.txt.0"))
