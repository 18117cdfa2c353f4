import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, PATIENCE, agent, build_jdk, command, records, wait_for

NAME = "callWatch"
ARGUMENTS = {"z": True, "b": -1, "c": "\u00e9", "s": -2, "i": -3, "j": 1 << 40, "f": 0.5}
ARGUMENTS |= {"d": -0.1, "text": 'a\n"', "none": None}


def watch(jdk, options, *program):
    """The calls and the report."""
    jdk.run("-Xmx128m", "-Xverify:all", agent(NAME, f"file=out.json,{options}"), *program)
    *calls, report = records(Path("out.json"))
    return calls, report


def at(*methods):
    return ",".join(f"at=Invoked.{method}" for method in methods)


def method_of(call):
    return f"{call['stack'][0]['class'].removeprefix('Invoked$')}.{call['stack'][0]['method']}"


@pytest.mark.quick
def test_every_type_of_argument_and_result(jdk):
    calls, report = watch(
        jdk, at("kinds", "flag", "real", "big", "letter", "sum"), "Invoked", "values"
    )
    assert calls[0]["arguments"] == ARGUMENTS  # although the method assigns to two of them
    assert [call["result"] for call in calls] == [-0.2, True, -0.25, -(2**63), "\uffee", 0, 1, 3]
    assert [call["arguments"] for call in calls[-3:]] == [{"n": 0}, {"n": 1}, {"n": 2}]
    assert {(call["type"], call["thread"]) for call in calls} == {("call", "main")}
    assert [frame["method"] for frame in calls[0]["stack"]] == ["kinds", "values", "obey", "main"]
    assert calls[-1]["duration_ns"] > calls[-2]["duration_ns"] > 0
    assert [point["count"] for point in report["points"]] == [1, 1, 1, 1, 1, 3]
    assert "a synchronized method waits" in report["points"][-1]["not_counted"][0]


def test_objects_are_read_before_the_method_changes_them(jdk):
    options = (
        f"{at('close')},when=account.id>11,when=arg0.id<14,expand=1,show=account.state;arg2;thrown"
    )
    (returned, threw), _ = watch(jdk, options, "Invoked", "accounts20")
    assert returned["arguments"]["account"]["fields"] == {"id": 12, "state": "new"}
    assert returned["arguments"]["notes"]["elements"] == ["note"] and not returned["read_late"]
    assert (returned["result"], returned["shown"]["account.state"]) == (120, "new")
    assert "result" not in threw and "thrown" not in returned
    assert threw["thrown"] == threw["shown"]["thrown"] and threw["thrown"]["message"] == "unlucky"
    assert "hunter2" not in Path("out.json").read_text()
    assert Path("out.json").stat().st_mode & 0o077 == 0


def test_conditions_on_the_end_of_a_call(newest_jdk):
    for condition, ids in (
        ("result>180", [19, 20]),
        ("thrown.message==unlucky", [13]),
        ("result==null", []),
    ):
        options = f"{at('close')},when={condition},show=account.id;account.state"
        calls, _ = watch(newest_jdk, options, "Invoked", "accounts20")
        assert [call["shown"] for call in calls] == [
            {"account.id": id, "account.state": "new"} for id in ids
        ]
    calls, _ = watch(newest_jdk, f"{at('nap')},slower=300ms", "Invoked", "naps")
    assert calls[-1]["arguments"] == {"millis": 300} and calls[-1]["result"] is None
    assert all(call["duration_ns"] >= 300_000_000 for call in calls)


def test_a_hot_method_with_a_late_condition_says_when_it_read_late(newest_jdk):
    options = f"{at('close')},when=result>1999000,show=account.state"
    calls, _ = watch(newest_jdk, options, "Invoked", "accounts200000")
    states = Counter((call["read_late"], call["shown"]["account.state"]) for call in calls)
    assert len(calls) == 100 and (True, "closed") in states
    assert set(states) <= {(True, "closed"), (False, "new")}


