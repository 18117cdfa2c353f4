"""jvmtiCheck's options and output, and the ways to load it."""

import os
import re
import shutil
from pathlib import Path

import pytest
from checking import CHECKER, HERE, MISTAKES, checked_libraries, found, line_of, making
from harness import ROOT, agent, build_jdk, command, records


@pytest.mark.quick
def test_text_goes_to_stderr_once_and_then_its_count(newest_jdk):
    result = newest_jdk.run(agent("jvmtiCheck"), making("capability"), "Mistaken")
    place = f"libmistakes.so, on_thread_start {line_of('capability')}"
    told, where, rule, mend, *summary = result.stderr.splitlines()
    assert told.startswith("jvmtiCheck: finding (capability): GetThreadCpuTime was called without")
    assert (where, rule[:10], mend[:10]) == (f"    In:   {place}", "    Rule: ", "    Mend: ")
    count = f"        20 x capability: GetThreadCpuTime, in {place}"
    assert summary == ["jvmtiCheck: 1 finding", count] and result.stdout == "total 12\n"


@pytest.mark.parametrize(
    "mistake, ending, status",
    [("leak", [], 4), ("phase", [0], 4), ("leak", [7], 7), ("phase", ["throw"], 1)]
    + [("right-once", [], 0)],
)
def test_fail_changes_only_a_status_of_0(jdk, mistake, ending, status):
    jdk.run(agent("jvmtiCheck", " FAIL "), making(mistake), "Mistaken", *ending, status=status)


def test_fail_outlasts_a_duration(newest_jdk):
    newest_jdk.run(agent("jvmtiCheck", "fail,duration=1ms"), making("phase"), "Mistaken", status=4)


def test_json_is_whole_after_a_crash_and_beside_a_trace(newest_jdk):
    checker = agent("jvmtiCheck", "trace,file=found.json")
    newest_jdk.run(checker, making("crash"), "Mistaken", status=9)
    assert [line_of("crash") in finding["caller"] for finding in found()] == [True]
    newest_jdk.run(checker, making("capability"), "Mistaken")
    assert [finding["count"] for finding in found()] == [20]
    failed = [call["error"] for call in found("call") if call["name"] == "GetThreadCpuTime"]
    assert failed == ["JVMTI_ERROR_MUST_POSSESS_CAPABILITY"] * 20


@pytest.mark.every_jdk
def test_the_trace(jdk):
    flags = "-XX:+UseSerialGC", agent("jvmtiCheck", "trace"), making("gc-jvmti")
    lines = re.sub(r"libmistakes.so e1 t\d+: ", "", jdk.run(*flags, "Mistaken").stderr)
    assert lines.startswith("GetEnv()\nAddCapabilities(capabilities=[can_tag_objects, can_access_")
    worker = (
        'event ThreadStart(thread="worker")\n'
        '  GetThreadInfo(thread="worker") -> info={name="worker", priority=5, is_daemon=false}\n'
        "  Deallocate(mem=info.name from GetThreadInfo)\n"
    )
    assert lines.count(worker) == 20
    assert (
        lines.count("methods=[Mistaken$Plugin.<init>, Mistaken$Plugin.<clinit>]\n")
        + lines.count("methods=[Mistaken$Plugin.<clinit>, Mistaken$Plugin.<init>]\n")
        == 3
    )
    assert "  GetFrameCount(thread=NULL) refused: JVMTI_ERROR_UNATTACHED_THREAD\n" in lines


def test_several_agents_and_only(newest_jdk):
    for name in "first", "second", "third":
        shutil.copy(MISTAKES, f"lib{name}.so")
    agents = [making("phase", f"./lib{name}.so") for name in ("first", "second", "third")]
    result = newest_jdk.run(agents[0], CHECKER, *agents[1:], "-version")
    assert [finding["library"] for finding in found()] == ["libsecond.so", "libthird.so"]
    assert "libfirst.so was loaded before jvmtiCheck, and is not checked" in result.stderr

    only = agent("jvmtiCheck", "file=found.json, only = FIRST ,only=./libthird.so,only=fourth")
    result = newest_jdk.run(only, *agents, "-version")
    assert [finding["library"] for finding in found()] == ["libfirst.so", "libthird.so"]
    assert "only=fourth matches no agent. The agents are: libfirst.so libsec" in result.stderr
    assert "nothing was checked" in newest_jdk.run(CHECKER, "-version").stderr


