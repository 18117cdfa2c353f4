"""Agents of other people's, built with pkg-config against the libraries as they are installed."""

import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, command
from kits import ENTRY_POINTS, exports, installed, shell_block  # noqa: F401

# The sources of commit 5400d7e. They stand for agents that others wrote then: never update them.
RELEASED = ROOT / "tests/packaging/released"
STRICT = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"]
SHARED = ["-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,defs"]


@pytest.fixture
def pkg_config(installed):  # noqa: F811
    return lambda *args: command("pkg-config", *args, env=installed).stdout.split()


def build(compiler, sources, flags):
    command(compiler, *STRICT, *SHARED, *sources, *flags, "-o", "libmine.so")
    return "-agentpath:./libmine.so"


@pytest.mark.quick
def test_the_released_template(jdk, pkg_config, launch):
    mine = build(
        "cc", RELEASED.glob("template/*.c"), pkg_config("--cflags", "--libs", "agent_util")
    )
    output = jdk.run(f"{mine}=limit=99", "Crowd", "platform", 30, 1).stdout
    assert output.count("Started crowd\n") == 30 and output.endswith(" threads started\n")
    told = launch(jdk, "Puppet").attach(str(Path("libmine.so").resolve()), "duration=1ms").stdout
    assert told.endswith(" threads started\n")


@pytest.mark.quick
def test_the_released_heapViewer(jdk, pkg_config):
    flags = pkg_config("--cflags", "--libs", "agent_util")
    mine = build("cc", RELEASED.glob("heapViewer/*.c"), flags)
    assert "     100000 LLiveHeap$Chain;\n" in jdk.run(mine, "LiveHeap").stdout


@pytest.mark.quick
@pytest.mark.every_jdk
def test_an_agent_with_a_hook(jdk, pkg_config):
    tool = [
        pkg_config(f"--variable={v}", "agent_instrument")[0] for v in ("embed_hook", "jdk_home")
    ]
    command(*tool, "hook.c", ROOT / "minst/Hook.java")
    flags = pkg_config("--cflags", "--libs", "agent_instrument")
    mine = build("cc", ["hook.c", *ROOT.glob("minst/*.c")], flags)
    output = jdk.run(f"{mine}=include=Frames.main", "Frames").stdout
    assert output.count("Reached method entry: Frames.main()\n") == 1


def test_the_rewriter_alone_from_cpp(pkg_config):
    Path("main.cc").write_text(
        "#include <classfile.h>\n"
        "int main() {\n"
        "    classfile_probes probes{};\n"
        "    classfile_bytes out;\n"
        '    return classfile_rewrite((const uint8_t *)"junk", 4, &probes, &out) ? 1 : 42;\n'
        "}\n"
    )
    flags = pkg_config("--cflags", "--libs", "agent_classfile")
    command("c++", "-std=c++17", *STRICT, "main.cc", *flags)
    command("./a.out", status=42)


def test_every_header_works_from_cpp(pkg_config):
    flags = ["-std=c++17", *STRICT, *pkg_config("--cflags", "agent_instrument")]
    directory = Path(*pkg_config("--variable=includedir", "agent_util"), "agent_util")
    headers = sorted(directory.glob("*.h"))
    assert {"agent.h", "instrument.h", "classfile.h"} <= {header.name for header in headers}
    for header in headers:
        command("c++", *flags, "-fsyntax-only", "-xc++", header)

    # A function that was declared without C linkage cannot be declared again with it.
    includes = "".join(f"#include <{header.name}>\n" for header in headers)
    Path("all.c").write_text(includes)
    command("cc", *flags[1:], "-fsyntax-only", "-aux-info", "declared", "all.c")
    lines = [line for line in Path("declared").read_text().splitlines() if str(directory) in line]
    names = [line.split(" (")[0].split()[-1].lstrip("*") for line in lines if "*/ extern " in line]
    assert {"agent_load", "instrument_rewrite", "classfile_call"} <= set(names)
    again = "".join(f'extern "C" decltype({name}) {name};\n' for name in names)
    Path("all.cc").write_text(includes + again)
    command("c++", *flags, "-fsyntax-only", "all.cc")


def test_every_public_header_is_installed(pkg_config):
    directory = Path(*pkg_config("--variable=includedir", "agent_util"), "agent_util")
    public = {header.name for header in ROOT.glob("agent_util/include/*.h")}
    public |= {"allocations.h", "classfile.h", "instrument.h", "watch.h"}
    assert {header.name for header in directory.glob("*.h")} == public


def test_a_users_header_comes_before_ours_of_the_same_name(pkg_config):
    Path("mine").mkdir()
    for name in "bytes", "pool":
        Path(f"mine/{name}.h").write_text(f"enum {{ MY_{name} }};\n")
    Path("main.c").write_text(
        "#include <bytes.h>\n#include <pool.h>\n#include <classfile/pool.h>\n"
        "int both = MY_bytes + MY_pool + TAG_UTF8;\n"
    )
    flags = pkg_config("--cflags", "agent_allocations")
    command("cc", *STRICT, *flags, "-Imine", "-fsyntax-only", "main.c")


def test_a_variable_chooses_the_jdk(pkg_config):
    flags = pkg_config("--define-variable=jdk_home=/other", "--cflags", "agent_allocations")
    jdk_flags = [flag for flag in flags if "agent_util" not in flag]
    assert jdk_flags == ["-isystem/other/include", "-isystem/other/include/linux"]


@pytest.mark.parametrize(
    "origin, library",
    [
        ("template", "agent_util"),
        ("minst", "agent_instrument"),
        ("heapTracker", "agent_allocations"),
    ],
)
def test_the_manuals_cc_lines_export_only_entry_points(
    newest_jdk, installed, origin, library  # noqa: F811
):
    shutil.copytree(ROOT / origin, ".", dirs_exist_ok=True)
    Path("mine.c").write_text(f'#include "{origin}.c"\nint not_static(void) {{ return 0; }}\n')
    others = [path.name for path in Path().glob("*.c") if path.stem not in (origin, "mine")]
    lines = shell_block(ROOT / "docs/install.md", f"--libs {library}")
    command("sh", "-ec", re.sub(r"\bmine\.c", " ".join(["mine.c", *others]), lines), env=installed)
    assert exports("libmine.so") == ENTRY_POINTS
    assert newest_jdk.run("-agentpath:./libmine.so=help").stdout.startswith(f"{origin}: ")
