import re
from pathlib import Path

import pytest
from harness import BUILD, agent, records

NAME = "fieldWatch"
# Waits for no debugger, and listens on a port of this machine's own.
DEBUGGER = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"


def watch(jdk, options, *program):
    """The events, each point's count and what was left out of it, and stderr."""
    result = jdk.run("-Xmx128m", agent(NAME, f"file=out.json,{options}"), *program)
    *events, report = records(Path("out.json"))
    return events, [(p["count"], p["left_out"]) for p in report["points"]], result.stderr


@pytest.mark.quick
def test_every_type(jdk):
    first = {"z": True, "b": -1, "c": "\u00e9", "s": -2, "i": -3, "j": 1 << 40, "f": 0.5}
    first |= {"d": -0.1, "text": 'a\n"', "other": None, "\U0001d465": 1}
    options = ",".join(f"field=Watched$Kinds.{name}" for name in first)
    events, counts, errors = watch(jdk, options, "Watched", "kinds")
    first["other"] = events[0]["object"]
    assert first["other"]["class"] == "Watched$Kinds"
    assert [event["field"] for event in events] == [f"Watched$Kinds.{name}" for name in first] * 2
    assert [event["old"] for event in events[:11]] == [False, 0, "\0", *[0] * 5, None, None, 0]
    assert [event["new"] for event in events[:11]] == list(first.values())
    assert [event["old"] for event in events[11:]] == list(first.values())
    assert {(e["type"], e["thread"], e["stack"][0]["method"]) for e in events} == {
        ("write", "main", "set")
    }
    assert (counts, errors) == ([(2, 0)] * 11, "")


def test_inherited_and_static_fields_and_reads(jdk):
    options = "field=Watched.Derived.count; Watched/Derived/total;Watched$Stranger.count,reads"
    events, _, _ = watch(jdk, options, "Watched", "family")
    assert [(e["field"], e.get("value"), e.get("old"), e.get("new")) for e in events] == [
        ("Watched.Derived.count", None, 0, 2),
        ("Watched$Stranger.count", None, 0, 3),
        ("Watched.Derived.total", 5, None, None),
        ("Watched.Derived.count", 2, None, None),
        ("Watched.Derived.total", None, 5, 7),
    ]


def test_many_threads_and_some_busy_at_exit(jdk, threads):
    options = "field=Watched.hot;Watched$Plugin.runs,max=30"
    events, counts, _ = watch(jdk, options, "Watched", *(threads or ["platform"]))
    assert [e["thread"] for e in events if e["field"] == "Watched.hot"] == ["one of\nfour"] * 30
    assert counts[0] == (2000, 1970)


def test_a_string_that_is_still_being_made(jdk):
    events, _, _ = watch(jdk, "field=java.lang.String.value,reads,max=999", "Watched", "plugin")
    assert any(event["type"] == "write" and event["old"] is None for event in events)


def test_conditions_masks_and_the_agents_own_reads(jdk):
    """To show an account is to read its fields, which are watched."""
    options = "field=Values.Account.balance;Values.Account.apiToken,reads,expand=1"
    options += ",when=this.balance>0,when=new!=null,show=this;new"
    events, counts, _ = watch(jdk, options, "Values", "accounts")
    hidden = {"hidden": True}
    assert [(e["old"], e["new"], e["shown"]["new"]) for e in events] == [
        (10, 20, 20),
        (hidden, hidden, hidden),
    ]
    assert events[0]["shown"]["this"]["fields"] == {"balance": 10, "apiToken": hidden}
    assert counts == [(1, 0), (1, 0)]


def test_text(newest_jdk):
    sample = ["-cp", BUILD / NAME / "sample.jar", "Sample"]
    output = newest_jdk.run(agent(NAME, "field=Settings.timeout,max=1"), *sample).stdout
    assert re.sub(r"@\w+", "@", output).splitlines() == [
        'Write Settings.timeout of Settings@: 0 -> 30 in thread "main"',
        "      at Sample.main(Sample.java:16)",
        "The timeout is 1",
        "Settings.timeout: 2 writes, 1 left out by max=1",
    ]


def test_only_the_owner_may_read_the_values(newest_jdk):
    newest_jdk.run(agent(NAME, "field=Watched.hot,file=out.txt"), "Watched", "1", umask=0)
    assert Path("out.txt").stat().st_mode & 0o777 == 0o600