def test_an_agent_that_attaches_later(jdk, launch):
    jvm = launch(jdk, CHECKER, "Puppet")
    command("jattach", jvm.pid, "load", MISTAKES, "true", "disposed")
    jvm.attach("heapViewer")
    assert "error 116\n" in jvm.finish()
    path = jvm.directory / "found.json"
    assert checked_libraries(path) == ["libmistakes.so", "libheapViewer.so"]
    assert [line_of("disposed") in finding["caller"] for finding in found(path=path)] == [True]


@pytest.mark.unchecked
def test_by_attach_to_a_jvm_with_no_flags(jdk, launch):
    jvm = launch(jdk, "Puppet")
    assert "is for the command line" in jvm.attach("jvmtiCheck", "fail", status=1).stderr
    jvm.attach("jvmtiCheck")
    assert "jvmtiCheck: 0 findings" in jvm.attach("jvmtiCheck", "report").stderr
    command("jattach", jvm.pid, "load", MISTAKES, "true", "disposed")
    assert line_of("disposed") in jvm.stderr
    report = jvm.attach("jvmtiCheck", "stop").stderr
    assert "checked libmistakes.so\n" in report and "1 x stale: GetVersionNumber" in report
    jvm.finish()


def test_a_library_without_lines_and_a_machine_without_addr2line(newest_jdk):
    odd = Path("it's $HOME; `x`")
    odd.mkdir()
    for flag, expected in ("--strip-debug", r"set_up \(offset 0x\w+\)"), (
        "-s",
        r"\(offset 0x\w+\)",
    ):
        command("strip", flag, MISTAKES, "-o", odd / "libbare.so")
        newest_jdk.run(CHECKER, making("phase", f"./{odd}/libbare.so"), "-version")
        assert re.fullmatch(expected, found()[0]["caller"])
    newest_jdk.run(CHECKER, making("phase"), "-version", env={**os.environ, "PATH": "/nonexistent"})
    offset = re.fullmatch(r"\(offset (0x\w+)\)", found()[0]["caller"])[1]
    place = command("addr2line", "-s", "-e", MISTAKES, offset).stdout.split()[0]
    assert f"({place})" == line_of("phase")


@pytest.mark.quick
def test_the_switch_of_the_run_commands():
    java = [build_jdk().tool("java"), ROOT / "scripts/Run.java"]
    for run in [ROOT / "scripts/run"], java:
        result = command(*run, "--check=trace,format=json", "template")
        started = [r["arguments"] for r in records(result.stderr) if r.get("name") == "ThreadStart"]
        assert 'thread="job 3"' in started and "Started job 3" in result.stdout


def test_under_wine(windows):
    """With MinGW's compiler and its addr2line on the PATH."""
    tools = command(ROOT / "scripts/install-platform", "--course", "windows-x86_64").stdout.strip()
    env = {**os.environ, "WINEPATH": f"Z:{tools}/Library/mingw-w64/bin".replace("/", "\\")}
    headers = [f"-I{windows.real_home}/include{more}" for more in ("", "/win32")]
    windows.wrap("gcc", f"{windows.wine} '{tools}/Library/mingw-w64/bin/gcc.exe'")
    source = HERE / "mistakes.c"
    command(
        windows.tool("gcc"),
        "-g",
        "-std=gnu11",
        "-shared",
        *headers,
        source,
        "-omistakes.dll",
        env=env,
    )
    checker = agent("jvmtiCheck", "fail,file=found.json")
    for mistake, count, kind in (
        ("leak", 20, "finding"),
        ("gc-jni", 3, "finding"),
        ("right-cache", 20, "advice"),
    ):
        flags = "-XX:+UseSerialGC", "-Xmn100m", checker, making(mistake, "mistakes.dll")
        windows.run(*flags, "Mistaken", status=4 if kind == "finding" else 0, env=env)
        (finding,) = found(kind)
        assert (finding["library"], finding["count"]) == ("mistakes.dll", count)
        assert line_of("gc-jni" if mistake == "gc-jni" else "leak") in finding["caller"]
