"""JDKs for other platforms, under wine and qemu, with the agents of a release archive."""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from harness import CLASSES, ROOT, Jdk, LiveJvm, build_jdk, command

# Every Windows process needs the page at 0x7ffe0000, and Debian's wine does not reserve that page.
# Linux puts the C heap of a process at a random address, which now and then covers the page. The
# process then fails to start, with Windows error 1359. Child processes inherit this setting.
FIXED_ADDRESSES = ["setarch", "--addr-no-randomize"]


def unpacked(platform, directory):
    """Makes the platform's archive and unpacks it, once for all the workers."""
    with open(directory / f"{platform}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / platform).exists():
            archive = command(ROOT / "scripts/release", directory, platform).stdout.strip()
            shutil.unpack_archive(archive, directory / platform)
    (top,) = (directory / platform).iterdir()
    return top


class ForeignJdk(Jdk):
    """Takes the arguments that a test gives for this machine's build."""

    def __init__(self, platform, archives, scratch):
        self.archive, self.scratch = unpacked(platform, archives), scratch
        self.real_home = Path(
            command(ROOT / "scripts/install-platform", "--jdk", platform).stdout.strip()
        )
        super().__init__(scratch / "jdk")
        (self.home / "bin").mkdir(parents=True)
        (self.home / "bin/javac").symlink_to(build_jdk().tool("javac"))

    def launch(self, directory, *args, **kwargs):
        return ForeignJvm(self, directory, *args, **kwargs)

    def wrap(self, name, line):
        self.tool(name).write_text(f'#!/bin/sh\nexec {line} "$@"\n')
        self.tool(name).chmod(0o755)

    def translate(self, argument):
        built = r"(?<=^-agentpath:)[^=]*/lib(\w+)\.so"
        return re.sub(built, lambda found: str(self.library(found[1])), str(argument))

    def java(self, *args):
        return super().java("-Xmx512m", *map(self.translate, args))


class ArmJdk(ForeignJdk):
    launch_flags = []

    def __init__(self, archives, scratch):
        super().__init__("linux-aarch64", archives, scratch)
        # The plainest processor is the quickest to emulate.
        qemu = f"qemu-aarch64-static -cpu cortex-a72 -L '{self.real_home.parents[3]}'"
        self.wrap("java", f"{qemu} '{self.real_home}/bin/java'")
        for name in "etrace", "jvmti-attach":
            self.wrap(name, f"{qemu} '{self.archive}/bin/{name}'")

    def library(self, name):
        return self.archive / f"lib/lib{name}.so"

    def attach_command(self, jvm, name, options):
        return [self.tool("jvmti-attach"), jvm.pid, self.library(name), options]


class WindowsJdk(ForeignJdk):
    def __init__(self, archives, scratch):
        super().__init__("windows-x86_64", archives, scratch)
        self.settings = {
            "WINEPREFIX": str(scratch / "wine"),
            "WINEDEBUG": "-all",
            # Each JVM would wait ten seconds for Explorer to start without a display, and
            # another second for dbghelp, which only names the frames in a crash log.
            "WINEDLLOVERRIDES": "explorer.exe,dbghelp=d",
            "LC_ALL": "C.UTF-8",
            "JAVA_HOME": f"Z:{self.real_home}",  # for jcmd
        }
        parent, source = scratch / "parent.exe", ROOT / "tests/ports/parent.c"
        command("x86_64-w64-mingw32-gcc", "-Wall", "-Werror", source, "-o", parent)
        settings = " ".join(f"'{k}={v}'" for k, v in self.settings.items())
        self.wine = f"env {settings} {' '.join(FIXED_ADDRESSES)} wine '{parent}'"
        # Or else the JVM warns that wine has no processor groups.
        self.wrap("java", f"{self.wine} '{self.real_home}/bin/java.exe' -XX:-PrintWarnings")
        for name in "etrace", "jvmti-attach":
            self.wrap(name, f"{self.wine} '{self.archive}/bin/{name}.exe'")
        (scratch / "wine").mkdir()
        self.serve("wineserver", "--persistent=120")
        self.serve("wineboot", "--init")
        command(self.tool("javac"), "-d", scratch / "peek", ROOT / "tests/ports/NoPeeking.java")
        with ZipFile(scratch / "peek.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: NoPeeking\n")
            for path in (scratch / "peek").iterdir():
                jar.write(path, path.name)
        self.input_flag = f"-javaagent:{scratch}/peek.jar"
        self.launch_flags = [self.input_flag, "-Xlog:gc=off:file=pid-%p"]  # wine has its own ids

    def wrap(self, name, line):
        """Wine starts helpers that outlive a program. They would hold its pipes open."""
        super().wrap(name, line)
        self.tool(name).write_text(
            f'#!/bin/sh\n[ -p /dev/stderr ] || exec {line} "$@"\n'
            f"to='{self.scratch}'/output.$$\n"
            f'{line} "$@" >"$to.1" 2>"$to.2"\n'
            'status=$?; cat "$to.1"; cat "$to.2" >&2; rm "$to".?; exit $status\n'
        )

    def serve(self, *args):
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run([*FIXED_ADDRESSES, *args], env={**os.environ, **self.settings}, **quiet)

    def library(self, name):
        return self.archive / f"bin/{name}.dll"

    def run(self, *args, **kwargs):
        """Under wine, Java cannot read /dev/null."""
        flags = [self.input_flag] if kwargs.get("input") else []
        return super().run(*flags, *args, **{"input": "", **kwargs})

    def translate(self, argument):
        argument = super().translate(argument)
        is_class_path = argument.startswith(f"{CLASSES}:") or argument.endswith(f":{CLASSES}")
        return argument.replace(":", ";") if is_class_path and argument[0] != "-" else argument

    def attach_command(self, jvm, name, options):
        (mark,) = jvm.directory.glob("pid-*")
        return [self.tool("jvmti-attach"), mark.name[4:], self.library(name), options]

    def close(self):
        self.serve("wineserver", "--kill")  # that of this prefix alone
        self.serve("wineserver", "--wait")
        shutil.rmtree(self.scratch / "wine")


class ForeignJvm(LiveJvm):
    def __init__(self, jdk, directory, *args, **kwargs):
        super().__init__(jdk, directory, *jdk.launch_flags, *args, **kwargs)

    def attach_command(self, name, options=""):
        return list(map(str, self.jdk.attach_command(self, name, options)))


@pytest.fixture(scope="session")
def archives(tmp_path_factory):
    """A directory that the workers share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def windows(archives, tmp_path_factory):
    jdk = WindowsJdk(archives, tmp_path_factory.mktemp("windows"))
    yield jdk
    jdk.close()


@pytest.fixture(scope="session")
def arm(archives, tmp_path_factory):
    return ArmJdk(archives, tmp_path_factory.mktemp("arm"))
