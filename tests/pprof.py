"""Reads profiles with Go's pprof."""

import re
from functools import cache

from harness import ROOT, command


@cache
def program():
    return command(ROOT / "scripts/install-pprof").stdout.strip()


def run(*args):
    """Its output. It must have nothing to say of the file."""
    result = command(program(), *args)
    assert re.sub(r"(Focus|TagFocus) expression matched no samples\n", "", result.stderr) == ""
    return result.stdout


def top(*args):
    """Each row's flat and cumulative amount by its name, in the order of the rows."""
    text = run("-top", "-nodefraction=0", "-nodecount=100000", *args)
    rows = re.findall(r"^ *(-?[\d.]+)\w* +\S+% +\S+% +(-?[\d.]+)\w* +\S+% +(.*)", text, re.M)
    return {name: (float(flat), float(whole)) for flat, whole, name in rows}


def measures(path):
    """As in "samples/count cpu/nanoseconds[dflt]"."""
    return re.search(r"^Samples:\n(.*)", run("-raw", path), re.M)[1]
