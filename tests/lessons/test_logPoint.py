from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, ROOT, agent, build_jdk, command, records

NAME = "logPoint"
PROGRAMS = ROOT / "tests/java/programs"
SOURCE = (PROGRAMS / "Watched.java").read_text().splitlines()
# Waits for no debugger, and listens on a port of this machine's own.
DEBUGGER = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"
ARGUMENTS = {"z": True, "b": -1, "c": "\u00e9", "s": -2, "i": -3, "j": 1 << 40, "f": 0.5}
ARGUMENTS |= {"d": -0.1, "text": 'a\n"'}


def line(comment):
    return next(i for i, text in enumerate(SOURCE, 1) if text.endswith(f"// {comment}"))


def at(*comments):
    return ",".join(f"at=Watched:{line(comment)}" for comment in comments)


def log(jdk, options, *program):
    """The hits, each point's count and what was left out of it, and stderr."""
    result = jdk.run("-Xmx128m", agent(NAME, f"file=out.json,{options}"), *program)
    *hits, report = records(Path("out.json"))
    return hits, [(p["count"], p["left_out"]) for p in report["points"]], result.stderr


@pytest.mark.quick
def test_every_type_by_line_and_by_method(jdk):
    hits, counts, errors = log(jdk, f"{at('first')},at=Watched/Kinds.set", "Watched", "kinds")
    this = hits[0]["locals"]["this"]
    assert this["class"] == "Watched$Kinds"
    assert [hit["locals"] for hit in hits[:2]] == [{"this": this, **ARGUMENTS, "other": this}] * 2
    assert [hit["at"] for hit in hits] == [f"Watched:{line('first')}", "Watched.Kinds.set"] * 2
    assert {(hit["type"], hit["thread"], hit["stack"][0]["line"]) for hit in hits} == {
        ("hit", "main", line("first"))
    }
    assert (counts, errors) == ([(2, 0)] * 2, "")


def test_lambdas_inner_classes_finally_bridges_and_scopes(jdk):
    options = at("lambda", "inner", "finally", "scope") + ",at=Watched$Derived.get"
    hits, counts, errors = log(jdk, options, "Watched", "shapes", "family")
    assert ([count for count, _ in counts], errors) == ([1 + 3, 3, 3, 3, 1], "")
    scoped = [hit["locals"] for hit in hits if hit["stack"][0]["line"] == line("scope")]
    assert [set(found) for found in scoped] == [{"lambda", "inner", "round", "sum"}] * 3
    assert [(found["round"], found["sum"]) for found in scoped] == [(0, 3), (1, 5), (2, 5)]


@pytest.fixture(scope="module")
def stripped(tmp_path_factory):
    """The program with javac's default, which is lines and no names, and with neither."""
    root = tmp_path_factory.mktemp("stripped")
    sources = [PROGRAMS / "Watched.java", PROGRAMS / "Throws.java"]
    for name, flag in ("lines", "-g:source,lines"), ("none", "-g:none"):
        command(build_jdk().tool("javac"), "--release", "8", flag, "-d", root / name, *sources)
    return root


def test_without_debugging_information(jdk, stripped):
    for kind, options in ("lines", at("first")), ("none", f"at=Watched$Kinds.set,{at('hot')}"):
        hits, _, errors = log(jdk, options, "-cp", stripped / kind, "Watched", "kinds")
        this = hits[0]["locals"].pop("this")
        values = [*ARGUMENTS.values(), this]
        assert hits[0]["locals"] == {f"arg{i}": value for i, value in enumerate(values)}
        assert errors.count("only the arguments are shown: compile it with -g") == 1
        assert ("Watched has no line numbers" in errors) == (kind == "none")


def test_many_threads_and_some_busy_at_exit(jdk, threads):
    options = at("hot", "plugin") + ",max=2000"
    hits, counts, _ = log(jdk, options, "Watched", *(threads or ["platform"]))
    seen = Counter(hit["locals"]["n"] for hit in hits if hit["thread"] == "one of\nfour")
    assert (seen, counts[0]) == (dict.fromkeys(range(1, 251), 8), (2000, 0))


def test_a_string_that_is_still_being_made(jdk):
    hits, _, _ = log(jdk, "at=java.lang.String.<init>", "Watched", "plugin")
    assert {hit["locals"]["this"]["class"] for hit in hits} == {"java.lang.String"}


def test_text(newest_jdk):
    sample = ["-cp", BUILD / NAME / "sample.jar", "Sample"]
    assert newest_jdk.run(agent(NAME, "at=Sample:4,max=1"), *sample).stdout.splitlines() == [
        'Hit Sample:4 in thread "main"',
        "      at Sample.charge(Sample.java:4)",
        "      at Sample.main(Sample.java:9)",
        '    customer = "Ada"',
        "    cents = 2000",
        "    percent = 10",
        "The bill is 10000",
        "Sample:4: 3 hits, 2 left out by max=1",
    ]


def test_wrong_places(newest_jdk):
    options = f"at=Watched.tikc,{at('no code')},at=watched:1"
    assert log(newest_jdk, options, "Watched", "1")[2].splitlines() == [
        "logPoint: Watched has no method tikc (the nearest is tick)",
        f"logPoint: no code at Watched:{line('no code')} in the classes loaded so far"
        f" (the nearest line is {line('scope')})",
        "logPoint: no class watched is loaded so far (the nearest is Watched)",
    ]
    for options, message in [
        ("", "Name a place"),
        ("at=Watched:x", "needs CLASS:LINE or CLASS.METHOD"),
        ("at=java.lang.Object.hashCode", "abstract or native"),
    ]:
        assert message in newest_jdk.run(agent(NAME, options), "Watched", "1", status=3).stderr


@pytest.mark.quick
def test_standby_with_compiled_code_and_several_loaders(jdk, launch):
    jvm = launch(jdk, "-Xmx64m", agent(NAME, "standby"), "Watched")
    for _ in range(2):
        jvm.tell("1000000")
        jvm.attach(NAME, at("hot", "plugin") + ",file=out.json,max=3")
        for verb in "20000", "plugin", "plugin":
            jvm.tell(verb)
        jvm.attach(NAME, "stop")
        jvm.tell("unload")
        *hits, report = records(Path("out.json"))
        assert [(p["count"], p["left_out"]) for p in report["points"]] == [(20000, 19997), (2, 0)]
        assert [hit["locals"].get("n") for hit in hits] == [1, 2, 3, None, None]
    assert jvm.finish().count("unloaded") == 2


def test_a_class_that_is_redefined_meanwhile(jdk, launch, stripped):
    jvm = launch(jdk, agent(NAME, f"{at('hot')},format=json"), "Watched")
    jvm.tell("2")
    jvm.attach("hotSwap", f"dir={stripped / 'lines'}")
    jvm.tell("2")
    assert records(jvm.attach(NAME, "stop").stdout)[0]["points"][0]["count"] == 2
    jvm.finish()


def test_the_capability_cannot_be_had(jdk, launch):
    jvm = launch(jdk, "Puppet")
    assert f"-agentlib:{NAME}=standby" in jvm.attach(NAME, "at=A:1", status=1).stderr
    jvm.finish()
    assert "a debugger holds it" in jdk.run(DEBUGGER, agent(NAME, "standby"), status=3).stderr


def test_real_program(jdk, real_program):
    options = "at=org.mozilla.javascript.Context.compileString;org.h2.jdbc.JdbcStatement.execute"
    hits, _, _ = log(jdk, options, *real_program)
    assert any(real_program[-1] in hit["locals"].values() for hit in hits)
