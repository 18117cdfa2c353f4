"""The release archives, unpacked outside the checkout."""

import os
import re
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