@pytest.mark.every_jdk
def test_implementations_lambdas_bridges_and_constructors(jdk):
    options = at("Pricer.price", "Sink.take", "Hidden.shown", "Account.<init>", "Savings.<init>")
    calls, report = watch(jdk, f"{options},expand=1", "Invoked", "family", "constructors")
    seen = [(re.sub(r"\$\d+$", "", method_of(call)), *call["arguments"].values()) for call in calls]
    assert seen == [
        ("Flat.price", 1),
        ("Halver.price", 4),  # for a Half, and not for the Halver that is no Pricer
        ("Late.price", 3),
        ("Flat.price", 5),
        ("Invoked.lambda$family", 10, 6),
        ("TextSink.take", "through the bridge"),
        ("TextSink.take", "straight"),
        ("Hidden.shown",),
        ("Account.<init>", 7),
        ("Savings.<init>", 7, 0.5),
        ("Account.<init>", -1),
    ]
    assert calls[-2]["result"]["fields"] == {"id": 7, "state": "new"}
    assert calls[-1]["thrown"]["message"] == "negative"
    assert not any(point["not_counted"] for point in report["points"])


def test_arg0_is_the_same_in_each_implementation(newest_jdk):
    options = f"{at('Pricer.price')},when=arg0>3"
    calls, report = watch(newest_jdk, options, "Invoked", "family", "reference")
    assert [call["result"] for call in calls] == [2, 5, 16]
    assert "method reference" in report["points"][0]["not_counted"][0]


def test_a_proxy_masks_what_another_implementation_names(newest_jdk):
    calls, _ = watch(newest_jdk, at("Door.open"), "Invoked", "proxy")
    assert [call["arguments"] for call in calls] == [
        {"user": "ada", "password": {"hidden": True}},
        {"arg0": "ada", "arg1": {"hidden": True}},
    ]


def test_a_deep_recursion_keeps_few_texts_and_an_argument_called_result(newest_jdk):
    options = f"{at('dig')},max=999,show=result,depth=0,format=json"
    result = newest_jdk.run(agent(NAME, options), "Invoked", "dig")
    assert [call["read_late"] for call in records(result.stdout)[:-1]] == [True] * 400 + [
        False
    ] * 100
    assert "for the argument of that name, write arg0" in result.stderr


@pytest.mark.jdks(21)
def test_every_runnable_with_virtual_threads(jdk):
    if jdk.version < 21:
        pytest.skip("needs virtual threads")
    timer = agent("slowCalls", "at=java.lang.Runnable.run,slower=1us,file=slow.json")
    calls, report = watch(jdk, "at=java.lang.Runnable.run,max=99999", timer, "Invoked", "virtual")
    assert sum("lambda$crowd" in method_of(call) for call in calls) == 8
    assert any("switch virtual threads" in gap for gap in report["points"][0]["not_counted"])


def test_names_without_a_table_of_variables(jdk):
    Path("Plain.java").write_text("class Plain { public static void main(String[] words) {} }")
    for flag, name in ("-parameters", "words"), ("-g:none", "arg0"):
        command(build_jdk().tool("javac"), "--release", "8", flag, "Plain.java")
        calls, _ = watch(jdk, "at=Plain.main", "-cp", ".", "Plain")
        assert list(calls[0]["arguments"]) == [name]


@pytest.mark.jdks(8, 21, 25)
def test_threads_that_race_to_a_new_class(jdk, threads):
    options = f"{at('Pricer.price')},max=9999,depth=1"
    calls, _ = watch(jdk, options, "Invoked", *(threads or ["platform"]))
    seen = Counter((call["thread"], call["arguments"]["cents"]) for call in calls)
    assert seen == {("one of\neight", n): 8 for n in range(1, 251)}


@pytest.mark.quick
@pytest.mark.every_jdk
def test_a_plain_attach_ends_at_max_and_leaves_nothing(jdk, launch):
    jvm = launch(jdk, "-Xmx64m", "Invoked")
    for _ in range(2):
        jvm.tell("1000000")
        args = jvm.attach_command(NAME, f"{at('tick')},when=n>500000,max=3,format=json")
        attach = subprocess.Popen(args, stdout=subprocess.PIPE, text=True)
        wait_for(lambda: "running for" in jvm.attach(NAME, "status").stdout)
        jvm.tell("1000000")
        *calls, report = records(attach.communicate(timeout=PATIENCE)[0])
        assert [call["result"] for call in calls] == [-500001, -500002, -500003]
        assert (attach.returncode, report["cause"], report["points"][0]["count"]) == (0, "stop", 3)
        assert "not running" in jvm.attach(NAME, "status").stdout
    assert "callWatch" not in jvm.finish()


