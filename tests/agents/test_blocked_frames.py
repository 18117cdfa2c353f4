"""Every agent that shows a blocked thread shows it at the line of its synchronized statement."""

import re
from pathlib import Path

import pytest
from harness import ROOT, agent, records, wait_for

SOURCE = (ROOT / "tests/java/programs/Queues.java").read_text().splitlines()
LINE = next(i for i, line in enumerate(SOURCE, 1) if "// blocks here" in line)


def lines_in_transfer(rows):
    frames = [frame for row in rows for frame in row["stack"]]
    return {frame["line"] for frame in frames if frame["method"] == "transfer"}


def last_report(path):
    """Of a file that the agent may be writing to."""
    whole_lines = Path(path).read_text().rpartition("\n")[0]
    return ([{}] + records(whole_lines))[-1]


def check_waiters(report):
    accounts = [row for row in report["top"] if row["class"] == "LQueues$Account;"]
    assert [row["blocked_now"] for row in accounts] == [1, 1]
    assert accounts[0]["id"] != accounts[1]["id"] and all(row["hash"] for row in accounts)
    assert lines_in_transfer(accounts) == {LINE}
    (static,) = [row for row in report["top"] if row["locked_class"] == "Queues$Registry"]
    assert (static["class"], static["blocked_now"]) == ("Ljava/lang/Class;", 1)


def check_thread_viewer(report):
    blocked = [group for group in report["groups"] if group["state"] == "BLOCKED"]
    assert lines_in_transfer(blocked) == {LINE}
    threads = {thread["name"]: thread for group in blocked for thread in group["threads"]}
    assert threads.keys() == {"interpreted", "compiled", "static"}
    return threads


def test_from_the_start(jdk, threads, launch):
    flags = [
        agent("waiters", "quiet,period=50ms,file=waiters.json"),
        agent("threadViewer", "file=threads.json"),
        agent("hprof", "monitor=y,verbose=n,file=hprof.txt"),
    ]
    jvm = launch(jdk, "-Xbatch", *flags, "Queues", *threads)
    path = jvm.directory / "waiters.json"  # a thread is BLOCKED a moment before its event
    wait_for(lambda: sum(row["blocked_now"] for row in last_report(path).get("top", [])) == 3)
    jvm.finish()
    check_waiters(last_report(path))
    check_thread_viewer(last_report(jvm.directory / "threads.json"))
    traces = (jvm.directory / "hprof.txt").read_text()
    assert set(re.findall(r"Queues.transfer\(Queues.java:(\d+)\)", traces)) == {str(LINE)}


@pytest.mark.every_jdk
def test_by_attach(jdk, launch):
    jvm = launch(jdk, "-Xbatch", "Queues")
    check_waiters(*records(jvm.attach("waiters", "quiet,duration=1ms,format=json").stdout))
    (report,) = records(jvm.attach("threadViewer", "format=json").stdout)
    static = check_thread_viewer(report)["static"]
    assert re.fullmatch(r"java.lang.Class@\w+ \(class Queues\$Registry\)", static["waits_for"])
    assert static["owner"] == "main"

    jvm.attach("cpuSampler", "mode=wall,under=Queues.transfer,period=20ms,file=wall.json")
    report = wait_for(lambda: (r := last_report("wall.json")).get("stacks") and r)
    assert lines_in_transfer(report["stacks"]) == {LINE}
    jvm.finish()


def test_waiters_names_the_monitors_in_text(newest_jdk, launch):
    jvm = launch(newest_jdk, "Queues")
    text = jvm.attach("waiters", "quiet,duration=1ms").stdout
    assert len(set(re.findall(r" LQueues\$Account; @(\w+) ", text))) == 2
    assert re.search(r" Ljava/lang/Class; @\w+ \(class Queues\$Registry\) ", text)
    graph = jvm.attach("waiters", "duration=1ms,format=collapsed").stdout
    assert ";Queues$Registry.class " in graph
