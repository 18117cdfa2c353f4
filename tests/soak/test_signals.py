"""cpuSampler's signal, among classes that are unloaded and redefined, and at exit."""

import itertools
import zipfile
from pathlib import Path

import pytest
from harness import COLLECTORS, agent, records
from soak import repeats, size

# A class may be unloaded in the moment between a sample and its naming, which jvmtiCheck reports.
# No sampler can prevent that, and these tests make it happen.
pytestmark = pytest.mark.unchecked

ENDINGS = ["exit", "halt", "return"]


@pytest.fixture
def upheaval():
    """The JVM's arguments, up to the main class. The metaspace is as in test_exit.py."""
    with zipfile.ZipFile("agent.jar", "w") as jar:
        manifest = "Premain-Class: Upheaval\nCan-Redefine-Classes: true\n"
        jar.writestr("META-INF/MANIFEST.MF", manifest)
    memory = ["-Xmx128m", "-XX:MetaspaceSize=256m"]
    return [*memory, f"-javaagent:{Path('agent.jar').resolve()}", "Upheaval"]


def check(report):
    assert report["async"] and any(row["method"] == "applyAsLong" for row in report["methods"])
    assert sum(row["time_ns"] for row in report["methods"]) == report["time_ns"]


@pytest.mark.every_jdk
def test_from_the_start_to_each_ending(jdk, upheaval):
    collectors = itertools.cycle(name for name in COLLECTORS if name in jdk.collectors)
    turns = zip(collectors, itertools.cycle(ENDINGS))
    first = jdk.version  # so that the short form has another collector and ending on each JDK
    for collector, ending in itertools.islice(turns, first, first + repeats(1, 60)):
        flag = agent("cpuSampler", "interval=1ms,threads,max=9999,file=out.json")
        jdk.run(flag, *COLLECTORS[collector], *upheaval, size(1500, 5000), ending)
        check(records(Path("out.json"))[-1])


def test_attach_after_attach(jdk, launch, upheaval):
    jvm = launch(jdk, *upheaval, 3_600_000, "exit")
    for _ in range(repeats(2, 100)):
        options = "interval=1ms,threads,max=9999,duration=700ms,format=json"
        check(*records(jvm.attach("cpuSampler", options).stdout))
    assert jvm.process.poll() is None and jvm.stdout == "ready\n"
