import os
import re
import signal
from pathlib import Path

import pytest
from harness import BUILD, ODD_NAME, ODD_NAME_IN_TEXT, ROOT, agent, command, records, wait_for


def traced(jdk, options, *args, **kwargs):
    """Runs a program, and returns its one report and its stdout."""
    result = jdk.run(agent("mtrace", f"max=99999,file=out.json,{options}"), *args, **kwargs)
    (report,) = records(Path("out.json"))
    return report, result.stdout


def methods(report):
    return [method for row in report["classes"] for method in row["methods"]]


def counts(report):
    """(calls, returns) by Class.method, and by the same with the descriptor after it."""
    found = {}
    for method in methods(report):
        name = f"{method['class']}.{method['method']}"
        found[name] = found[name + method["descriptor"]] = (method["calls"], method["returns"])
    return found


@pytest.mark.quick
def test_classic_lines(jdk):
    output = jdk.run(agent("mtrace", "max=2,include=Frames"), "Frames").stdout
    assert output.startswith("VMStart\nVMInit main\n")
    assert "\nThreadEnd main\n" in output
    assert output.endswith(
        "VMDeath\nBegin Class Stats\n"
        "Class Frames 8002 calls\n"
        "\tMethod dense (I)J 1000 calls 1000 returns\n"
        "\tMethod gate (I)I 1000 calls 900 returns\n"
        "\tMethod locked (I)V 1000 calls 750 returns\n"
        "\tMethod loopAtZero (I)I 1000 calls 1000 returns\n"
        "\tMethod pending (I)LFrames$Box; 1000 calls 1000 returns\n"
        "\tMethod relay (I)V 1000 calls 750 returns\n"
        "\tMethod sparse (I)D 1000 calls 1000 returns\n"
        "\tMethod thrower (I)V 1000 calls 750 returns\n"
        "\tMethod <clinit> ()V 1 calls 1 returns\n"
        "\tMethod main ([Ljava/lang/String;)V 1 calls 1 returns\n"
        "Class Frames$Base 1900 calls\n"
        "\tMethod <init> ()V 1000 calls 1000 returns\n"
        "\tMethod <init> (LFrames$Base;I)V 900 calls 800 returns\n"
        "End Class Stats\n"
    )


def test_calls_alone(newest_jdk):
    options = "returns=n,include=Frames.gate;Frames.main,top=1"
    assert newest_jdk.run(agent("mtrace", options), "Frames").stdout.endswith(
        "Class Frames 1001 calls\n"
        "\tMethod gate (I)I 1000 calls\n"
        "\tMethod main ([Ljava/lang/String;)V 1 calls\n"
        "End Class Stats\nBegin Top Methods\n"
        "        1000 calls Frames.gate (I)I\n"
        "End Top Methods\n"
    )


