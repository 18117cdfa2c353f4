from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, CLASSES, ODD_NAME, agent, records

SAMPLE = BUILD / "minst/sample.jar"


def lines(text):
    return Counter(text.splitlines())


def test_classic_lines(jdk):
    output = jdk.run(agent("minst", "include=Sample,exclude=*tax"), "-cp", SAMPLE, "Sample").stdout
    assert output == (
        "Reached method entry: Sample.main()\n"
        "Reached method entry: Sample.withTax()\n"
        "Reached method entry: Sample.withTax()\n"
        "900\n"
        "VMDeath\n"
    )


@pytest.mark.parametrize("kind", ["platform", "virtual"])
@pytest.mark.every_jdk
def test_unfiltered_does_not_hang(jdk, kind):
    if kind == "virtual" and jdk.version < 21:
        pytest.skip("no virtual threads")
    jdk.run("-Xverify:all", agent("minst", "file=out.txt"), "Crowd", kind, 100, 10)
    text = Path("out.txt").read_text()
    assert lines(text)["Reached method entry: Crowd.hit()"] == 1000
    assert lines(text)["Reached method entry: java.util.concurrent.CountDownLatch.await()"] >= 100
    assert text.endswith("\nVMDeath\n")


def test_exit_while_classes_load(jdk):
    jdk.run(agent("minst", "include=ExitRace;java.lang.ClassLoader,file=out.txt"), "ExitRace")
    text = Path("out.txt").read_text()
    assert lines(text)["Reached method entry: ExitRace.marker()"] == 1000
    assert text.endswith("\nVMDeath\n")


@pytest.mark.quick
def test_a_hook_that_calls_probed_code_does_not_recurse(jdk):
    options = "hook=Hooks$Counting,include=Crowd;Hooks;java.util.concurrent.Concurrent"
    output = jdk.run(agent("minst", options), "Crowd", "platform", 4, 1000).stdout
    assert "\nCrowd.hit 4000\n" in output and "Counting.sum" not in output


@pytest.mark.quick
@pytest.mark.jdks(8, 21, 25)
def test_a_hook_that_prints_from_a_jar(jdk):
    kind = "virtual" if jdk.version >= 21 else "platform"
    result = jdk.run(agent("minst", f"hook=MyHook,classpath={SAMPLE}"), "Crowd", kind, 200, 10)
    assert result.stdout.count(" enters hit\n") == 2000
    assert "leaves the JDK's core classes out" in result.stderr


def test_a_hook_that_throws_from_a_directory(newest_jdk):
    options = f"hook=Hooks$Throwing,classpath={CLASSES},include=Sample"
    result = newest_jdk.run(agent("minst", options), "-cp", SAMPLE, "Sample", clean=False)
    assert result.stdout == "900\nVMDeath\n"
    assert "threw: java.lang.IllegalStateException: oops at Hooks$Throwing.accept" in result.stderr


@pytest.mark.parametrize(
    "options, cause",
    [
        ("hook=Nope", "hook=Nope: there is no such class on the class path"),
        ("hook=Nope,classpath=/no.jar", "no such class in /no.jar, which does not exist"),
        ("hook=Frames", "it must implement BiConsumer<String, String>"),
        ("hook=Hooks$Private", "it must be public"),
        ("hook=Hooks$Failing", "IllegalStateException: not today"),
        ("classpath=.", "classpath needs hook="),
    ],
)
def test_a_wrong_hook(newest_jdk, options, cause):
    result = newest_jdk.run(agent("minst", options), "Frames", status=3)
    assert result.stdout == ""
    assert result.stderr.startswith("ERROR: ") and cause in result.stderr
    assert result.stderr.count("\n") == 1


@pytest.mark.quick
def test_attach_after_a_failure_and_again(jdk, launch):
    jvm = launch(jdk, "Puppet")
    assert "no such class" in jvm.attach("minst", "hook=Nope", status=1).stderr
    for calls in 3, 5:
        jvm.attach("minst", "include=Puppet.work,file=out.json")
        jvm.tell(f"call {calls}")
        jvm.attach("minst", "stop")
        jvm.tell("call 100")
        found = [(entry["class"], entry["method"]) for entry in records(Path("out.json"))]
        assert found == [("Puppet", "work")] * calls
    jvm.finish()


def test_an_attached_class_path_starts_from_the_users_directory(jdk, launch):
    Path("hook.jar").symlink_to(SAMPLE)
    jvm = launch(jdk, "Puppet")
    jvm.attach("minst", "hook=MyHook,classpath=none:hook.jar,include=Puppet.work")
    jvm.tell("call 3")
    assert jvm.finish().count(" enters work\n") == 3


def test_odd_names_and_skipped_methods(newest_jdk):
    output = newest_jdk.run(agent("minst", "include=Odd ,format=json"), "OddNames").stdout
    assert [entry["method"] for entry in records(output)].count(ODD_NAME) == 3
    assert (
        "minst: skipped GenCode.run: "
        in newest_jdk.run(agent("minst", "include=Gen"), "Limits").stderr
    )


def test_a_class_path_with_a_character_beyond_the_basic_plane(jdk):
    Path("\U00020bb7").mkdir()
    Path("\U00020bb7/hook.jar").symlink_to(SAMPLE)
    options = "hook=MyHook,classpath=\U00020bb7/hook.jar,include=Frames.main"
    result = jdk.run(agent("minst", options), "Frames", env={"LC_ALL": "C.UTF-8"})
    assert "main enters main\n" in result.stdout