def test_wrong_names(newest_jdk, launch):
    options = "field=Watched.hto;com.acme.Watchde.hot;java.lang.Integer.MAX_VALUE"
    errors = [
        "Watched has no field hto (the nearest is hot)",
        "no class com.acme.Watchde is loaded so far (the nearest is Watched)",
    ]
    _, counts, stderr = watch(newest_jdk, options, "Watched", "1")
    assert counts == [(None, None), (None, None), (0, 0)]
    assert records(Path("out.json"))[-1]["errors"] == errors
    # A missing field is told of as soon as its class loads, and again with the last report.
    assert stderr.splitlines() == [f"fieldWatch: {error}" for error in [errors[0], *errors]]
    text = newest_jdk.run(agent(NAME, options), "Watched", "1").stdout.splitlines()
    assert text[-3:] == ["java.lang.Integer.MAX_VALUE: 0 writes", *(f"Error: {e}" for e in errors)]
    for options, message in [
        ("", "Name a field"),
        ("field=;", "Option field needs a value"),
        ("field=hot", 'needs CLASS.FIELD, not "hot"'),
    ]:
        assert message in newest_jdk.run(agent(NAME, options), "Watched", "1", status=3).stderr
    jvm = launch(newest_jdk, agent(NAME, "standby"), "Watched")
    assert "the nearest is hot" in jvm.attach(NAME, "field=Watched.hto", status=1).stderr
    jvm.attach(NAME, "field=Watched.hot")
    jvm.finish()


@pytest.mark.quick
def test_standby_with_compiled_code_and_classes_that_come_and_go(jdk, launch):
    jvm = launch(jdk, "-Xmx64m", agent(NAME, "standby"), "Watched")
    jvm.tell("1000000")
    for extra, factor in ("reads", 2), ("", 1):
        jvm.attach(NAME, f"field=Watched.hot;Watched$Plugin.runs,file=out.json,max=9,{extra}")
        for verb in "20000", "plugin", "plugin", "unload", "plugin":
            jvm.tell(verb)
        jvm.attach(NAME, "stop")
        jvm.tell("7")
        *events, report = records(Path("out.json"))
        assert [point["count"] for point in report["points"]] == [20000, 3 * factor]
        assert [event["new"] for event in events if "new" in event] == [*range(1, 10), 1, 1, 1]
    assert jvm.finish().count("unloaded") == 2


@pytest.mark.jdks(8, 21, 25)
def test_threads_that_were_parked_in_compiled_code_at_the_attach(jdk, launch):
    virtual = ["virtual"] * (jdk.version >= 21)
    jvm = launch(jdk, "-Xmx64m", "-Xbatch", agent(NAME, "standby"), "Parked", *virtual)
    jvm.attach(NAME, "field=Parked.field,max=0,file=out.json")
    jvm.tell("go")
    jvm.finish()
    assert records(Path("out.json"))[-1]["points"][0]["count"] == 3000


def test_fields_that_are_written_past_the_watch(newest_jdk):
    fields = "java.util.concurrent.atomic.AtomicInteger.value"
    watch(newest_jdk, f"field={fields};Watched.hot,max=0", "Watched", "1")
    atomic, plain = records(Path("out.json"))[-1]["points"]
    assert (len(atomic["not_counted"]), plain["not_counted"]) == (1, [])


def test_the_capability_cannot_be_had(jdk, launch):
    jvm = launch(jdk, "Puppet")
    refusal = jvm.attach(NAME, "field=A.b", status=1).stderr
    assert f"-agentlib:{NAME}=standby" in refusal and "callWatch at=CLASS.METHOD" in refusal
    jvm.finish()
    assert "a debugger holds it" in jdk.run(DEBUGGER, agent(NAME, "standby"), status=3).stderr


def test_real_program(jdk, real_program):
    options = (
        "field=org.mozilla.javascript.Context.optimizationLevel;org.h2.command.Prepared.session"
    )
    events, _, _ = watch(jdk, options, *real_program)
    assert events and all(event["stack"][0]["class"].startswith("org.") for event in events)


@pytest.mark.every_jdk
def test_standby_leaves_escape_analysis_on(jdk):
    assert jdk.run("-Xbatch", "-Xmx64m", agent(NAME, "standby"), "Unescaped").stdout == "0 MB\n"
