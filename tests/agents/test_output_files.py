"""A report reaches the file that the user named, and erases nothing else."""

import gzip
import os
import socket
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, agent, command, records

# An agent with its options, and a mark that each of its reports has once.
WRITERS = {
    "text": ("heapViewer", "max=1", "Heap View"),
    "page": ("waiters", "format=html", "</html>"),
    "stream": ("hprof", "cpu=samples,verbose=n", "CPU SAMPLES END"),
}
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
writers = pytest.mark.parametrize("name, options, mark", WRITERS.values(), ids=WRITERS)


@writers
@pytest.mark.parametrize("path", ["/dev/stdout", "/proc/self/fd/1", "link", "app.log"])
@pytest.mark.parametrize("mode", ["a", "r+"])
def test_an_inherited_file_is_only_added_to(newest_jdk, name, options, mark, path, mode):
    log = Path("app.log")
    log.write_text("yesterday\n")
    os.symlink("/dev/fd/1", "link")
    with open(log, mode) as out:
        out.seek(0, os.SEEK_END)
        args = newest_jdk.java(agent(name, f"{options},file={path}"), "Frames")
        subprocess.run(args, stdout=out, check=True, timeout=PATIENCE)
        print("tomorrow", file=out)
    text = log.read_text()
    assert text.startswith("yesterday\n") and text.endswith("tomorrow\n")
    assert text.count(mark) == 1 and "OK\n" in text


def test_stdout_may_be_a_socket(newest_jdk):
    ours, theirs = socket.socketpair()
    args = newest_jdk.java(agent("heapViewer", "file=/dev/stdout"), "Frames")
    with ours, theirs:
        subprocess.run(args, stdout=theirs, check=True, timeout=PATIENCE)
        assert b"Heap View" in ours.recv(100000)


@writers
def test_the_jvms_own_log_is_only_added_to(jdk, launch, name, options, mark):
    log = Path("gc.log").resolve()
    flag = f"-Xloggc:{log}" if jdk.version == 8 else f"-Xlog:gc:file={log}"
    jvm = launch(jdk, flag, "Puppet")
    command(jdk.tool("jcmd"), jvm.pid, "GC.run")
    before = log.read_text()
    assert "Full" in before
    jvm.attach(name, f"{options},duration=1ms,file={log}")
    command(jdk.tool("jcmd"), jvm.pid, "GC.run")
    earlier, later = log.read_text().split(mark)
    assert earlier.startswith(before) and "Full" in later
    assert [path.name for path in Path().glob("gc.log*")] == ["gc.log"]


def test_a_file_that_the_program_reads_and_writes_is_refused(newest_jdk):
    Path("database").write_text("mine")
    with open("database", "r+") as given:
        flag = agent("heapViewer", "file=database")
        error = newest_jdk.run(flag, "Frames", pass_fds=[given.fileno()], status=3).stderr
    assert "the program is reading it" in error and Path("database").read_text() == "mine"


@writers
def test_a_restart_keeps_the_last_five_reports(newest_jdk, name, options, mark):
    path = Path("report")
    for number in range(7):
        error = newest_jdk.run(agent(name, f"{options},file={path}"), "Frames").stderr
        said = f"{name}: kept the earlier report as {path.resolve()}.{(number - 1) % 5}\n"
        assert error == (said if number else "")
        with open(path, "a") as report:
            print(f"\nrun {number}", file=report)
    texts = {path.name: path.read_text() for path in Path().iterdir()}
    assert all(text.count(mark) == 1 for text in texts.values())
    runs = {name: int(text.split()[-1]) for name, text in texts.items()}
    assert runs == {"report": 6, **{f"report.{run % 5}": run for run in range(1, 6)}}


def test_keeping_a_report_spares_links_and_permissions(newest_jdk):
    Path("victim").write_text("mine")
    Path("real").write_text("yesterday")
    Path("real").chmod(0o640)
    os.symlink("real", "link")
    os.symlink("victim", "real.0")
    newest_jdk.run(agent("heapViewer", "file=link"), "Frames")
    assert Path("link").is_symlink() and "Heap View" in Path("real").read_text()
    assert Path("real").stat().st_mode & 0o777 == 0o640
    assert (Path("victim").read_text(), Path("real.1").read_text()) == ("mine", "yesterday")


