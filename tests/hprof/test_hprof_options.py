"""hprof's options, its files, and when it dumps."""

import gzip
import os
import re
import resource
from pathlib import Path

import pytest
from harness import ODD_NAME_IN_TEXT, agent, library
from hprof_binary import DUMP_END, read_all
from hprof_text import Profile, hprof, request_dump

HADOOP = "cpu=samples,heap=sites,force=n,thread=y,verbose=n,file=profile.out"


@pytest.mark.quick
def test_as_hadoop_asks(jdk):
    env = {**os.environ, "LD_LIBRARY_PATH": str(library("hprof").parent)}
    load = agent("hprof", HADOOP) if jdk.version == 8 else f"-agentlib:hprof={HADOOP}"
    result = jdk.run(load, "Frames", env=env)
    assert (result.stdout, result.stderr) == ("OK\n", "")
    profile = Profile(Path("profile.out"))
    assert profile.names == ["SITES", "CPU SAMPLES"] and profile.threads["main"] == 200001
    assert all(trace.thread for trace in profile.traces.values())


@pytest.mark.quick
@pytest.mark.unchecked  # the JVM loads a library of -Xrun before any agent starts
def test_xrunhprof_without_options(jdk):
    name = "ours" if jdk.version == 8 else "hprof"  # JDK 8 would find its own first
    Path(f"lib{name}.so").symlink_to(library("hprof"))
    env = {**os.environ, "LD_LIBRARY_PATH": "."}
    result = jdk.run(f"-Xrun{name}", "Frames", env=env)
    assert result.stderr == "Dumping Java heap ... allocation sites ... done.\n"
    assert Profile(Path("java.hprof.txt")).names == ["HEAP DUMP", "SITES"]
    assert Path("java.hprof.txt").stat().st_mode & 0o777 == 0o600


@pytest.mark.quick
def test_help(newest_jdk):
    output = newest_jdk.run(agent("hprof", "help"), "NoSuchClass").stdout
    assert "\n  heap=dump|sites|all\n" in output and "\n  format=a|b " in output


@pytest.mark.parametrize(
    "options, reason",
    [
        ("heap=off", "Option heap needs dump, sites or all"),
        ("cpu=sample", "Option cpu needs samples, times or old"),
        ("cpu=", "Option cpu needs"),
        ("monitor=maybe", "Option monitor needs"),
        ("format=c", "Option format needs a or b"),
        ("format=b,cpu=times", "format=b has no records for"),
        ("format=b,cpu=old", "format=b has no records for"),
        ("format=b,monitor=y", "format=b has no records for"),
        ("net=127.0.0.1:port", "Give file or net, not both"),
        ("depth=-1", "Option depth"),
        ("interval=0", "Option interval"),
        ("cutoff=-1", "Option cutoff needs a number"),
        ("cutoff=nan", "Option cutoff needs a number"),
        ("logflags=x", "Options logflags, debugflags and X need"),
        ("precrash=y", "Unknown option: precrash"),
        ("dept=3", "Unknown option: dept (the nearest is depth)"),
        ("heap=sites,track=n", "heap=sites needs tracking"),
        ("cpu=old,file=x.html", "A flame graph shows one of"),
        ("cpu=samples,file=x.html,force=n", "A flame graph replaces its file"),
    ],
)
def test_bad_options(newest_jdk, options, reason):
    Path("out").write_text("an earlier profile")
    result = newest_jdk.run(hprof(options), "Frames", status=1)
    assert result.stderr.startswith(f"HPROF ERROR: hprof option error: {reason}")
    assert result.stderr.endswith(f" (file=out,{options}) [hprof]\n") and not result.stdout
    assert Path("out").read_text() == "an earlier profile"


def test_a_file_that_cannot_be_made(newest_jdk):
    error = newest_jdk.run(agent("hprof", "file=no/such"), "Frames", status=1).stderr
    assert error == "HPROF ERROR: Cannot write no/such: No such file or directory [hprof]\n"


@pytest.mark.quick
def test_all_modes_add_up_in_any_spelling(newest_jdk):
    idle = "msa=y,gc_okay=y,debug=n,coredump=n,errorexit=n,pause=n,logflags=4,debugflags=0x1,X=0"
    env = {**os.environ, "_JAVA_HPROF_OPTIONS": "cpu=times,Monitor=Y"}
    options = f" HEAP = Dump , heap=sites,CPU=y,format=A,{idle},"
    result = newest_jdk.run(hprof(options), "Monitors", env=env)
    assert result.stderr == (
        "Dumping contended monitor usage ... Java heap ... allocation sites ..."
        " CPU usage by sampling running threads ... CPU usage by timing methods ... done.\n"
    )
    order = ["MONITOR DUMP", "MONITOR TIME", "HEAP DUMP", "SITES", "CPU SAMPLES", "CPU TIME (ms)"]
    assert Profile().names == order


