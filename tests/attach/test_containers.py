"""jvmti-attach on a JVM that has other files, or another user, than the command.

A container here is a set of namespaces from `unshare`. Its /tmp is its own and empty, which also
hides the test's directory, and the build is covered.
"""

import gzip
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (
    BUILD,
    CLASSES,
    PATIENCE,
    ROOT,
    Jdk,
    build_jdk,
    command,
    library,
    records,
    wait_for,
)

pytestmark = [
    pytest.mark.unchecked,
    pytest.mark.skipif(
        command("unshare", "-m", "true", status=None).returncode != 0, reason="needs root's unshare"
    ),
]
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
NAMESPACES = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child"]
COUNTING = "include=Puppet.work"


class WrappedJdk(Jdk):
    """Starts java behind other commands, with the JDK and classes that anyone can read."""

    def __init__(self, jdk, wrapper):
        super().__init__(jdk.home)
        self.version, self.wrapper = jdk.version, wrapper

    def java(self, *args):
        places = f"""mount -t tmpfs none /mnt && mkdir /mnt/jdk /mnt/classes /mnt/opt &&
            mount --bind '{self.home}' /mnt/jdk && mount --bind '{CLASSES}' /mnt/classes &&
            mount -t tmpfs none '{BUILD}' && cd /mnt && exec "$@" """
        java = ["/mnt/jdk/bin/java", "-Xmx64m", "-Xcheck:jni", "-cp", "/mnt/classes", *args]
        return ["unshare", "--mount", "sh", "-c", places, "sh", *self.wrapper, *java]


def with_tmp(options):
    return ["sh", "-c", f'mount -t tmpfs -o {options} none /tmp && exec "$@"', "sh"]


@pytest.fixture
def container(launch):
    """container(jdk) starts a JVM of nobody's with its own mounts, pids and users."""

    def start(jdk, tmp="mode=1777"):
        wrapper = [*AS_NOBODY, *NAMESPACES, "--mount-proc", *with_tmp(tmp)]
        jvm = launch(WrappedJdk(jdk, wrapper), "Puppet")
        jvm.pid = int(Path(f"/proc/{jvm.pid}/task/{jvm.pid}/children").read_text())
        jvm.root = Path(f"/proc/{jvm.pid}/root")
        return jvm

    return start


def left_behind(jvm):
    """The JVM's own socket and counters aside."""
    names = os.listdir(jvm.root / "tmp")
    return [name for name in names if not name.startswith((".java_pid", "hsperfdata_"))]


def test_a_container_gets_the_library_and_the_user_the_file(jdk, container):
    jvm = container(jdk)
    jvm.tell("keep 7")
    assert f"{jvm.pid}  nobody " in command(ROOT / "scripts/attach").stdout
    result = jvm.attach("heapViewer", "include=Puppet$Item,file=heap-%p.json")
    path = Path.cwd() / f"heap-{jvm.pid}.json"
    assert (result.stdout, result.stderr) == ("", f"heapViewer: writing {path}\n")
    (report,) = records(path)
    assert (report["pid"], report["objects"], path.owner()) == (1, 7, "root")

    # Each later attach must find the copy that was loaded, although its file is gone.
    jvm.attach("mtrace", COUNTING)
    jvm.tell("call 3")
    assert left_behind(jvm) == []
    assert jvm.attach("status").stdout.startswith("mtrace: running")
    assert "Class Puppet 3 calls" in jvm.attach(str(library("mtrace")), "report").stdout
    assert "Class Puppet 3 calls" in jvm.attach("stop").stdout
    assert left_behind(jvm) == []
    jvm.finish()


