import os
import re
import signal

import pytest
from harness import BUILD, ROOT, agent, command, records, wait_for
from matrix import JDKS

VERSIONS = re.compile(
    r"Compile Time JVMTI Version: (\d+\.\d+\.\d+) \((0x[0-9a-f]{8})\)\n"
    r"Run Time JVMTI Version: (\d+\.\d+\.\d+) \((0x[0-9a-f]{8})\)\n"
)
OLDER = (
    "This JVM is older than the headers: it refuses GetEnv(JVMTI_VERSION).\n"
    "An agent must ask it for an older version, and use nothing newer.\n"
)
NEWER = "This JVM is newer than the headers: it has all that they declare.\n"
SAMPLE = ["-cp", BUILD / "versionCheck/sample.jar", "Sample"]
ENTRY = "can_generate_method_entry_events"


def version_of(jdk):
    if jdk.version == 8:
        return "1.2.3", "0x30010203"
    return f"{jdk.version}.0.0", f"0x30{jdk.version:02x}0000"


@pytest.mark.quick
@pytest.mark.every_jdk
def test_classic_lines(jdk):
    output = jdk.run(agent("versionCheck"), *SAMPLE).stdout
    found = VERSIONS.match(output)
    built = int(found[1].split(".")[0])
    assert found.groups()[2:] == version_of(jdk)
    meaning = OLDER if jdk.version < built else NEWER if jdk.version > built else ""
    assert re.fullmatch(re.escape(meaning) + r"Java [\d.]+\n", output[found.end() :])


def test_built_on_the_newest_and_run_on_the_oldest(newest_jdk, tmp_path):
    oldest = min(JDKS, key=lambda jdk: jdk.version)
    if oldest is newest_jdk:
        pytest.skip("needs two JDKs")
    command("meson", "setup", tmp_path, ROOT, f"-Djdk={newest_jdk.home}", "-Dbuildtype=plain")
    command("ninja", "-C", tmp_path, "versionCheck/libversionCheck.so")
    built = f"-agentpath:{tmp_path}/versionCheck/libversionCheck.so"
    output = oldest.run(built, *SAMPLE).stdout
    assert VERSIONS.match(output).groups() == version_of(newest_jdk) + version_of(oldest)
    assert OLDER in output
    (versions,) = records(oldest.run(built + "=format=json", *SAMPLE).stdout)
    assert versions["compile_time"] == {"major": newest_jdk.version, "minor": 0, "micro": 0}
    assert versions["compile_time_accepted"] is False


@pytest.mark.every_jdk
def test_capabilities_are_those_of_the_jdks_own_header(jdk):
    output = jdk.run(agent("versionCheck", "capabilities"), *SAMPLE).stdout
    rows = re.findall(r"^(yes|no) +(yes|no) +(can_\w+)$", output, re.M)
    declared = re.findall(r"int (can_\w+) : 1;", (jdk.home / "include/jvmti.h").read_text())
    assert [name for on_load, _, name in rows if on_load == "yes"] == declared
    assert ("yes", "no", ENTRY) in rows
    assert ("yes", "yes", "can_tag_objects") in rows


@pytest.mark.quick
@pytest.mark.every_jdk
def test_the_live_column_foretells_an_attach(jdk, launch):
    options = "capabilities,format=json"
    _, at_start = records(jdk.run(agent("versionCheck", options), *SAMPLE).stdout)
    jvm = launch(jdk, "Puppet")
    _, attached = records(jvm.attach("versionCheck", options).stdout)
    assert attached["on_load"] is None
    assert attached["live"] == at_start["live"]
    assert ENTRY in set(at_start["on_load"]) - set(attached["live"])
    assert f"\n?      no     {ENTRY}\n" in jvm.attach("versionCheck", "capabilities").stdout
    assert jvm.finish() == "ready\n"


def test_request_repeats_and_exit_does_not(newest_jdk, launch):
    jvm = launch(newest_jdk, agent("versionCheck", "file=out.json"), "Puppet")
    os.kill(jvm.pid, signal.SIGQUIT)
    wait_for(lambda: (jvm.directory / "out.json").read_text().count("\n") == 2)
    jvm.finish()
    majors = [r["run_time"]["major"] for r in records(jvm.directory / "out.json")]
    assert majors == [int(version_of(newest_jdk)[0].split(".")[0])] * 2
