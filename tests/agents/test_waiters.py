import os
import re
from pathlib import Path

import pytest
from harness import BUILD, agent, records, wait_for

GATE, NAP, DOOR = "LMonitors$Gate;", "LMonitors$Nap;", "LJams$Door;"
JSON = agent("waiters", "top=999,file=out.json")
MILLIS = 1_000_000


def found(kind, **wanted):
    rows = records(Path("out.json"))
    rows = rows[-1]["top"] if kind == "top" else [r for r in rows if r["type"] == kind]
    return [r for r in rows if all(r[key.rstrip("_")] == wanted[key] for key in wanted)]


@pytest.mark.quick
def test_classic_lines(jdk):
    jdk.run(agent("waiters", "file=out"), "Monitors")
    text = Path("out").read_text()
    assert re.fullmatch(
        r"Agent created\.\.\nVMInit\.\.\.\n"
        r"(Thread .+ summary: \d+ waits plus \d+ contended\n"
        r"|Monitor \S+ summary: \d+ contends, \d+ waits, \d+ timeouts\n)+"
        r"VMDeath\.\.\.\nAgent reclaimed\.\.\n",
        text,
    )
    assert f"Monitor {GATE} summary: 40 contends, 0 waits, 0 timeouts\n" in text
    assert f"Monitor {NAP} summary: 0 contends, 5 waits, 5 timeouts\n" in text
    names = re.findall(r"^Thread (.+) summary", text, re.M)
    assert len(names) == len(set(names))
    assert {"main", "Finalizer", *(f"Thread-{i}" for i in range(40))} <= set(names)


@pytest.mark.quick
def test_monitors_is_exact(jdk, threads):
    jdk.run(JSON, "Monitors", *threads)
    (gate,) = found("top", class_=GATE)
    assert (gate["contends"], gate["waits"], gate["blocked_now"]) == (40, 0, 0)
    assert 800 * MILLIS <= gate["blocked_ns"] <= 40 * gate["longest_ns"]
    assert [(f["method"], f["line"]) for f in gate["stack"][:2]] == [("enter", 14), ("run", 15)]
    assert not found("top", class_=NAP)
    visitors = [r for r in found("thread") if re.fullmatch(r"(Thread-\d+)?", r["name"])]
    assert len(visitors) == 40 and all(r["contends"] >= 1 for r in visitors)
    times = [row["blocked_ns"] for row in found("top")]
    assert times == sorted(times, reverse=True)


def test_threads_alive_at_exit(jdk, threads):
    jdk.run(JSON, "Jams", "stuck", *threads)
    name = "after\n\u00e9 and longer than the sixty-three bytes that were once the limit"
    assert len(found("thread", name=name, alive=True)) == 1
    (door,) = found("top", class_=DOOR, contends=1, blocked_now=1)
    assert door["blocked_ns"] == door["longest_ns"] >= 20 * MILLIS
    assert door["stack"][0]["method"] == "pass"


@pytest.mark.every_jdk
def test_freed_monitors_keep_their_rank(jdk):
    jdk.run(JSON, "Jams", "freed")
    doors = found("monitor", class_=DOOR)
    assert [door["contends"] for door in doors] == [1] * 10
    (freed,) = [row for row in found("top", class_=DOOR) if row["freed"]]
    assert freed["freed"] == freed["contends"] == sum(door["freed"] for door in doors)
    assert freed["blocked_ns"] == sum(door["blocked_ns"] for door in doors if door["freed"])


def test_deep_stack_is_cut_and_says_so(newest_jdk):
    newest_jdk.run(agent("waiters", "top=99,depth=256,file=out.json"), "Jams", "deep")
    (door,) = found("top", class_=DOOR, remark="[deeper frames left out]")
    assert [frame["method"] for frame in door["stack"]] == ["pass"] * 256


def test_ten_thousand_threads(newest_jdk):
    newest_jdk.run("-Xss256k", JSON, "Jams", "crowd")
    assert len(found("thread", name="idler", alive=True)) == 10000


