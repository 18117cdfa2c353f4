import re
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, agent, records

NAME = "slowCalls"
MS = 1_000_000
SERVE = "at=Laggard.serve,slower=1s"  # a busy machine does not stretch 20 ms that far


def report_of(jdk, options, *program):
    jdk.run("-Xmx256m", "-Xverify:all", agent(NAME, f"file=out.json,{options}"), *program)
    (report,) = records(Path("out.json"))
    return report


def counts(report):
    return [(method["calls"], method["slow"], method["running"]) for method in report["methods"]]


def collapsed(path):
    lines = Path(path).read_text().splitlines()
    return {tuple(line.rpartition(" ")[0].split(";")): int(line.split()[-1]) for line in lines}


@pytest.mark.quick
@pytest.mark.every_jdk
def test_only_the_slow_calls_have_stacks(jdk, threads):
    report = report_of(jdk, f"{SERVE},max=999", "Laggard", *threads, "mix")
    assert counts(report) == [(103, 3, 0)]
    spent = Counter()
    for row in report["stacks"]:
        methods = [frame["method"] for frame in row["stack"]]
        assert methods[-1] == "serve" and "common" not in methods and row["ended"]
        spent[next((m for m in methods if m in ("rare", "audit")), ""), row["state"]] += row[
            "time_ns"
        ]
    assert spent["rare", "TIMED_WAITING"] > 600 * MS and spent["audit", "BLOCKED"] > 600 * MS
    # A recursion is listed once, and its time is counted once.
    assert sorted(call["thread"] for call in report["slowest"]) == ["audit", "rare"]
    durations = [call["duration_ns"] for call in report["slowest"]]
    assert sum(spent.values()) == sum(durations) == report["slow_ns"]
    assert durations[0] == report["methods"][0]["max_ns"] >= durations[1] >= 1200 * MS


def test_percentiles_and_the_maximum(newest_jdk):
    output = newest_jdk.run(agent(NAME, "at=Laggard.spin,format=json"), "Laggard", "spread").stdout
    (method,) = records(output)[0]["methods"]
    bounds = re.findall(r"between (\d+) (\d+)", output)
    assert method["calls"] == 200 and len(bounds) == 3
    for key, error, (least, most) in zip(("p50_ns", "p99_ns", "max_ns"), (0.01, 0.01, 0), bounds):
        assert int(least) * (1 - error) <= method[key] <= int(most) * (1 + error)


def test_a_hang_by_attach_with_delta(jdk, threads, launch):
    jvm = launch(jdk, "-Xmx64m", "Laggard")
    for verb in threads:
        jvm.tell(verb)
    jvm.attach(NAME, "at=Laggard.serve,slower=100ms,delta,format=json")
    jvm.tell("hang")
    reports = [records(jvm.attach(NAME, "report").stdout)[0] for _ in range(2)]
    jvm.tell("release")
    reports += [records(jvm.attach(NAME, verb).stdout)[0] for verb in ("report", "stop")]
    assert [counts(report)[0] for report in reports] == [(0, 0, 1), (0, 0, 1), (1, 1, 0), (0, 0, 0)]
    (hung,) = reports[1]["running"]
    assert (hung["thread"], hung["state"]) == ("hang", "WAITING")
    assert [frame["method"] for frame in hung["stack"]][-2:] == ["hang", "serve"]
    assert not any(row["ended"] for row in reports[1]["stacks"])
    # The intervals share the call's time, and none of it is lost or counted twice.
    assert sum(report["slow_ns"] for report in reports) == reports[2]["methods"][0]["max_ns"]
    jvm.finish()


def test_a_call_that_outlasts_its_run_is_not_counted_in_the_next(newest_jdk, launch):
    jvm = launch(newest_jdk, "-Xmx64m", "Laggard")
    jvm.attach(NAME, "at=Laggard.serve,file=first.collapsed")
    jvm.tell("hang")
    jvm.attach(NAME, "stop")
    stacks = collapsed("first.collapsed")
    heaviest = max(stacks, key=stacks.get)
    assert heaviest[:2] == ("Laggard.serve", "Laggard.hang") and stacks[heaviest] > 100 * MS
    assert heaviest[-1] == "WAITING [not ended]"
    jvm.attach(NAME, "at=Laggard.serve,format=json")
    jvm.tell("release")
    (report,) = records(jvm.attach(NAME, "stop").stdout)
    assert (counts(report), report["stacks"]) == ([(0, 0, 0)], [])
    jvm.finish()


def test_ten_thousand_parked_virtual_threads(newest_jdk):
    if newest_jdk.version < 21:
        pytest.skip("needs virtual threads")
    report = report_of(newest_jdk, "at=Laggard.serve,max=2", "Laggard", "virtual", "10000")
    assert counts(report) == [(0, 0, 10000)] and len(report["running"]) == 2


def test_a_collection_is_blamed_for_its_pause(jdk):
    program = "-XX:+UseSerialGC", "Laggard", "collect"
    report = report_of(jdk, "at=Laggard.serve,slower=1ms,max=99", *program)
    paused = [row["time_ns"] for row in report["stacks"] if row["state"] == "[garbage collection]"]
    assert counts(report) == [(3, 3, 0)] and sum(paused) > report["slow_ns"] / 2


def test_a_constructor_whose_super_call_throws_is_no_hang(jdk):
    report = report_of(
        jdk, "at=Laggard.Refused.<init>;Laggard.Refusing.<init>", "Laggard", "refuse"
    )
    assert [(calls, running) for calls, _, running in counts(report)] == [(0, 0), (1, 0)]


def test_counts_of_every_shape_of_method(jdk, threads):
    expected = {"Invoked.Pricer.price": 5 + 2000, "Invoked.Flat.price": 4, "Invoked.sum": 3}
    expected |= {"Invoked.close": 20, "Invoked.Half.price": 1, "Invoked.tick": 300000}
    program = "Invoked", "family", "values", "accounts20", "300000", *(threads or ["platform"])
    report = report_of(jdk, "at=" + ";".join(expected), *program)
    assert {method["at"]: method["calls"] for method in report["methods"]} == expected


def test_text(newest_jdk):
    sample = ["-cp", BUILD / NAME / "sample.jar", "Sample"]
    result = newest_jdk.run(agent(NAME, "at=Sample.quote;Sample.qoute"), *sample)
    text = result.stdout
    assert re.search(
        r"^Sample.quote: 200 calls, \d+ slower than 100 ms; p50 [\d.]+ ms, ", text, re.M
    )
    assert sum(map(int, re.findall(r"^ +[\d.]+ m?s to +[\d.]+ m?s +(\d+)", text, re.M))) == 200
    assert re.search(r"^  100.0%  Sample.quote\(Sample.java:\d+\)$", text, re.M)
    assert re.search(r"% +Sample.refreshRates\(Sample.java:8\)$", text, re.M)
    assert re.search(r'ms  Sample.quote at \d\d:\d\d:\d\d\.\d{3} in thread "main"$', text, re.M)
    error = "Sample has no method qoute (the nearest is quote)"
    assert "Sample.qoute: not found\n" in text and text.endswith(f"Error: {error}\n")


def test_real_program(jdk, real_program):
    is_rhino = "rhino" in str(real_program) or "mozilla" in str(real_program)
    at = "org.mozilla.javascript.Script.exec" if is_rhino else "java.sql.Statement.execute"
    report = report_of(jdk, f"at={at},slower=1us", *real_program)
    ((calls, slow, _),) = counts(report)
    assert calls == slow >= 1 and report["slow_ns"] >= report["methods"][0]["max_ns"]
