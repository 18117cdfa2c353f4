import zipfile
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


def line(comment, source=SOURCE):
    return next(i for i, text in enumerate(source, 1) if text.endswith(f"// {comment}"))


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


@pytest.mark.every_jdk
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


def test_only_the_owner_may_read_the_values(newest_jdk):
    newest_jdk.run(agent(NAME, f"{at('hot')},file=out.txt"), "Watched", "1", umask=0)
    assert Path("out.txt").stat().st_mode & 0o777 == 0o600


def test_wrong_places(newest_jdk):
    options = f"at=Watched.tikc,{at('no code')},at=watched:1,at=Watched.shapes"
    errors = [
        "Watched has no method tikc (the nearest is tick)",
        f"no code at Watched:{line('no code')} in the classes loaded so far"
        f" (the nearest line is {line('scope')})",
        "no class watched is loaded so far (the nearest is Watched)",
    ]
    _, counts, stderr = log(newest_jdk, options, "Watched", "1")
    assert counts == [(None, None)] * 3 + [(0, 0)]
    assert records(Path("out.json"))[-1]["errors"] == errors
    # A missing method is told of as soon as its class loads, and again with the last report.
    assert stderr.splitlines() == [f"logPoint: {error}" for error in [errors[0], *errors]]
    text = newest_jdk.run(agent(NAME, options), "Watched", "1").stdout.splitlines()
    assert text[-4:] == ["Watched.shapes: 0 hits", *(f"Error: {error}" for error in errors)]
    for options, message in [
        ("", "Name a place"),
        ("at= ; ", "Option at needs a value"),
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


@pytest.mark.every_jdk
def test_calls_and_runs_of_a_line_count_once(jdk):
    source = (PROGRAMS / "Counted.java").read_text().splitlines()
    lines = {"while": 6 + 1, "for": 1 + 3, "call": 3, "anonymous": 3}
    expected = {f"Counted:{line(comment, source)}": count for comment, count in lines.items()}
    expected |= {"Counted.drain": 2, "Counted.nest": 1 + 3, "Counted.Cart.add": 4}
    expected |= {"Counted.Cart.<init>": 1, "java.lang.Math.nextDown(F": 1000}
    expected |= {"java.lang.Math.sqrt": None}
    log(jdk, "max=0,at=" + ";".join(expected), "Counted")
    points = records(Path("out.json"))[-1]["points"]
    assert {point["name"]: point["count"] for point in points} == expected
    assert [point["name"] for point in points if point["declined"]] == ["java.lang.Math.sqrt"]
    assert not any(point["not_counted"] for point in points)


@pytest.mark.jdks(8, 21, 25)
def test_threads_that_were_parked_at_the_attach(jdk, launch):
    virtual = ["virtual"] * (jdk.version >= 21)
    jvm = launch(jdk, "-Xmx64m", "-Xbatch", agent(NAME, "standby"), "Parked", *virtual)
    jvm.attach(NAME, "at=Parked.step,max=0,file=out.json")
    jvm.tell("go")
    jvm.finish()
    assert records(Path("out.json"))[-1]["points"][0]["count"] == 3000


@pytest.mark.every_jdk
def test_a_class_that_native_agents_change(jdk, launch, stripped):
    jvm = launch(jdk, agent(NAME, f"{at('hot')},at=Watched.tick,max=0,format=json"), "Watched")
    changes = [("mtrace", "include=Watched,file=calls.txt"), ("mtrace", "stop")]
    for name, options in [*changes, ("hotSwap", f"dir={stripped / 'lines'}")]:
        jvm.tell("2")
        jvm.attach(name, options)
        jvm.attach(NAME, "report")  # which waits until the breakpoints are back
    jvm.tell("2")
    for point in records(jvm.attach(NAME, "stop").stdout)[0]["points"]:
        assert point["count"] == 8
        assert "when an agent changed the class" in point["not_counted"][0]
    jvm.finish()


@pytest.mark.every_jdk
def test_a_class_that_a_java_agent_changes(jdk):
    manifest = "Premain-Class: Changer\nCan-Retransform-Classes: true\nCan-Redefine-Classes: true\n"
    with zipfile.ZipFile("changer.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", manifest)
    _, counts, _ = log(jdk, "at=Changer.Target.call,max=0", "-javaagent:changer.jar", "Changer")
    assert counts == [(240, 240)]


def test_the_capability_cannot_be_had(jdk, launch):
    jvm = launch(jdk, "Puppet")
    refusal = jvm.attach(NAME, "at=A:1", status=1).stderr
    assert f"-agentlib:{NAME}=standby" in refusal and "callWatch at=CLASS.METHOD" in refusal
    jvm.finish()
    assert "a debugger holds it" in jdk.run(DEBUGGER, agent(NAME, "standby"), status=3).stderr


def test_real_program(jdk, real_program):
    options = "at=org.mozilla.javascript.Context.compileString;org.h2.jdbc.JdbcStatement.execute"
    hits, _, _ = log(jdk, options, *real_program)
    assert any(real_program[-1] in hit["locals"].values() for hit in hits)


@pytest.mark.every_jdk
def test_what_standby_does_to_escape_analysis(jdk):
    output = jdk.run("-Xbatch", "-Xmx64m", agent(NAME, "standby"), "Unescaped").stdout
    assert output == ("0 MB\n" if jdk.version >= 17 else "240 MB\n")