def test_each_periodic_file_arrives_while_the_command_waits(newest_jdk, container):
    jvm = container(newest_jdk)
    args = jvm.attach_command("mtrace", f"{COUNTING},period=50ms,keep=2,file=calls-%n.json.gz")
    attach = subprocess.Popen(args, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: any(int(path.name[6:-8]) > 3 for path in Path().glob("calls-*")))
    jvm.tell("call 6")
    attach.send_signal(signal.SIGINT)
    assert attach.wait(PATIENCE) == 0, attach.stderr.read()
    earlier, last = sorted(Path().glob("calls-*"), key=lambda path: int(path.name[6:-8]))
    (report,) = records(gzip.decompress(last.read_bytes()).decode())
    assert (report["cause"], report["calls"]) == ("stop", 6)
    assert left_behind(jvm) == []


def test_the_agent_stops_when_the_command_is_killed(newest_jdk, container):
    jvm = container(newest_jdk)
    attach = subprocess.Popen(jvm.attach_command("gctest", "quiet,period=20ms,file=gc.txt"))
    wait_for(lambda: Path("gc.txt").exists() and "GC pauses" in Path("gc.txt").read_text())
    attach.kill()
    attach.wait()
    wait_for(lambda: "No agent runs" in jvm.attach("status").stdout)


def test_every_kind_of_file_arrives(newest_jdk, container):
    jvm = container(newest_jdk)
    for _ in range(2):
        jvm.attach("threadViewer", "file=threads.html")
        jvm.attach("heapViewer", "max=1,append,file=heap.json")
    assert (
        Path("threads.html").read_text().count("<!DOCTYPE") == 1 and Path("threads.html.0").exists()
    )
    assert len(records(Path("heap.json"))) == 2

    for options in "heap=dump,format=b", "heap=dump,format=b,dumper=jvm":
        jvm.attach("hprof", f"{options},duration=1ms")
        dump = Path("java.hprof")
        assert (
            dump.read_bytes().startswith(b"JAVA PROFILE 1.0.2") and dump.stat().st_mode & 0o77 == 0
        )
        assert dump.read_bytes()[-9] == 0x2C  # the record HEAP DUMP END
        dump.unlink()

    assert "Nothing stands out." in jvm.attach("triage", "duration=1s,file=triage.html").stdout
    assert "Nothing stands out." in Path("triage.html").read_text()
    assert left_behind(jvm) == []


def test_a_file_that_cannot_arrive_is_an_error(newest_jdk, container):
    jvm = container(newest_jdk)
    assert "Give duration= or period=" in jvm.attach("mtrace", "file=calls.txt", status=1).stderr
    assert "No such file" in jvm.attach("heapViewer", "file=absent/heap.txt", status=1).stderr

    # The JVM's user may have had this directory as a volume.
    Path("real").mkdir()
    Path("real/precious").write_text("precious")
    Path("directory").symlink_to("real")
    Path("heap.txt").symlink_to("real/precious")
    assert (
        "give the real path" in jvm.attach("heapViewer", "file=directory/precious", status=1).stderr
    )
    assert (
        "Cannot write heap.txt"
        in jvm.attach("mtrace", "duration=1h,file=heap.txt", status=1).stderr
    )
    assert os.listdir("real") == ["precious"] and Path("real/precious").read_text() == "precious"
    assert jvm.attach("status").stdout == f"No agent runs in JVM {jvm.pid}.\n"
    assert left_behind(jvm) == []


def test_a_full_tmp_is_an_error(newest_jdk, container):
    jvm = container(newest_jdk, tmp="size=4m,mode=1777")
    jvm.tell("keep 500000")
    options = "heap=dump,format=b,dumper=jvm,duration=1ms,file=heap.hprof"
    error = jvm.attach("hprof", options, status=1).stderr
    assert "No space left" in error or "Is the JVM's /tmp full?" in error
    assert left_behind(jvm) == [] and not Path("heap.hprof").exists()