def test_q9_given_twice(newest_jdk):
    result = newest_jdk.run(hprof("cpu=samples,verbose=n"), agent("hprof", "heap=sites"), "Frames")
    assert result.stderr == "hprof: given twice: starting once, with the first options\n"
    assert Profile().names == ["CPU SAMPLES"]


@pytest.mark.parametrize(
    "options, taken, written",
    [
        ("force=n", "java.hprof.txt", r"java\.hprof\.\d+\.txt"),
        ("force=n,format=b", "java.hprof", r"java\.hprof\.\d+"),
        ("force=n,file=log", "log", r"log\.\d+\.txt"),
        ("force=n,file=log.txt.gz", "log.txt.gz", r"log\.\d+\.txt\.gz"),
        ("file=p%p", "other", r"p\d+"),
    ],
)
def test_file_names(newest_jdk, options, taken, written):
    Path(taken).write_text("kept")
    newest_jdk.run(agent("hprof", f"cpu=samples,{options}"), "Frames")
    (name,) = set(os.listdir()) - {taken}
    assert re.fullmatch(written, name) and Path(name).stat().st_size > 0
    assert Path(taken).read_text() == "kept"


def test_a_compressed_dump_replaces_a_public_file(newest_jdk):
    Path("out.gz").write_text("old")
    Path("out.gz").chmod(0o644)
    newest_jdk.run(agent("hprof", "heap=dump,format=b,file=out.gz"), "Frames")
    assert sorted(os.listdir()) == ["out.gz", "out.gz.0"]
    assert Path("out.gz").stat().st_mode & 0o777 == 0o600
    Path("out").write_bytes(gzip.decompress(Path("out.gz").read_bytes()))
    assert len(read_all()[1][DUMP_END]) == 1


def test_no_dump_on_exit(newest_jdk):
    assert newest_jdk.run(hprof("doe=n"), "Monitors").stderr == ""
    profile = Profile()
    assert not profile.sections and not profile.traces
    workers = {profile.threads[f"Thread-{i}"] for i in range(40)}
    assert len(workers) == 40 and workers <= {serial for serial, in profile.events.all("end")}


def test_dumps_on_request(jdk, launch):
    jvm = launch(jdk, hprof("cpu=times,heap=sites,cutoff=0"), "Puppet")
    jvm.tell("call 7")
    jvm.tell("keep 5")
    request_dump(jvm)
    jvm.tell("call 2")
    jvm.tell("drop 1")
    jvm.finish()
    profile = Profile(jvm.directory / "out")
    assert [table.sum("count")["Puppet.work"] for table in profile.each("CPU TIME")] == [7, 2]
    sites = profile.each("SITES")
    assert [table.sum("allocated")["Puppet$Item"] for table in sites] == [5, 5]
    assert [table.sum("live")["Puppet$Item"] for table in sites] == [5, 4]


@pytest.mark.parametrize("format_", ["a", "b"])
def test_a_full_disk(newest_jdk, launch, format_):
    jvm = launch(newest_jdk, agent("hprof", f"format={format_},file=/dev/full"), "Puppet")
    request_dump(jvm)
    jvm.tell("keep 1")
    jvm.finish(clean=False)
    assert jvm.stderr.startswith("HPROF ERROR: Cannot write /dev/full: No space left on device")
    assert jvm.stderr.count("ERROR") == 1 and "done." not in jvm.stderr


@pytest.mark.parametrize(
    "limit, error",
    [(200_000, "No heap dump: its scratch file: File too large"), (9_000_000, "Cannot write out")],
)
def test_a_dump_that_fails_midway(newest_jdk, launch, limit, error):
    jvm = launch(newest_jdk, hprof("heap=dump,track=n,doe=n"), "Puppet")
    jvm.tell("keep 200000")
    resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, (limit, limit))
    request_dump(jvm)
    jvm.tell("keep 1")
    jvm.finish(clean=False)
    assert f"HPROF ERROR: {error}" in jvm.stderr
    assert sorted(os.listdir(jvm.directory)) == ["out", "stderr", "stdout"]


def test_odd_names_stay_on_their_lines(newest_jdk):
    newest_jdk.run(hprof("heap=all,cpu=times,cutoff=0"), "OddNames")
    profile, name = Profile(), ODD_NAME_IN_TEXT
    assert name.replace('"', "\\u0022") in profile.threads
    assert profile.only("HEAP DUMP").objects()[f"{name}[]"] == 7
    assert profile.only("SITES").sum("live")[f"{name}[]"] == 7
    assert profile.only("CPU TIME").sum("count")[f"{name}.{name}"] == 3


def test_a_flame_graph_is_compressed_as_in_other_agents(newest_jdk):
    newest_jdk.run(agent("hprof", "cpu=times,file=x.collapsed.gz"), "Frames")
    assert b"Frames.main" in gzip.decompress(Path("x.collapsed.gz").read_bytes())