def test_only_the_classes_with_an_implementation_change(newest_jdk, launch):
    jvm = launch(newest_jdk, "-Xmx64m", "-Xlog:redefine+class+load:file=changed.log", "Invoked")
    jvm.attach(
        NAME, f"{at('Pricer.price')},at=java.lang.AutoCloseable.clone,file=out.json", status=1
    )
    jvm.attach(NAME, f"{at('Pricer.price', 'Plugin.run')},file=out.json")
    for verb in "family", "plugin", "plugin", "unload":
        jvm.tell(verb)
    jvm.attach(NAME, "stop")
    assert [point["count"] for point in records(Path("out.json"))[-1]["points"]] == [5, 2]
    changed = re.findall(r"redefined name=([^,]+),", (jvm.directory / "changed.log").read_text())
    once_in_and_once_out = dict.fromkeys(["Invoked$Halver", "Invoked$Late", "Invoked"], 2)
    assert Counter(changed) == {**once_in_and_once_out, "Invoked$Flat": 2, "Invoked$Plugin": 2}
    assert "unloaded" in jvm.finish()


def test_beside_another_agent_that_changes_the_class(jdk, launch):
    jvm = launch(jdk, "-Xmx64m", "Invoked")
    jvm.attach(NAME, f"{at('tick')},file=out.json")
    jvm.attach("slowCalls", f"{at('tick')},file=slow.json")
    jvm.tell("3")
    jvm.attach("slowCalls", "stop")
    jvm.tell("4")
    jvm.finish()
    assert records(Path("slow.json"))[0]["methods"][0]["calls"] == 3
    assert records(Path("out.json"))[-1]["points"][0]["count"] == 7


def test_methods_that_the_jdk_itself_lives_on(jdk):
    methods = "java.lang.String.<init>;java.lang.Integer.valueOf;java.lang.Thread.getName"
    methods += ";java.util.Map.put;java.lang.Class.forName;java.lang.Object.hashCode"
    _, report = watch(
        jdk, f"at={methods},max=3000,depth=1,expand=1", "Invoked", "accounts3", "plugin"
    )
    assert sum(point["count"] for point in report["points"]) > 100
    assert "calls of a native method" in report["points"][-1]["not_counted"]


def test_mistakes_are_named(newest_jdk, launch):
    jvm = launch(newest_jdk, "Invoked")
    for options, message in [
        ("", "Name a method"),
        ("at=Invoked:12", "needs CLASS.METHOD"),
        (at("tikc"), "Invoked has no method tikc (the nearest is tick)"),
        (f"{at('close')},when=acount.id==1", "the nearest is account"),
        (
            "at=" + ";".join(f"A.m{i}" for i in range(65)),
            "at most 64",
        ),
        (
            "at=Invokde.tick,duration=1ms",
            "no class Invokde is loaded so far (the nearest is Invoked)",
        ),
    ]:
        assert message in jvm.attach(NAME, options, status=1).stderr
    jvm.attach(NAME, f"{at('close')},when=account.di==1,file=out.json")
    jvm.tell("accounts2")
    assert "the nearest is id" in jvm.attach(NAME, "stop", status=1).stderr
    jvm.attach(NAME, f"{at('kinds')},when=none.lenght==1,file=out.json")
    jvm.tell("values")
    assert "before .lenght has always been null" in jvm.attach(NAME, "stop").stderr
    jvm.finish()


def test_text(newest_jdk):
    sample = ["-cp", BUILD / NAME / "sample.jar", "Sample"]
    options = "at = Sample/discount , WHEN = customer.id == 417 ,show=customer.coupon"
    text = newest_jdk.run(agent(NAME, options), *sample).stdout
    assert re.sub(r"@\w+|[\d.]+ ms", "_", text).splitlines() == [
        'Call Sample.discount took _ in thread "main"',
        "      at Sample.discount(Sample.java:14)",
        "      at Sample.main(Sample.java:20)",
        '    customer = Sample$Customer_ {id=417, coupon="SPRING "}',
        "    cents = 2000",
        "    result = 0",
        '    customer.coupon = "SPRING "',
        "The discounts come to 199800",
        "Sample.discount: 1 calls",
    ]


def test_real_program(jdk, real_program):
    options = "at=org.mozilla.javascript.Context.compileString;java.sql.Statement.execute,expand=2"
    calls, _ = watch(jdk, options, *real_program)
    assert any(real_program[-1] in call["arguments"].values() for call in calls)