def test_collapsed_stacks_weigh_blocked_time(newest_jdk):
    newest_jdk.run(agent("waiters", "file=out.collapsed"), "Monitors")
    rows = dict(line.rsplit(" ", 1) for line in Path("out.collapsed").read_text().splitlines())
    (stack,) = [stack for stack in rows if stack.endswith(";Monitors$Gate")]
    assert stack.endswith(";Monitors.run;Monitors.enter:14;Monitors$Gate")
    assert int(rows[stack]) >= 800 * MILLIS


@pytest.mark.quick
def test_flame_graph(newest_jdk):
    assert newest_jdk.run(agent("waiters", "file=out.html"), "Monitors").stdout == "OK\n"
    page = Path("out.html").read_text()
    assert all(t in page for t in ("Time blocked on monitors", "Monitors.enter:14", "$Gate"))


def test_attach_again_and_again_under_load(jdk, threads, launch):
    jvm = launch(jdk, "Jams", "swarm", *threads)
    for _ in range(4):
        jvm.attach("waiters", "top=5,period=20ms,file=out.json")
        wait_for(lambda: '"name":"bee","alive":false' in Path("out.json").read_text())
        jvm.attach("waiters", "stop")
        assert records(Path("out.json"))[-1]["cause"] == "stop"
        assert found("thread", name="main", alive=True)
    assert jvm.finish() == "ready\n"


@pytest.mark.parametrize("how", ["exit", "halt", "return"])
def test_exit_race(jdk, how):
    jdk.run(agent("waiters", "top=3,period=5ms,file=out.json"), "ExitRace", how)
    causes = [r["cause"] for r in found("report")]
    assert causes == ["period"] * (len(causes) - 1) + ["exit"]
    assert records(Path("out.json"))[-1]["type"] == "report"


def test_sample(newest_jdk):
    args = [agent("waiters", "quiet"), "-cp", BUILD / "waiters/sample.jar", "Sample"]
    output = newest_jdk.run(*args).stdout
    assert "summary" not in output
    assert re.search(r"ms, LSample\$AuditLog;.*\n +at Sample\$AuditLog.write\(Sample.java:", output)


@pytest.mark.every_jdk
def test_attach_to_a_deadlock(jdk, launch):
    jvm = launch(jdk, "OldStalls")
    jvm.attach("waiters", "duration=50ms,top=9,file=out.json")
    for name in "LOldStalls$Ledger;", "LOldStalls$Audit;":
        (row,) = found("top", class_=name, contends=1, blocked_now=1)
        assert row["blocked_ns"] >= 50 * MILLIS and row["stack"][0]["method"] == "take"
    assert len(found("thread", name="posting", contends=1)) == 1
    assert len(found("monitor", class_="LOldStalls$Bell;", waits=2, contends=0)) == 1


def test_stalls_that_end_after_an_attach(jdk, launch):
    jvm = launch(jdk, "OldStalls")
    jvm.attach("waiters", "top=9,file=out.json")
    jvm.tell("go")
    jvm.finish()
    assert len(found("top", class_="LOldStalls$Gate;", contends=1, blocked_now=0)) == 1
    assert len(found("top", class_="LOldStalls$Ledger;", contends=2, blocked_now=2)) == 1
    assert len(found("monitor", class_="LOldStalls$Bell;", waits=2)) == 1
    assert not found("monitor", class_="LOldStalls$Unowned;")


@pytest.mark.every_jdk
def test_a_stalled_reader_holds_up_no_collection(jdk, launch):
    """The lines of the freed monitors overfill the pipe. ObjectFree must not wait for room."""
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    jvm = launch(jdk, agent("waiters", f"file={Path.cwd()}/pipe"), "OldStalls", "free")
    jvm.process.stdin.close()
    os.set_blocking(reader, True)
    with open(reader) as pipe:
        assert pipe.read().count("Monitor LOldStalls$Bell; summary: 0 contends, 1 waits") == 5000
    jvm.finish()