def test_paths_on_the_jvms_side(newest_jdk, container):
    jvm = container(newest_jdk, tmp="noexec,mode=1777")
    error = jvm.attach("heapViewer", status=1).stderr
    assert "noexec" in error and f"as in {jvm.root}/opt/libheapViewer.so" in error
    shutil.copy(library("heapViewer"), jvm.root / "mnt/opt")
    for side in "", jvm.root:
        result = jvm.attach(f"{side}/mnt/opt/libheapViewer.so", "max=1,format=json")
        assert len(records(result.stdout)) == 1
    jvm.attach("heapViewer", f"file={jvm.root}/tmp/heap.json")  # by name, now that it is loaded
    assert len(records(jvm.root / "tmp/heap.json")) == 1


def test_a_tmp_that_is_a_link_is_not_followed(newest_jdk, launch):
    """The link's text means one directory to the JVM, and another to the command."""
    chroot = """mkdir -p /mnt/new/var/tmp && cd /mnt/new && ln -s /var/tmp tmp
        for name in bin dev etc lib lib64 proc usr mnt/jdk mnt/classes; do
            mkdir -p $name && mount --rbind /$name $name
        done
        exec chroot . "$@" """
    jvm = launch(WrappedJdk(newest_jdk, ["sh", "-c", chroot, "sh"]), "Puppet")
    assert "that is no link" in jvm.attach("heapViewer", status=1).stderr


def test_a_jvm_on_musl_is_told_what_it_needs(newest_jdk, launch):
    """The command knows such a JVM by the name of its loader, which here is an empty library."""
    loader = "/mnt/opt/ld-musl-x86_64.so.1"
    musl = f"cc -shared -xc /dev/null -o {loader} && LD_PRELOAD={loader}"
    jvm = launch(WrappedJdk(newest_jdk, ["sh", "-c", f'{musl} exec "$@"', "sh"]), "Puppet")
    assert "Copy lib/ of the release archive for musl" in jvm.attach("heapViewer", status=1).stderr


@pytest.fixture
def public_directory():
    """A copy of the command and an agent that the user nobody can read, as a release has them."""
    top = Path(command("mktemp", "-d", "/tmp/installed.XXXXXX").stdout.strip())
    top.chmod(0o755)
    for directory, files in {
        "bin": [BUILD / "attach/jvmti-attach"],
        "lib": [library("gctest")],
        "classes": CLASSES.glob("Puppet*"),
    }.items():
        (top / directory).mkdir()
        for file in files:
            shutil.copy(file, top / directory)
    yield top
    shutil.rmtree(top)


class LowPortJdk(Jdk):
    """As systemd's AmbientCapabilities=CAP_NET_BIND_SERVICE, which closes most of /proc/PID."""

    def java(self, *args):
        capability = ["--inh-caps=+net_bind_service", "--ambient-caps=+net_bind_service"]
        return [*map(str, [*args[0], *AS_NOBODY, *capability, self.tool("java"), *args[1:]])]


def test_a_service_with_a_capability(launch, public_directory):
    jdk, classes = LowPortJdk(build_jdk().home), public_directory / "classes"

    def as_nobody(jvm, *args, status=0):
        program = public_directory / "bin/jvmti-attach"
        return command(
            *AS_NOBODY, program, jvm.pid, *args, status=status, cwd="/", env={"PATH": os.defpath}
        )

    jvm = launch(jdk, [], "-cp", classes, "Puppet")
    as_nobody(jvm, "gctest", "quiet")
    assert "gctest: running" in as_nobody(jvm, "status").stdout
    assert "GC pauses" in jvm.attach("gctest", "stop").stdout

    # Root's directory is closed to the JVM, although both see it.
    jvm.attach("heapViewer", "file=heap.json")
    assert len(records(Path("heap.json"))) == 1

    private = launch(jdk, ["unshare", "--mount"], "-cp", classes, "Puppet")
    assert "run this as root" in as_nobody(private, "gctest", status=1).stderr
    assert (
        "belongs to another user, root"
        in as_nobody(launch(build_jdk(), "Puppet"), "gctest", status=1).stderr
    )