def test_an_earlier_report_that_cannot_be_renamed_is_added_to(newest_jdk):
    path = Path("shut/heap.txt")
    path.parent.mkdir()
    path.write_text("yesterday\n")
    path.parent.chmod(0o555)
    java = newest_jdk.java(agent("heapViewer", f"file={path}"), "Frames")
    assert "adding to it" in command(*UNPRIVILEGED, *java).stderr
    assert path.read_text().startswith("yesterday\nHeap View")


def test_a_name_that_ends_in_gz_is_compressed(newest_jdk):
    flags = [
        agent("heapViewer", "max=9999,append,file=heap.json.gz"),
        agent("mtrace", "include=Frames,file=calls.TXT.GZ"),
        agent("heapTracker", "file=sites.pb.gz"),
    ]
    for _ in range(2):
        newest_jdk.run(*flags, "Frames")
    plain = {path.name: gzip.decompress(path.read_bytes()) for path in Path().glob("*.[gG][zZ]")}
    assert [r["cause"] for r in records(plain["heap.json.gz"].decode())] == ["exit"] * 2
    assert b"Class Frames " in plain["calls.TXT.GZ"]
    assert b"inuse_space" in plain["sites.pb.gz"]
    for name in "heap.json.gz", "sites.pb.gz":
        assert Path(name).stat().st_size < len(plain[name]) * 0.7


def test_other_compressed_names_are_refused(newest_jdk):
    error = newest_jdk.run(agent("heapViewer", "file=heap.json.zst"), "Frames", status=3).stderr
    assert "the one compressed form is gzip" in error and not os.listdir()


def test_the_programs_input_is_refused(newest_jdk):
    Path("input").write_text("mine")
    with open("input") as given:
        flag = agent("heapViewer", "file=/dev/stdin")
        error = newest_jdk.run(flag, "Frames", stdin=given, status=3).stderr
    assert "the program is reading it" in error and Path("input").read_text() == "mine"


@writers
def test_reports_follow_a_rotation(jdk, launch, name, options, mark):
    path = Path("report").resolve()
    jvm = launch(jdk, agent(name, f"{options},file={path}"), "Puppet")
    assert f"the report went to {path}\n" in jvm.attach(name, "report").stderr
    path.rename("report.1")
    jvm.attach(name, "report")
    assert path.read_text().count(mark) == Path("report.1").read_text().count(mark) == 1
    path.unlink()
    jvm.finish()
    assert path.read_text().count(mark) == 1


def test_append_keeps_earlier_runs(newest_jdk):
    path = Path("heap.json")
    path.write_text('{"cut')
    for _ in range(2):
        newest_jdk.run(agent("heapViewer", "file=heap.json,append"), "Frames")
    cut, *reports = path.read_text().splitlines()
    assert cut == '{"cut' and [r["cause"] for r in records("\n".join(reports))] == ["exit"] * 2
    for _ in range(2):
        newest_jdk.run(agent("hprof", "cpu=samples,append"), "Frames")
    assert Path("java.hprof.txt").read_text().count("CPU SAMPLES END") == 2


@pytest.mark.parametrize(
    "name, options, status",
    [("waiters", "format=html", 3), ("hprof", "format=b", 1)],
)
def test_append_is_refused_where_it_would_spoil_the_file(newest_jdk, name, options, status):
    Path("kept").write_text("mine")
    flag = agent(name, f"{options},file=kept,append")
    assert "holds one run" in newest_jdk.run(flag, "Frames", status=status).stderr
    assert Path("kept").read_text() == "mine"


def test_a_page_with_the_longest_name(newest_jdk):
    name = "x" * 250 + ".html"
    newest_jdk.run(agent("waiters", f"file={name}"), "Monitors")
    assert os.listdir() == [name] and "Monitors$Gate" in Path(name).read_text()


def test_a_page_in_a_directory_that_is_read_only(newest_jdk):
    page = Path("shut/x.html")
    page.parent.mkdir()
    page.touch()
    page.parent.chmod(0o555)
    flag = agent("waiters", f"file={page},period=50ms")
    assert command(*UNPRIVILEGED, *newest_jdk.java(flag, "Monitors")).stderr == ""
    assert page.read_text().count("</html>") == 1 and "Monitors$Gate" in page.read_text()
