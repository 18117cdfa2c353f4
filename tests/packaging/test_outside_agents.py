"""Agents of other people's, built with pkg-config against the libraries as they are installed."""

import os
from pathlib import Path

import pytest
from harness import BUILD, ROOT, command

# The sources of commit 5400d7e. They stand for agents that others wrote then: never update them.
RELEASED = ROOT / "tests/packaging/released"
STRICT = ["-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror"]
SHARED = ["-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,defs"]


@pytest.fixture(scope="module")
def pkg_config(tmp_path_factory):
    """Installs the build in a scratch directory, and gives a pkg-config that looks there."""
    root = tmp_path_factory.mktemp("installed")
    command("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    (found,) = root.rglob("agent_util.pc")
    prefix = found.read_text().splitlines()[0].replace("prefix=", f"prefix={root}")
    env = {**os.environ, "PKG_CONFIG_LIBDIR": str(found.parent)}
    return lambda *args: command(
        "pkg-config", f"--define-variable={prefix}", *args, env=env
    ).stdout.split()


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
