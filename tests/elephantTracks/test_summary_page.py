"""The page of `etrace summary`, in Chromium and Firefox."""

import re
from pathlib import Path

import pytest
from harness import command
from traces import ETRACE

NAMES = """\
C 0x2 org/example/Shop 0x0
N 0xa 0x2 org/example/Shop <img>&amp ()V S
N 0xb 0x2 org/example/Shop main ()V S
S 0xa 0x2 0x1 Lorg/example/Shop$Order; 0
S 0xa 0x2 0x2 [[I 1
"""
BOX = "e.getBoundingClientRect().toJSON()"


def summarize(*options, without=""):
    """5,000 objects live for no time. One huge array lives from tick 1,000 to tick 4,000."""
    lines = []
    for i in range(1, 5001):
        lines += [f"N {i:x} 10 Lorg/example/Shop$Order; 1 0 1", f"D {i:x} 1"]
    calls = ["M a 0 1", "E a 0 1", "M b 0 1", "E b 0 1"] * 250
    lines += [*calls, "A ffff 40000000 [[I 2 1 1", *calls * 3, "D ffff 1", *calls]
    lines += ["A fffe 20 [Ljava/lang/String; 0 1 1"]
    Path("t.names").write_text(NAMES)
    Path("t.trace").write_text("".join(f"{line}\n" for line in lines if line[0] not in without))
    command(ETRACE, "summary", *options, "--page", "page.html", "t.trace")
    return "page.html"


def test_the_peak_and_the_names(page):
    page.open(summarize())
    origin = "elephantTracks · org.example.Shop · 15,003 records of the kinds ADEMN · 5,000 ticks."
    assert page.each("small", "e.textContent")[0].startswith(origin)
    (overview,) = page.each("p", "e.textContent")
    assert "1,073,741,824 live bytes, at tick 1,000 of 5,000, with 1,073,821,824 bytes" in overview
    plot, (peak,) = page.each("figure", BOX)[0], page.each(".peak", BOX)
    assert (peak["x"] - plot["x"]) / plot["width"] == pytest.approx(0.2, abs=0.005)
    assert [row[-1] for row in page.rows()] == [
        "int[][]",
        "org.example.Shop$Order",
        "java.lang.String[]",
        "int[][] in org.example.Shop.<img>&amp, site 2",
        "org.example.Shop$Order in org.example.Shop.<img>&amp, site 1",
        "(made by the JVM)",
    ]


def test_a_cut_table_sums_the_rest(page):
    page.open(summarize("--max", "1"))
    rest = ["80,032", "5,001", "5,000", "0.0"]
    assert page.rows()[1::2] == [
        [*rest, "Not listed: 2 types. --max 3 lists all."],
        [*rest, "Not listed: 2 sites. --max 3 lists all."],
    ]


@pytest.mark.parametrize("width", [390, 1000])
def test_it_is_legible(page, width):
    page.open(summarize(), width=width)
    assert page.value("document.documentElement.scrollWidth") <= width
    assert min(box["width"] for box in page.each("td:last-child", BOX)) > 300

    texts = [box for box in page.each("svg text", BOX) if box["width"]]
    assert len(texts) > 25 and min(box["height"] for box in texts) >= 12
    for i, a in enumerate(texts):
        assert 0 <= a["left"] and a["right"] <= width
        for b in texts[:i]:
            beside = a["left"] >= b["right"] or b["left"] >= a["right"]
            assert beside or a["top"] >= b["bottom"] or b["top"] >= a["bottom"]

    bars = page.each("rect", "[e.textContent, e.getBBox().height]")
    assert ["From 1k to below 4k: 1 object", 3] in bars
    assert ["From 1 to below 4: 0 objects", 0] in bars
    assert page.each("li", "e.textContent") == [text for text, _ in bars]


@pytest.mark.parametrize("without, plots", [("M", 3), ("D", 1), ("ME", 1), ("MED", 0)])
def test_missing_records_are_named(without, plots):
    text = Path(summarize(without=without)).read_text()
    assert re.findall(r"The trace has no (.) records", text) == [*without]
    assert text.count("<figure>") == plots
    output = command(ETRACE, "summary", "t.trace").stdout
    assert re.findall(r"The trace has no (.) records", output) == [*without]


@pytest.mark.parametrize("name", ["t.trace", "t.names", "link"])
def test_a_page_replaces_only_a_page(name):
    summarize()
    summarize()
    Path("link").symlink_to("t.trace")
    before = Path(name).read_bytes()
    error = command(ETRACE, "summary", "--page", name, "t.trace", status=2).stderr
    assert "which is not a web page" in error and Path(name).read_bytes() == before
