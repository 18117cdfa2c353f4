import re
from collections import Counter

import pytest
from harness import agent, records


def by_name(report):
    return {thread["name"]: thread for group in report["groups"] for thread in group["threads"]}


def check_knots(report):
    (cycle,) = report["deadlocks"]
    assert "".join(cycle) in "abcab" and len(cycle) == 3
    found = by_name(report)
    assert [found[name]["owner"] for name in ("a", "b", "c", "bystander")] == list("bcac")
    assert found["c"]["waits_for"].startswith("Knots$Ledger@")
    assert found["a"]["holds"] == [found["c"]["waits_for"]]
    assert "ReentrantLock" in found["b"]["waits_for"]
    assert (report["groups"][0]["state"], len(report["groups"][0]["threads"])) == ("WAITING", 12)


@pytest.mark.quick
@pytest.mark.every_jdk
def test_a_mixed_deadlock_by_plain_attach(jdk, launch):
    jvm = launch(jdk, "Knots")
    check_knots(*records(jvm.attach("threadViewer", "format=json").stdout))
    text = jvm.attach("threadViewer", "thread=idl*1; by").stdout
    assert text.startswith("Threads: 4\n\nDeadlock:\n")
    line = r'  "a" #\d+, holds Knots\$Ledger@\w+, waits for Knots\$Audit@\w+ held by "b"'
    assert re.search(line, text)
    collapsed = jvm.attach("threadViewer", "thread=idler,format=collapsed").stdout
    assert re.fullmatch(r".*;Knots.await;.*;WAITING 12\n", collapsed)
    assert "matched no thread" in jvm.attach("threadViewer", "thread=nobody", status=1).stderr
    assert jvm.finish() == "ready\n"


@pytest.mark.every_jdk
def test_with_the_capabilities_of_start_up(jdk, threads, launch):
    jvm = launch(jdk, agent("threadViewer", "standby"), "Knots", *threads)
    (report,) = records(jvm.attach("threadViewer", "format=json").stdout)
    assert by_name(report)["a"]["virtual"] == bool(threads)
    assert (report["remark"] is not None) == (bool(threads) and jdk.version < 23)
    if not report["remark"]:
        check_knots(report)
    jvm.finish()


@pytest.mark.jdks(21, 25)
def test_a_plain_attach_says_what_it_cannot_see(jdk, launch):
    if jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    jvm = launch(jdk, "Knots", "virtual")
    (report,) = records(jvm.attach("threadViewer", "format=json").stdout)
    assert "monitors of virtual threads" in report["remark"]
    assert by_name(report)["bystander"]["owner"] == "c"
    holders = {name for name, thread in by_name(report).items() if thread["holds"]}
    assert holders <= {"a", "b", "c", "player", "main"}  # and no carrier


def test_who_has_not_moved(jdk, launch):
    """Main waits for its input. The players are in every report, and never in a deadlock."""
    jvm = launch(jdk, agent("threadViewer", "standby"), "Knots")
    reports = records(jvm.attach("threadViewer", "period=100ms,duration=1s,format=json").stdout)
    assert all(sorted(sum(report["deadlocks"], [])) == list("abc") for report in reports)
    assert not any(thread["unmoved_ns"] for thread in by_name(reports[0]).values())
    assert all(by_name(reports[-1])[name]["unmoved_ns"] > 0 for name in ("b", "idler 3", "main"))
    players = [t for g in reports[-1]["groups"] for t in g["threads"] if t["name"] == "player"]
    assert len(players) == 2 and not all(player["unmoved_ns"] for player in players)


@pytest.mark.parametrize("how", ["exit", "return"])
def test_threads_busy_at_exit(jdk, how):
    output = jdk.run(agent("threadViewer", "period=5ms,format=json"), "ExitRace", how).stdout
    assert records(output)[-1]["cause"] == "exit" and not records(output)[-1]["deadlocks"]


def test_real_programs(jdk, real_program):
    (report,) = records(jdk.run(agent("threadViewer", "format=json"), *real_program).stdout)
    assert {"Finalizer", "Reference Handler"} <= set(by_name(report))


@pytest.mark.parametrize("start", ["plain", "standby", "own ids"])
@pytest.mark.every_jdk
def test_deadlocks_are_neither_missed_nor_invented(jdk, launch, start):
    if start == "standby" and jdk.version < 16:
        pytest.skip("on this JDK, standby changes nothing")
    flags = [agent("threadViewer", "standby")] if start == "standby" else []
    jvm = launch(jdk, "-Xmx64m", *flags, "Tangles", *(["own"] if start == "own ids" else []))
    (report,) = records(jvm.attach("threadViewer", "format=json").stdout)
    # There ThreadMXBean would call getId, and nothing else names a notified thread's monitor.
    lacks_bean = start == "own ids" and jdk.version < 19
    assert (report["remark"] is not None) == lacks_bean
    kinds = ["plain", "timed"] if lacks_bean else ["notify", "plain", "timed"]
    assert sorted(map(sorted, report["deadlocks"])) == [
        ["method 1", "method 2"],
        *([f"{kind} signaller", f"{kind} waiter"] for kind in kinds),
    ]
    found = by_name(report)
    assert [found[f"chain {i}"]["owner"] for i in (1, 2, 3)] == ["chain 2", "chain 3", None]
    assert (found["patient"]["owner"], found["silent"]["owner"]) == (None, "patient")
    assert len({thread["id"] for thread in found.values()}) == len(found)
    assert found["method 2"]["waits_for"].endswith(" (class Tangles)")

    if start == "own ids":
        (ranking,) = records(jvm.attach("waiters", "quiet,duration=1ms,format=json").stdout)
        classes = Counter(row["class"] for row in ranking["top"] if row["blocked_now"] == 1)
        notified = "(unknown)" if lacks_bean else "Ljava/lang/Object;"
        assert classes == Counter(
            ["LTangles;", "Ljava/lang/Class;", notified, *["Ljava/lang/Object;"] * 3]
        )
    assert jvm.finish() == "ready\n"  # and nothing from getId


@pytest.mark.jdks(21, 25)
def test_virtual_threads_that_have_ended_or_have_no_name(jdk, launch):
    if jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    jvm = launch(jdk, "Nameless")
    (report,) = records(jvm.attach("threadViewer", "format=json").stdout)
    assert not any(thread["virtual"] for thread in by_name(report).values())
    jvm.tell("")
    ids = sorted(map(int, re.findall(r"id (\d+)", jvm.stdout)))
    (report,) = records(jvm.attach("threadViewer", "format=json").stdout)
    assert list(map(sorted, report["deadlock_ids"])) == [ids]
    assert report["deadlocks"] == [[f"#{number}" for number in report["deadlock_ids"][0]]]
    owners = {t["id"]: t["owner_id"] for group in report["groups"] for t in group["threads"]}
    assert [owners[number] for number in ids] == ids[::-1]
    assert re.search(rf" held by #{ids[0]}\b", jvm.attach("threadViewer").stdout)


@pytest.mark.every_jdk
def test_standby_leaves_escape_analysis_on(jdk):
    flags = [agent(name, "standby") for name in ("threadViewer", "exceptionTracker")]
    assert jdk.run("-Xbatch", "-Xmx64m", *flags, "Unescaped").stdout == "0 MB\n"
