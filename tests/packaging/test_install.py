"""Builds of the last commit, installed outside the checkout."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, CLASSES, ROOT, command
from kits import needs_git, shell_block

QUICK = ["--buildtype=plain", "-Dtests=disabled", "-Dsamples=false"]
CLASSIC = ROOT / "tests/native/classic.c"
GIT_URL = ROOT.as_uri()


def use_both(jdk):
    """A shell command that runs heapViewer and mtrace by name."""
    agents = "-agentlib:heapViewer -agentlib:mtrace=include=LiveHeap"
    return f"{jdk.tool('java')} {agents} -cp {CLASSES} LiveHeap"


def assert_both_ran(output):
    assert "     100000 LLiveHeap$Chain;\n" in output
    assert "Class LiveHeap$Chain 100000 calls\n" in output


def as_root_in_a_copy_of_the_system(script):
    """Whatever the script installs goes with its mount namespace."""
    if os.geteuid() != 0 or command("unshare", "--mount", "true", status=None).returncode != 0:
        pytest.skip("installing for the whole system needs root and a mount namespace")
    Path("layers").mkdir()
    overlay = """
        mount -t tmpfs none layers
        for top in usr etc var; do
            mkdir layers/$top layers/$top.work
            dirs=lowerdir=/$top,upperdir=layers/$top,workdir=layers/$top.work
            mount -t overlay -o $dirs none /$top
        done
        unset LD_LIBRARY_PATH
    """
    return command("unshare", "--mount", "sh", "-ec", overlay + script).stdout


@needs_git
def test_a_debian_package(newest_jdk):
    command("git", "clone", GIT_URL, "clone")
    env = {**os.environ, "DEB_BUILD_OPTIONS": "noopt nostrip nocheck"}
    env |= {"DEB_CFLAGS_APPEND": "-g0", "DPKG_DEB_COMPRESSOR_TYPE": "none"}  # both take long
    command("dpkg-buildpackage", "--build=binary", "--no-sign", cwd="clone", env=env)
    shutil.rmtree("clone")
    script = f"""
        dpkg -i jvmti-agents_*.deb && jvmti-attach --help && {use_both(newest_jdk)}
        pkg-config --cflags agent_allocations >cflags
        pkg-config --variable=jdk_home agent_instrument >jdk_home
        '{ROOT}/scripts/new-agent' mine mine heapTracker
        meson setup mine/build mine --buildtype=plain --wrap-mode=nofallback
        meson test -C mine/build
    """
    assert_both_ran(as_root_in_a_copy_of_the_system(script))
    assert Path("jdk_home").read_text() == "/usr/lib/jvm/default-java\n"
    assert set(re.findall(r"/jvm/([^/]*)", Path("cflags").read_text())) == {"default-java"}


@pytest.mark.quick
def test_the_manual_names_what_the_package_build_needs():
    needed = re.findall(r"Build-Depends:(.*?)\n\S", (ROOT / "debian/control").read_text(), re.S)[0]
    packages = {item.split()[0].removesuffix("-compat") for item in needed.split(",")}
    assert packages <= set(shell_block(ROOT / "docs/install.md", "dpkg-buildpackage").split())


@needs_git
def test_an_archive_installs_in_a_private_prefix_and_for_the_whole_system(newest_jdk, launch):
    """One test, so that one build serves both."""
    prefix = Path("prefix").resolve()
    command("git", "clone", GIT_URL, "clone")
    command("meson", "setup", "clone/build", "clone", *QUICK)
    command("meson", "dist", "-C", "clone/build", "--no-tests")
    command("tar", "xf", *Path("clone/build/meson-dist").glob("*.tar.xz"))
    (source,) = Path().glob("jvmti-agents-*")
    shutil.rmtree("clone")
    Path("work").mkdir()
    command("meson", "setup", "work/build", source.rename("work/source"), *QUICK)
    options = json.loads(command("meson", "introspect", "--buildoptions", "work/build").stdout)
    defaults = [f"--{o['name']}={o['value']}" for o in options if o["name"] in ("prefix", "libdir")]

    command("meson", "configure", "work/build", f"--prefix={prefix}", "--libdir=lib")
    command("meson", "install", "-C", "work/build")
    Path("work").rename("out of reach")
    assert_a_private_prefix_works(prefix, newest_jdk, launch)

    Path("out of reach").rename("work")
    command("meson", "configure", "work/build", *defaults)
    script = f"""
        meson install -C work/build && ldconfig
        rm -r work prefix
        {use_both(newest_jdk)}
    """
    assert_both_ran(as_root_in_a_copy_of_the_system(script))


def assert_a_private_prefix_works(prefix, newest_jdk, launch):
    env = {**os.environ, "LD_LIBRARY_PATH": f"{prefix}/lib"}
    env.pop("AGENTS_BUILD", None)
    assert_both_ran(command("sh", "-c", use_both(newest_jdk), env=env).stdout)
    jvm = launch(newest_jdk, "Puppet")
    output = command(prefix / "bin/jvmti-attach", jvm.pid, "heapViewer", env=env).stdout
    assert output.startswith("Heap View")
    manual = (prefix / "share/man/man1/jvmti-attach.1").read_text()
    sections = dict(section.split("\n", 1) for section in manual.split(".SS ")[1:])
    assert "period=TIME" in sections["Every agent"] and "period=" not in sections["heapTracker"]
    assert "stackMemory=SIZE" in sections["heapTracker"] and "file=PAGE.html" in sections["triage"]
    assert (prefix / "share/bash-completion/completions/jvmti-attach").exists()
    newest_jdk.run("-agentlib:ElephantTracks=showFields=T:whichRecs=-RC", "PaperDeaths", env=env)
    command(prefix / "bin/etrace", "check", "elephantTracksOut.trace")

    env["PKG_CONFIG_PATH"] = f"{prefix}/lib/pkgconfig"
    flags = command("pkg-config", "--cflags", "--libs", "agent_util", env=env).stdout.split()
    strict = ["-shared", "-fPIC", "-Wall", "-Werror", "-Wl,-z,defs"]
    command("cc", *strict, ROOT / "template/template.c", *flags, "-o", "libtemplate.so")
    assert "threads started" in newest_jdk.run("-agentpath:./libtemplate.so", "Frames").stdout
    command("c++", *strict, "-xc++", CLASSIC, "-xnone", *flags, "-o", "libclassic.so")
    assert newest_jdk.run("-agentpath:./libclassic.so=p", "Frames").stdout == "[p:1 ]\nOK\n"


@needs_git
def test_as_a_subproject(newest_jdk):
    Path("subprojects").mkdir()
    Path("subprojects/jvmti-agents.wrap").write_text(
        f"[wrap-git]\nurl = {GIT_URL}\nrevision = head\n[provide]\ndependency_names = agent_util\n"
    )
    Path("meson.build").write_text(
        "project('mine', 'c')\n"
        "shared_library('mine', 'template.c', dependencies: dependency('agent_util'))\n"
    )
    shutil.copy(ROOT / "template/template.c", ".")
    command("meson", "setup", "build", "--force-fallback-for=agent_util")
    command("ninja", "-C", "build")
    assert "threads started" in newest_jdk.run("-agentpath:build/libmine.so", "Frames").stdout


def test_a_classic_agent(jdk):
    shutil.copy(BUILD / "tests/native/libclassic.so", ".")
    shutil.copy(BUILD / "template/sample.jar", "classic.jar")  # the only place with a Sample
    assert jdk.run("-agentpath:./libclassic.so=p.Foo,q", "Sample").stdout == "[p.Foo:1 q:0 ]\n"
    error = jdk.run("-agentpath:./libclassic.so=fail", "Frames", status=3).stderr
    assert error == "ERROR: JVMTI: 112(JVMTI_ERROR_WRONG_PHASE): asked to\n"
