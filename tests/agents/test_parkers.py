from pathlib import Path

import pytest
from harness import CLASSES, JARS, agent, records

JSON = "top=999,format=json"


def through(report, method):
    return [row for row in report["top"] if method in [frame["method"] for frame in row["stack"]]]


def check(report):
    (lock,) = through(report, "visit")
    assert lock["class"] == "java.util.concurrent.locks.ReentrantLock$NonfairSync"
    assert (lock["parks"], lock["parked_now"]) == (10, 0)
    assert 200_000_000 <= lock["parked_ns"] <= 10 * lock["longest_ns"]
    assert [row["parks"] for row in report["blockers"] if row["class"] == "Parks$Nap"] == [1000]
    (hung,) = through(report, "hang")
    assert (hung["class"], hung["parked_now"]) == ("java.util.concurrent.CountDownLatch$Sync", 1)
    assert not through(report, "getTask") + through(report, "awaitWork")


@pytest.mark.quick
@pytest.mark.every_jdk
def test_exact_from_the_start(jdk, threads):
    check(*records(jdk.run(agent("parkers", JSON), "Parks", *threads, input="\n").stdout))


def test_attach_twice(jdk, threads, launch):
    jvm = launch(jdk, "Parks", *threads)
    for _ in range(2):
        jvm.attach("parkers", JSON)
        jvm.tell("")
        check(*records(jvm.attach("parkers", "stop").stdout))
    assert "Blockers" not in jvm.finish()


@pytest.mark.every_jdk
def test_idle_workers_on_request_and_collapsed(jdk):
    jdk.run(agent("parkers", "idle,file=out.collapsed"), "Parks", input="\n")
    rows = dict(line.rsplit(" ", 1) for line in Path("out.collapsed").read_text().splitlines())
    (lock,) = [stack for stack in rows if ";Parks.visit;" in stack]
    assert lock.endswith("ReentrantLock$NonfairSync") and int(rows[lock]) >= 200_000_000
    assert any("getTask" in stack and stack.endswith("$ConditionObject") for stack in rows)


def test_idle_is_known_at_any_depth(newest_jdk):
    output = newest_jdk.run(agent("parkers", f"{JSON},depth=1"), "Parks", input="\n").stdout
    assert not [row for row in records(output)[0]["top"] if "Condition" in row["class"]]


def test_beside_an_agent_that_retransforms(jdk, launch):
    jvm = launch(jdk, agent("parkers", JSON), "Parks")
    jvm.attach("mtrace", "include=java.util.concurrent.locks.LockSupport.unpark,duration=1ms")
    jvm.tell("")
    check(*records(jvm.finish()))


def test_real_programs(jdk, real_program):
    (report,) = records(jdk.run(agent("parkers", JSON), *real_program).stdout)
    assert report["cause"] == "exit" and not through(report, "remove")


@pytest.mark.parametrize("how", ["start", "attach"])
@pytest.mark.every_jdk
def test_classes_that_go_round_lock_support_on_jdk_8(jdk, launch, how):
    jvm = launch(jdk, *([agent("parkers", JSON)] if how == "start" else []), "Stamps")
    if how == "attach":
        jvm.attach("parkers", JSON)
    jvm.tell("")
    (report,) = records(jvm.attach("parkers", "stop").stdout)
    found = {
        method: [(row["class"].split(".")[-1], row["parks"], row["parked_now"]) for row in rows]
        for method in ("write", "read", "hang")
        if (rows := through(report, method))
    }
    lock = "StampedLock"
    assert found == {"write": [(lock, 1, 0)], "read": [(lock, 1, 0)], "hang": [(lock, 1, 1)]}
    assert sum(row["parks"] for row in through(report, "exchange")) >= 1
    jvm.finish()


@pytest.mark.parametrize("idle", ["y", "n"])
def test_a_thread_in_jettys_reserve_is_idle(newest_jdk, idle):
    path = f"{CLASSES}:{JARS}/jetty9-util.jar"
    output = newest_jdk.run(agent("parkers", f"{JSON},idle={idle}"), "-cp", path, "Reserved").stdout
    (report,) = records(output)
    assert bool(through(report, "reservedWait")) == (idle == "y")
    assert bool(through(report, "idleJobPoll")) == (idle == "y")
