"""What the tests of agents that are built outside the checkout share."""

import os
import re

import pytest
from harness import BUILD, ROOT, command

ENTRY_POINTS = {"Agent_OnLoad", "Agent_OnAttach"}
NOTHING_INSTALLED = {**os.environ, "PKG_CONFIG_LIBDIR": "/nonexistent", "PKG_CONFIG_PATH": ""}

needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Installs the build in a scratch directory. Gives an environment where pkg-config finds it."""
    root = tmp_path_factory.mktemp("installed")
    command("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    (found,) = root.rglob("agent_util.pc")
    for file in found.parent.iterdir():
        file.write_text(file.read_text().replace("prefix=", f"prefix={root}", 1))
    return {**NOTHING_INSTALLED, "PKG_CONFIG_LIBDIR": str(found.parent)}


def shell_block(page, text):
    """The page's one block of shell commands that holds the text."""
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)
    (block,) = [block for block in blocks if text in block]
    return block


def exports(library):
    return set(command("nm", "--dynamic", "--defined-only", "-j", library).stdout.split())


def assert_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]*)", page.read_text())
    assert links and not [link for link in links if not (page.parent / link).exists()]
