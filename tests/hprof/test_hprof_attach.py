"""hprof in a JVM that is already running."""

from pathlib import Path

import pytest
from hprof_binary import DUMP_END, SITES, read_all
from hprof_text import Profile, call_pairs, hprof, request_dump


@pytest.mark.jdks(8, 21, 25)
def test_every_mode_again_and_again(jdk, launch):
    jvm = launch(jdk, "Puppet")
    jvm.tell("keep 3")
    for turn in 1, 2:
        modes = "heap=all,cpu=times,cpu=samples,monitor=y"
        told = jvm.attach("hprof", f"{modes},thread=y,cutoff=0,file=out").stderr
        assert ("virtual threads that began before" in told) == (jdk.version >= 21)
        jvm.tell("keep 10")
        jvm.tell(f"call {turn}")
        jvm.attach("hprof", "stop")
        profile, live = Profile(), 3 + 10 * turn
        assert profile.only("CPU TIME").sum("count")["Puppet.work"] == turn
        assert profile.only("HEAP DUMP").objects()["Puppet$Item"] == live
        rows = [row for row in profile.only("SITES").rows if row.name == "Puppet$Item"]
        found = {(*profile.traces[row.trace].methods[:1],): row.live for row in rows}
        assert found == {(): live - 10, ("Puppet.obey",): 10}
        assert profile.each("CPU SAMPLES") and profile.each("MONITOR DUMP")
    jvm.tell("call 1")
    jvm.finish()


def test_one_heap_dump_of_a_running_program(jdk, launch):
    jvm = launch(jdk, "Known")
    jvm.attach("hprof", "heap=dump,track=n,format=b,duration=1ms,file=out")
    records, found = read_all()
    assert len(found[DUMP_END]) == 1 and "Known$Child" in records.classes.values()
    assert Path("out").stat().st_mode & 0o777 == 0o600
    jvm.finish()


def test_a_refused_attach_leaves_the_run_alone(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    assert "Option heap needs" in jvm.attach("hprof", "heap=no", status=1).stderr
    assert "Cannot write" in jvm.attach("hprof", "heap=sites,file=no/such", status=1).stderr
    jvm.attach("hprof", "cpu=old,file=out")
    assert "Already running" in jvm.attach("hprof", "format=b,file=out", status=1).stderr
    jvm.tell("call 4")
    jvm.finish()
    assert call_pairs()["Puppet.work()V", "Puppet.obey(Ljava/lang/String;I)V"][0] == 4


@pytest.mark.parametrize("form", "ab")
def test_the_file_after_a_rotation_is_whole_by_itself(jdk, launch, form):
    jvm = launch(jdk, hprof(f"heap=all,thread=y,cutoff=0,doe=n,format={form}"), "Known")
    path = jvm.directory / "out"
    request_dump(jvm)
    old = path.rename("old")
    request_dump(jvm)
    jvm.finish()
    if form == "a":
        first, second = Profile(old), Profile(path)
        starts = [serial for _, serial, _, _ in second.events.all("start")]
        assert len(starts) == len(set(starts))
        assert {trace.thread for trace in second.traces.values()} <= {*starts, 200000}
        assert second.only("HEAP DUMP").objects()["Known$Child"] == 4
    else:
        (first, _), (second, found) = read_all(old), read_all(path)
        assert len(found[DUMP_END]) == 1 and "Known$Child" in {r.name for r in found[SITES][0].rows}
    assert first.threads.items() <= second.threads.items()
