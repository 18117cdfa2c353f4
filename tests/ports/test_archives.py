"""The release archives, unpacked outside the checkout."""

import json
import os
import re
import shutil
import struct
from pathlib import Path

import pytest
from harness import AGENTS, BUILD, LIBRARIES, ROOT, agent, build_jdk, command
from platforms import unpacked

NAMES = {LIBRARIES.get(name, name) for name in AGENTS}
SESSIONS = "20000 LSample$Session;\n"


def libraries(top, pattern):
    found = sorted(top.glob(pattern))
    assert {path.stem.removeprefix("lib") for path in found} == NAMES
    assert (top / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    return found


def test_linux_runs_and_builds_from_its_archive(archives):
    top, jdk = unpacked("linux-x86_64", archives), build_jdk()
    libraries(top, "lib/*.so")
    env = {name: value for name, value in os.environ.items() if name != "AGENTS_BUILD"}
    assert SESSIONS in command(jdk.tool("java"), top / "scripts/Run.java", env=env).stdout
    include = [
        f"-I{top}/include/agent_util",
        f"-I{jdk.home}/include",
        f"-I{jdk.home}/include/linux",
    ]
    mine = [ROOT / "template/template.c", top / "lib/libagent_util.a"]
    command("cc", "-shared", "-fPIC", *include, *mine, "-lz", "-o", "libmine.so")
    assert "threads started" in jdk.run("-agentpath:./libmine.so", "Frames").stdout


def test_linux_builds_agents_by_the_archives_pkg_config_files(archives):
    top = shutil.copytree(unpacked("linux-x86_64", archives), Path("moved").resolve())
    jdk = build_jdk()
    for file in top.glob("lib/pkgconfig/*.pc"):
        assert not re.search(r"(=| |-I|-L|-isystem)/", file.read_text()), "an absolute path"

    # A project of new-agent finds a JDK by itself.
    env = {**os.environ, "PKG_CONFIG_LIBDIR": str(top / "lib/pkgconfig")}
    command(ROOT / "scripts/new-agent", "mine", "mine", "heapTracker")
    command("meson", "setup", "mine/build", "mine", "--wrap-mode=nofallback", env=env)
    command("meson", "test", "-C", "mine/build")

    shutil.copy(ROOT / "template/template.c", top / "mine.c")
    (lines,) = re.findall(r"^ln -s.*?(?=^```)", (top / "README.md").read_text(), re.M | re.S)
    command("sh", "-ec", lines, cwd=top, env={**os.environ, "JAVA_HOME": str(jdk.home)})
    assert "threads started" in jdk.run(f"-agentpath:{top}/libmine.so", "Frames").stdout


def test_an_archive_has_all_that_is_installed_for_an_agents_author(archives):
    top = unpacked("linux-x86_64", archives)
    places = {
        "/include/": "include",
        "/share/jvmti-agents/": "scripts",
        "/pkgconfig/": "lib/pkgconfig",
    }
    paths = json.loads(command("meson", "introspect", "--installed", BUILD).stdout).values()
    for installed, archived in places.items():
        names = [path.rpartition(installed)[2] for path in paths if installed in path]
        assert names and not [name for name in names if not (top / archived / name).exists()]


def test_an_archives_readme_has_every_agent_and_no_dead_link(archives):
    top = unpacked("linux-x86_64", archives)
    readme = (top / "README.md").read_text()
    assert all((top / path).exists() for path in re.findall(r"\]\(([^)#]*)", readme))
    assert all(f"| {name} |" in readme for name in set(AGENTS) - {"template"})


def test_windows_builds_an_agent_by_the_archives_pkg_config_files(windows):
    env = {**os.environ, "PKG_CONFIG_LIBDIR": str(windows.archive / "lib/pkgconfig")}
    jdk = f"--define-variable=jdk_home={build_jdk().home}"
    flags = command("pkg-config", jdk, "--cflags", "--libs", "agent_util", env=env).stdout.split()
    source = ROOT / "template/template.c"
    command("x86_64-w64-mingw32-gcc", "-shared", source, *flags, "-o", "mine.dll")
    assert "threads started" in windows.run("-agentpath:./mine.dll", "Frames").stdout


def test_windows_needs_only_system_libraries(windows):
    system = {"kernel32", "msvcrt", "advapi32", "shell32", "ws2_32"}
    for path in libraries(windows.archive, "bin/*.dll"):
        dump = command("x86_64-w64-mingw32-objdump", "-p", path).stdout
        assert set(re.findall(r"dll name: (\S+)\.dll", dump.lower())) <= system
        exports = re.findall(r"^\t\[ *\d+\] (\w+)$", dump, re.M)
        assert "Agent_OnLoad" in exports and all(re.match("Agent_|Java_", e) for e in exports)


def test_musl(archives):
    top = unpacked("linux-x86_64-musl", archives)
    for path in libraries(top, "lib/*.so"):
        assert re.findall(r"NEEDED.*\[(.*)\]", command("readelf", "-d", path).stdout) in (
            [],
            ["libc.so"],
        )
    build_jdk().run(agent("elephantTracks", "showFields=T:whichRecs=-RC:zip=T"), "PaperDeaths")
    command(top / "bin/etrace", "check", "elephantTracksOut.trace.gz")


def needed_by(image):
    """The libraries that a Mach-O file's LC_LOAD_DYLIB commands name."""
    at = 32
    for _ in range(struct.unpack_from("<I", image, 16)[0]):
        kind, size, name = struct.unpack_from("<III", image, at)
        if kind == 0xC:
            yield image[at + name : at + size].rstrip(b"\0").decode()
        at += size


@pytest.mark.parametrize("platform, cpu", [("macos-arm64", 0x100000C), ("macos-x86_64", 0x1000007)])
def test_macos_links(archives, platform, cpu):
    top = unpacked(platform, archives)
    for path in [*libraries(top, "lib/*.dylib"), top / "bin/etrace"]:
        image = path.read_bytes()
        magic, found, *_, flags = struct.unpack_from("<7I", image)
        assert (magic, found) == (0xFEEDFACF, cpu) and flags & 1  # no symbol is left undefined
        assert set(needed_by(image)) == {"/usr/lib/libSystem.B.dylib"}


@pytest.mark.parametrize("platform", ["windows", "arm"])
def test_elephantTracks_and_etrace(request, platform):
    jdk = request.getfixturevalue(platform)
    options = "outputFile=t:showFields=T:whichRecs=-RC:zip=T"
    assert jdk.run(agent("elephantTracks", options), "PaperDeaths").stderr.endswith("Completed.\n")
    command(jdk.tool("etrace"), "check", "t.trace.gz")
    ours = command(BUILD / "elephantTracks/etrace", "summary", "t.trace.gz")
    assert command(jdk.tool("etrace"), "summary", "t.trace.gz").stdout == ours.stdout
    assert "PaperDeaths" in Path("t.names").read_text()
