import gzip
from pathlib import Path

import pytest
from harness import command
from traces import ETRACE

NAMES = """\
C 0x1 java/lang/Thread 0x0
C 0x2 Node 0x0
F I 0x5 next 0x2 Node LNode;
F S 0x6 list 0x2 Node LNode;
F I 0x7 size 0x2 Node I
N 0xa 0x2 Node main ()V S
N 0xb 0x2 Node <init> ()V I
N 0xc 0x2 Node <b>&drop ()V S
S 0xa 0x2 0x1 LNode; 0
S 0xa 0x2 0x2 LNode; 1
S 0xc 0x2 0x3 LNode; 0
E 0x2 Node
C 0x3 Other 0x0
F I 0x8 other 0x3 Other LNode;
"""
GOOD = """\
I 1 178 Ljava/lang/Thread; 0 0 0
M a 0 1
N 2 10 LNode; 1 0 1
M b 2 1
E b 2 1
N 3 10 LNode; 1 0 1
M b 3 1
E b 3 1
U 0 2 3 5 1
U 0 0 2 6 1
A 4 18 [LNode; 2 2 1
U 0 4 3 1 1
M c 0 1
R 4 1
U 2 0 0 6 1
D 2 1
D 3 1
D 4 1
E c 0 1
E a 0 1
""".splitlines()


def etrace(*args, lines=GOOD, status=0, **kwargs):
    Path("t.names").write_text(NAMES)
    Path("t.trace").write_text("".join(line + "\n" for line in lines))
    result = command(ETRACE, *args, status=status, **kwargs)
    return result.stdout + result.stderr


@pytest.mark.quick
def test_a_good_trace_passes():
    assert "properties 1 to 12 hold: 20 records, 4 objects, 3 deaths" in etrace("check", "t.trace")
    canonical = "".join(line + "\n" for line in GOOD if line[0] != "R")
    assert "1 to 11 hold" in etrace("check", "--names", "t.names", "-", input=canonical)


# The line to replace, what replaces it, the property that breaks, and the first bad line.
@pytest.mark.parametrize(
    "line, text, broken, bad_line",
    [
        (4, "Q b 2 1", 1, 4),
        (4, "M b 2", 1, 4),
        (4, "M b 2 1 1", 1, 4),
        (4, "M B 2 1", 1, 4),
        (4, "M b 02 1", 1, 4),
        (4, "M b 2 1\r", 1, 4),
        (3, "N 2 10 Node 1 0 1", 1, 3),
        (3, "N 2 10 LNode; 1 1 1", 1, 3),
        (6, "N 2 10 LNode; 1 0 1", 2, 6),
        (9, "U 0 2 9 5 1", 2, 9),
        (4, "M b 2 9", 2, 4),
        (17, "D 2 1", 2, 17),
        (20, "R 2 1", 3, 20),
        (3, "I 2 10 LNode; 0 0 0", 4, 3),
        (3, "N 2 14 LNode; 1 0 1", 4, 3),
        (6, "N 3 18 LNode; 1 0 1", 4, 6),
        (12, "A 5 10 [LNode; 2 3 1", 4, 12),
        (5, "E a 0 1", 5, 5),
        (8, "E b 2 1", 5, 8),
        (14, "T a 0 4 1", 5, 14),
        (4, "M d 2 1", 6, 4),
        (4, "M b 0 1", 6, 4),
        (13, "M c 2 1", 6, 13),
        (3, "N 2 10 LNode; 9 0 1", 6, 3),
        (3, "N 2 10 LNode; 3 0 1", 6, 3),
        (3, "N 2 10 LOther; 1 0 1", 6, 3),
        (9, "U 0 2 3 9 1", 6, 9),
        (12, "U 0 4 3 2 1", 7, 12),
        (9, "U 0 2 3 7 1", 7, 9),
        (9, "U 0 2 3 8 1", 7, 9),
        (9, "U 0 2 3 6 1", 7, 9),
        (10, "U 0 0 2 5 1", 7, 10),
        (15, "U 3 0 0 6 1", 8, 15),
        (9, "U 3 2 3 5 1", 8, 9),
        (15, "R 2 1", 9, 16),
        (18, "# the array lives on", 9, 17),
        (5, "D 2 1", 10, 5),
        (19, "R 1 1", 11, 19),
        (14, "R 1 1", 12, 18),
    ],
)
@pytest.mark.quick
def test_damage_is_found(line, text, broken, bad_line):
    damaged = GOOD[: line - 1] + [text] + GOOD[line:]
    output = etrace("check", "t.trace", lines=damaged, status=1)
    assert output.startswith(f"t.trace:{bad_line}: property {broken}: ")


def test_a_file_that_is_cut_short_is_found():
    text = "\n".join(GOOD).encode()
    Path("cut.trace").write_bytes(text)
    Path("cut.trace.gz").write_bytes(gzip.compress(text + b"\n")[:-4])
    assert "middle of a line" in etrace("check", "--names=t.names", "cut.trace", status=1)
    assert "cut short" in etrace("check", "--names=t.names", "cut.trace.gz", status=1)


@pytest.mark.parametrize("action", ["check", "summary"])
def test_what_an_editor_leaves_is_named(action):
    for lines, message in [
        ([], "1: property 1: the file is empty"),
        (GOOD + [""], "21: property 1: the line is empty"),
        ([GOOD[0] + " "], "1: property 1: the line ends with a space"),
        ([GOOD[0] + "\r"], "1: property 1: the line ends with a carriage return"),
    ]:
        assert etrace(action, "t.trace", lines=lines, status=1) == f"t.trace:{message}\n"


@pytest.mark.parametrize(
    "args, message",
    [
        (["check"], "Usage:"),
        (["chek", "t.trace"], "Unknown command: chek"),
        (["check", "no.trace"], "Cannot read no.trace"),
        (["check", "-"], "give --names"),
        (["summary", "--page", "no/page", "t.trace"], "Cannot write no/page"),
    ],
)
def test_bad_usage(args, message):
    assert message in etrace(*args, status=2, input="")


@pytest.mark.quick
def test_summary():
    lines = GOOD[:13] + ["N 5 10 LNode; 3 0 1"] + GOOD[13:]
    output = etrace("summary", "--page", "page.html", "t.trace", lines=lines)
    rows = [" ".join(line.split()) for line in output.splitlines()]
    assert rows[:4] == [
        "21 records over 8 ticks",
        "Allocated: 5 objects, 448 bytes",
        "Live at the end: 2 objects, 392 bytes",
        "Live at the peak: 448 bytes",
    ]
    assert "48 3 2 4.0 LNode;" in rows
    assert "32 2 2 4.0 Node.main #1 LNode;" in rows
    assert rows[-4:] == ["1 0 0", "4 2 0", "16 1 0", "64 0 3"]
    page = Path("page.html").read_text()
    assert "Node.&#60;b>&#38;drop" in page and "<b>" not in page
    assert page.count("<figure>") == 3 and "<title>From 16 to below 64: 3 objects</title>" in page
    assert "http" not in page and "<script" not in page