def test_dormant_probes_follow_the_option_returns(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    for option, returns in ("returns=n", None), ("returns=y", 5):
        jvm.attach("mtrace", f"max=9999,format=json,dormant,{option}")
        jvm.tell("call 5")
        (report,) = records(jvm.attach("mtrace", "stop").stdout)
        (work,) = (m for m in methods(report) if (m["class"], m["method"]) == ("Puppet", "work"))
        assert (work["calls"], work.get("returns")) == (5, returns)


@pytest.mark.quick
@pytest.mark.every_jdk
def test_every_class_is_verified_and_counted(jdk):
    report, _ = traced(jdk, "", "-Xverify:all", "Frames")
    assert counts(report)["Frames$Kid.<init>"] == (1000, 800)
    assert counts(report)["Frames$Box.<init>"] == (1000, 1000)
    assert report["calls"] == sum(method["calls"] for method in methods(report))
    assert report["skipped"] == []


@pytest.mark.every_jdk
def test_program_behaves_the_same_and_early_classes_count(jdk):
    reports = {}
    for calls in 0, 777:
        reports[calls], output = traced(jdk, "", "Manners", calls)
    assert output == jdk.run("Manners", 0).stdout
    assert "overflow in Manners.dive(Manners.java:" in output and "at once: true" in output
    before, after = counts(reports[0]), counts(reports[777])
    assert after["Manners$Shape.sides"] == after["Manners$Shape.of"] == (5, 5)
    assert after["Manners.lambda$main$0"] == (5, 5)
    assert after["Manners.overflow"] == (20, 20)
    for name in "util/HashMap.getOrDefault", "lang/String.regionMatches(ZILjava/lang/String;II)Z":
        assert after[f"java/{name}"][0] - before.get(f"java/{name}", [0])[0] == 777


def test_recovery_from_a_full_heap(jdk):
    report, output = traced(jdk, "", "-Xmx32m", "Exhaust")
    assert output == "recovered 2\n"
    assert counts(report)["Exhaust.fill"] == (2, 0)
    calls, returns = counts(report)["Exhaust.grow"]
    assert calls - returns == 2


@pytest.mark.parametrize(
    "kind, threads, calls",
    [("platform", 4, 5_000_000), ("platform", 1500, 1000), ("virtual", 20_000, 500)],
)
@pytest.mark.jdks(8, 21, 25)
def test_threads_lose_no_count(jdk, kind, threads, calls):
    if kind == "virtual" and jdk.version < 21:
        pytest.skip("no virtual threads")
    report, _ = traced(jdk, "", "Crowd", kind, threads, calls)
    assert counts(report)["Crowd.hit"] == (threads * calls, threads * calls)


@pytest.mark.quick
def test_strict_loaders_and_no_calls_of_our_own(jdk):
    found = counts(traced(jdk, "include=StrictLoader", "StrictLoader")[0])
    assert found["StrictLoader$Plugin.step"] == (1000, 1000)
    # The loader is asked for the hook class only if Plugin has probes. That must not show.
    without = counts(traced(jdk, "include=StrictLoader.", "StrictLoader")[0])
    assert found["StrictLoader.loadClass"] == without["StrictLoader.loadClass"]


def test_a_loader_that_refuses_the_hook(jdk):
    report, output = traced(jdk, "include=Sandbox", "Sandbox")
    assert output == "ran 7\n"
    assert [(s["class"], s["method"]) for s in report["skipped"]] == [("Sandbox$Inmate", None)]


@pytest.mark.parametrize("thread", ["same", "other"])
@pytest.mark.every_jdk
def test_a_class_that_is_defined_before_its_loader_has_refused(jdk, thread):
    report, output = traced(jdk, "include=SlowRefusal$", "SlowRefusal", thread)
    assert output == "ran 1 2\n"
    assert [s["class"] for s in report["skipped"]] == ["SlowRefusal$First", "SlowRefusal$Second"]


def test_unloaded_classes(jdk):
    found = counts(traced(jdk, "include=Unload", "Unload")[0])
    assert found["Unload$Guest.get"] == (200, 200)
    assert found["Unload$Guest.mix"] == (200000, 200000)


@pytest.mark.every_jdk
def test_intrinsics_are_lower_bounds(jdk):
    options = "include=Invisible;java.lang.Integer.bitCount;java.lang.Math.sqrt"
    report, _ = traced(jdk, options, "Invisible")
    assert counts(report)["Invisible.body"] == (1000, 1000)
    assert counts(report)["Invisible.hot"] == (500000, 500000)
    doubtful = [m for m in methods(report) if m["lower_bound"]] + report["unseen_intrinsics"]
    assert {m["method"] for m in doubtful} == {"bitCount", "sqrt"}
    assert jdk.run(agent("mtrace", options), "Invisible").stdout.count(
        "\nLower bound: java/lang/Integer.bitCount (I)I\n"
    )


def test_what_cannot_be_rewritten_is_named(jdk):
    report, _ = traced(jdk, "include=Gen", "Limits")
    skipped = {(s["class"], s["method"]) for s in report["skipped"]}
    assert ("GenCode", "run") in skipped
    for name in "GenCode", "GenBranch", "GenPool", "GenStack":
        for method in "run", "small":
            is_skipped = bool({(name, method), (name, None)} & skipped)
            assert counts(report).get(f"{name}.{method}") == (None if is_skipped else (100, 100))
            assert not is_skipped or method == "run" or name == "GenPool"
    assert (
        "\nSkipped GenCode.run (I)I: " in jdk.run(agent("mtrace", "include=Gen"), "Limits").stdout
    )


@pytest.mark.parametrize("how", ["exit", "halt", "return"])
def test_exit_while_threads_work(jdk, how):
    found = counts(traced(jdk, "", "ExitRace", how)[0])
    assert found["ExitRace.marker"] == (1000, 1000)
    assert found["ExitRace.main"] == (1, int(how == "return"))


@pytest.mark.parametrize("options, renewals", [("", 1), ("include=MainLeaves", 0)])
def test_the_hook_is_renewed_if_the_program_outlives_main(jdk, launch, options, renewals):
    log = "-XX:TraceRedefineClasses=1" if jdk.version == 8 else "-Xlog:redefine+class+load"
    flags = [log, agent("mtrace", f"max=99999,{options}")]
    renewed = "redefined name=java.lang.JvmtiHook_mtrace,"
    jvm = launch(jdk, *flags, "MainLeaves")
    jvm.expect("ThreadStart DestroyJavaVM\n")
    output = jvm.finish()
    assert output.count(renewed) == renewals
    hits = re.search(r"hits (\d+)", output)[1]
    assert f"\tMethod hit ()V {hits} calls {hits} returns\n" in output
    if renewals:
        assert renewed not in jdk.run(*flags, "Frames").stdout  # ends with main


def test_jvms_that_share_a_file_name_keep_their_reports(newest_jdk):
    options = agent("mtrace", "include=ForkChild.work,file=out.json")
    result = newest_jdk.run("ForkChild", env={**os.environ, "JAVA_TOOL_OPTIONS": options})
    found = {f.name: counts(*records(f))["ForkChild.work"][0] for f in Path().glob("out.json*")}
    assert found["out.json"] == 100 and sorted(found.values()) == [100, 200, 300]
    assert result.stderr.count("out.json is in use") == 2


@pytest.mark.quick
def test_filters_and_top(newest_jdk):
    options = "include=Frames.;no.such.*,exclude=*re;Frames/l,exclude=*.<clinit>,max=0,top=2"
    result = newest_jdk.run(agent("mtrace", options), "Frames")
    assert result.stderr == "mtrace: include=no.such.* matched no method of a loaded class\n"
    assert result.stdout.endswith(
        "Begin Class Stats\nEnd Class Stats\nBegin Top Methods\n"
        "        1000 calls         1000 returns Frames.dense (I)J\n"
        "        1000 calls          900 returns Frames.gate (I)I\n"
        "End Top Methods\nError: include=no.such.* matched no method of a loaded class\n"
    )
    found = {m["method"] for m in methods(traced(newest_jdk, options + ",max=9", "Frames")[0])}
    assert found == {"dense", "gate", "pending", "sparse", "thrower", "main"}


def test_odd_names(newest_jdk):
    assert counts(traced(newest_jdk, "include=Odd", "OddNames")[0])[f"{ODD_NAME}.{ODD_NAME}"] == (
        3,
        3,
    )
    output = newest_jdk.run(agent("mtrace", "include=Odd"), "OddNames").stdout
    assert f"\nThreadStart {ODD_NAME_IN_TEXT}\n" in output
    assert f"\n\tMethod {ODD_NAME_IN_TEXT} ()V 3 calls 3 returns\n" in output


def test_counts_are_cumulative_over_requests(jdk, launch):
    jvm = launch(jdk, agent("mtrace", "include=Puppet.work,file=out.json"), "Puppet")
    jvm.tell("call 5")
    os.kill(jvm.pid, signal.SIGQUIT)
    wait_for((jvm.directory / "out.json").read_text)
    jvm.tell("call 6")
    jvm.finish()
    reports = records(jvm.directory / "out.json")
    assert [counts(report)["Puppet.work"][0] for report in reports] == [5, 11]


@pytest.mark.quick
def test_delta_in_json_and_after_a_restart_in_text(jdk, launch):
    def interval(calls, order):
        jvm.tell(f"call {calls}")
        return jvm.attach("mtrace", order).stdout

    jvm = launch(jdk, agent("mtrace", "delta,include=Puppet.,top=9,format=json"), "Puppet")
    reports = [records(interval(calls, "report"))[0] for calls in (5, 0, 6)]
    assert [counts(report).get("Puppet.work") for report in reports] == [(5, 5), None, (6, 6)]
    assert [(m["method"], m["calls"]) for m in reports[2]["top"]] == [("work", 6), ("obey", 1)]
    assert reports[2]["calls"] == 7 and reports[1]["time"] <= reports[2]["since"]
    jvm.attach("mtrace", "stop")

    jvm.attach("mtrace", "delta,include=Puppet.work")
    for calls, order in (3, "report"), (4, "stop"):
        text = interval(calls, order)
        assert text.startswith("In the last ")
        assert f"\n\tMethod work ()V {calls} calls {calls} returns\n" in text


def test_intervals_add_up_while_threads_run(jdk, threads):
    kind, count, calls = ("virtual", 200, 500_000) if threads else ("platform", 4, 25_000_000)
    options = agent("mtrace", "delta,period=2ms,include=Crowd,file=out.json")
    jdk.run(options, "Crowd", kind, count, calls)
    intervals = [counts(report) for report in records(Path("out.json"))]
    hits = [found["Crowd.hit"] for found in intervals if "Crowd.hit" in found]
    assert len(hits) > 1 and min(map(min, hits)) >= 0
    assert list(map(sum, zip(*hits))) == [count * calls] * 2
    assert [found["Crowd.main"] for found in intervals if "Crowd.main" in found] == [(1, 0), (0, 1)]


@pytest.mark.quick
@pytest.mark.every_jdk
def test_attach_counts_afresh_and_restores_the_bytecode(jdk, launch):
    def code_size():
        command("jattach", jvm.pid, "load", BUILD / "tests/native/libcode_size.so", "true")
        return int(re.findall(r"code size (\d+)", jvm.stdout)[-1])

    jvm = launch(jdk, "Puppet")
    for calls, options in [(50000, ""), (3, "include=Puppet")]:
        jvm.attach("mtrace", f"max=9999,format=json,{options}")
        assert code_size() > 1
        jvm.tell(f"call {calls}")
        (report,) = records(jvm.attach("mtrace", "stop").stdout)
        assert counts(report)["Puppet.work"] == (calls, calls)
        assert code_size() == 1
        jvm.tell("call 7")
    assert "End Class Stats" in jvm.attach("mtrace", "include=Puppet,duration=100ms").stdout
    assert code_size() == 1
    assert "Class Stats" not in jvm.finish()


def test_real_programs(jdk, real_program):
    report, output = traced(jdk, "", *real_program)
    assert output.split()[:2] == jdk.run(*real_program).stdout.split()[:2]
    assert counts(report)[real_program[2].replace(".", "/") + ".main"] == (1, 1)
    assert report["skipped"] == []


def test_javac_in_its_module(newest_jdk):
    sources = sorted(ROOT.glob("tests/java/cases/*.java"))
    options = agent("mtrace", "include=com.sun.tools.javac.,max=9999,file=out.json")
    for name, flags in ("plain", []), ("traced", [f"-J{options}"]):
        Path(name).mkdir()
        command(newest_jdk.tool("javac"), *flags, "-d", name, *sources)
    command("diff", "-r", "plain", "traced")
    found = counts(*records(Path("out.json")))
    assert found["com/sun/tools/javac/parser/JavacParser.parseCompilationUnit"][0] == len(sources)
    written = found["com/sun/tools/javac/jvm/ClassWriter.writeClass"][0]
    assert written == len(list(Path("plain").iterdir()))
