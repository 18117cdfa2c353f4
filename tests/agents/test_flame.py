"""The flame graph page, in Chromium and Firefox."""

import runpy
from pathlib import Path

import pytest
from browser import BACKSPACE, DOWN, ENTER, ESCAPE, LEFT, RIGHT, ROW, TAB, UP
from harness import BUILD, ODD_NAME, ROOT, agent, command

HOSTILE = "<!--<script><img src=x onerror=alert(1)>&amp"
MATCH = "#eb9cf7"
COMPARE = ROOT / "scripts/compare.py"
# What the release at commit 5400d7e wrote for the options of sample() below.
RELEASED = ROOT / "tests/packaging/released/allocated.html"
SMALL = {
    "A.main;A.read:1;A.lex:7": 50,
    "A.main;A.write;A.lex:8": 30,
    "A.main;A.write": 19,
    "B.run": 1,
}
ENCODE = "152.89 MiB = 160,320,000 bytes"
RENDER = "38.45 MiB = 40,320,000 bytes"


def draw(jdk, options, *program, file="out.html"):
    jdk.run("-Xmx256m", agent("heapTracker", f"file={file},{options}"), *program)
    return file


def sample(jdk, include="Sample.render;Sample.encode", file="out.html"):
    program = ["-cp", BUILD / "heapTracker/sample.jar", "Sample"]
    return draw(jdk, f"allocated,include={include}", *program, file=file)


def collapsed(stacks, file="stacks.collapsed"):
    Path(file).write_text("".join(f"{stack} {weight}\n" for stack, weight in stacks.items()))
    return file


def page_of(stacks, file="out.html"):
    """A page of samples, for shapes that no program is sure to make."""
    names, nodes, known = ["all"], [0, 0, 0], {}
    for stack, weight in stacks.items():
        node = 0
        for name in stack.split(";"):
            if (node, name) not in known:
                known[node, name] = len(names)
                nodes += [node, len(names), 0]
                names.append(name)
            node = known[node, name]
        nodes[3 * node + 2] += weight
    script = runpy.run_path(str(COMPARE))
    empty = runpy.run_path(str(script["JOIN"]))["whole_page"]()
    profile = {"title": "CPU", "unit": "samples", "names": names, "nodes": nodes}
    Path(file).write_text(script["fill"](empty, "profile", profile), "utf-8")
    return file


def tint(page, label):
    (colour,) = {box["colour"] for box in page.value("drawn.boxes") if box.get("label") == label}
    red, _, blue = bytes.fromhex(colour[1:])
    return "red" if red > blue else "blue" if blue > red else "grey"


def test_tooltips_zoom_search_and_themes(newest_jdk, page):
    path = sample(newest_jdk)
    assert Path(path).stat().st_size < 40000
    page.open(path)
    whole = "191.35 MiB = 200,640,000 bytes"
    assert (page.driver.title, page["total"].text) == ("Allocated bytes", whole)
    assert page.tip(2, 0.5) == f"Sample.serve\n{whole} (100.00%)"
    assert page.tip(3, 0.79) == f"Sample.encode:23\n{ENCODE} (79.90%)"
    assert page.tip(3, 0.81) == f"Sample.render:19\n{RENDER} (20.10%)"
    assert page.tip(4, 0.81) == f"byte[]\n{RENDER} (20.10%)"
    assert page.tip(6, 0.5) is None

    page.click(3, 0.9)
    callers = ["all", "Sample.main", "Sample.serve"]
    assert page.value("drawn.labels") == [*callers, "Sample.render:19", "byte[]"]
    assert page.tip(3, 0.01).startswith("Sample.render:19")
    page.type(ESCAPE)
    assert page.tip().startswith("Sample.encode:23")  # though the mouse has not moved
    page.click(3, 0.9)
    page["reset"].click()
    assert page.tip(3, 0.01).startswith("Sample.encode:23")

    page.type("/", "RENDER")
    assert page["matched"].text == "Matched: 38.45 MiB (20.10%)"
    (marked,) = [box for box in page.value("drawn.boxes") if box["colour"] == MATCH]
    assert marked["y"] == 3 * ROW
    page.type(ESCAPE)
    assert page["matched"].text == ""
    page.type("sample.")  # three frames of each stack
    assert page["matched"].text == "Matched: 191.35 MiB (100.00%)"

    def colours():
        return page.value(
            "[getComputedStyle(document.body).backgroundColor, drawn.boxes[0].colour]"
        )

    page.open(path, width=1000)
    light = colours()
    page["theme"].click()
    dark = colours()
    assert (light[0], dark[0]) == ("rgb(255, 255, 255)", "rgb(21, 24, 28)") and light[1] != dark[1]
    page.open(path, width=1000, theme="dark")
    assert colours() == dark


@pytest.mark.parametrize("name", [None, HOSTILE])
def test_names_stay_text(newest_jdk, page, name):
    # The verifier allows a '<' in the name of a class, but not in that of a method.
    args = ["-Xverify:none", f"-Dname={name}"] if name else []
    options = "include=OddNames.main;java.lang.reflect.Array"
    draw(newest_jdk, options, *args, "OddNames")
    draw(newest_jdk, options, *args, "OddNames", file="<img src=x>.collapsed")
    command(COMPARE, "<img src=x>.collapsed", "out.html", "both.html")
    shown = f"{name or ODD_NAME}[]"
    for path in "out.html", "both.html":
        page.open(path)
        page.type("/", shown[:5], ENTER)
        tip = page.tip(len(page.value("drawn.labels")) - 1, 0.5)
        assert tip.startswith(f"{shown}\n112 bytes (")
        assert page.value("drawn.labels")[-1] == shown
        page.view("lines")
        assert shown in [row[-1] for row in page.rows()]
        assert page.each("img, h1", "e.id") == ["title"]
    assert tip.endswith("Growth: no change")  # so both formats spell it alike
    assert page["against"].text.startswith("Since <img src=x>.collapsed")


def test_an_empty_profile(newest_jdk, page):
    page.open(draw(newest_jdk, "include=NoSuchClass", "Frames"))
    assert page["total"].text == "Nothing was recorded"
    page.type(DOWN, DOWN, ENTER, BACKSPACE, "/", "x", ENTER)
    assert page["found"].text == "0 frames. Matched: 0 bytes (0.00%)"


def test_two_hundred_thousand_frames(newest_jdk, page):
    page.open(draw(newest_jdk, "depth=20,include=Branches.left;Branches.right", "Branches", 16))
    assert page.inside("state.frames.length") > 196000
    # The work follows the size of the window.
    assert 500 < page.value("drawn.boxes.length") < 5000
    assert page.value("document.querySelectorAll('*').length") < 100
    assert page["total"].text == "2 MiB = 2,097,152 bytes"
    page.click(8, 0.5)
    page.click(14, 0.5)
    assert page.tip(19, 0.5) == "int[]\n32 bytes (0.00%)"
    assert page.value("drawn.labels").count("int[]") == 16
    page.type(ESCAPE, "/", "[]")
    assert page["found"].text == "65,536 frames. Matched: 2 MiB (100.00%)"
    page.view("methods")
    assert page.rows() == [["2,097,152 (100.00%)", "2,097,152 (100.00%)", "int[]"]]
    page.view("reversed")
    page.type("/", "ft")
    assert page["found"].text == "2,000+ frames. Matched: 2 MiB (100.00%)"
    assert page.value("drawn.boxes.length") < 5000


def test_the_mouse_reaches_every_narrow_frame(page):
    page.open(page_of({"wide": 10**9, **{f"n{i};leaf{i}": 1 for i in range(3000)}}))
    assert page.tip(1, 0.997) == "3000 narrow frames\n3,000 samples (0.00%)"
    page.click(1, 0.997)
    bundles = [box for box in page.value("drawn.boxes") if box["y"] == ROW]
    assert min(box["width"] for box in bundles) >= 7
    page.click(1, 0.002)
    page.click(1, 0.002)
    assert page.value("drawn.labels") == ["all", "n0", "leaf0"]
    assert page.tip(2, 0.5) == "leaf0\n1 sample (0.00%)"

    # Every box that is two pixels wide is clicked, in every zoom that this leads to.
    reach = """(() => {
        const seen = new Set(), canvas = $("canvas"), graph = $("graph").getBoundingClientRect();
        for (const pending = [state.root]; pending.length;) {
            const zoomed = pending.pop(), depth = zoomed.depth + !(zoomed instanceof Bundle);
            state.rows = layOut(zoomed, graph.width);
            const hit = new Set();
            for (let x = 0; x < graph.width; x += 2)
                hit.add(frameAt({clientX: graph.left + x, clientY: graph.top + depth * ROW + 9}));
            for (const frame of hit)
                frame instanceof Bundle ? pending.push(frame) : frame && seen.add(frame.name);
        }
        return seen.size;
    })()"""
    assert page.inside(reach) == 3001


def test_search_steps_through_narrow_matches_and_follows_the_zoom(page):
    page.open(
        page_of({"a;wide": 10**6, "a;x;hit1": 3, "a;y;hit2": 2, "b": 10**5, "b;hit3": 10**5})
    )
    page.type("/", " Hit ")
    assert page["found"].text == "3 frames. Matched: 100,005 samples (8.33%)"
    assert [box["y"] for box in page.value("drawn.boxes") if box["colour"] == MATCH] == [
        2 * ROW
    ] * 2
    for button, name in (
        ("next", "hit1"),
        ("next", "hit2"),
        ("previous", "hit1"),
        ("previous", "hit3"),
    ):
        page[button].click()
        assert page.selected() == page.value("drawn.labels")[-1] == name
        assert page["position"].text == f"Frame {name[-1]} of 3."
    page["search"].send_keys(ENTER)
    assert page.selected() == "hit1"
    page.actions().key_down("\ue008").send_keys(ENTER).key_up("\ue008").perform()  # Shift
    page.type(" ")
    assert (page.selected(), page["position"].text) == ("hit3", "Frame 3 of 3.")
    page.type(BACKSPACE * 6, "hit1")  # which lies outside the match that is zoomed to
    assert page["found"].text == "1 frame. Matched: 3 samples (0.00%)"
    page.type(BACKSPACE)
    page.click(1, 0.9)
    assert page["found"].text == "1 frame. Matched: 100,000 samples (50.00% of the zoom)"
    page.type("/", " ")
    assert page["found"].text == ""


def test_the_keyboard_reaches_every_frame(page):
    page.open(page_of({"a;b": 10**6, "a;c": 10**5, "a;tiny;leaf": 1}))
    page.type("/", TAB)
    if page.value("document.activeElement.id") == "main":  # Firefox stops at what scrolls
        page.type(TAB)
    assert (page.value("document.activeElement.id"), page.selected()) == ("canvas", "all")
    path = [(DOWN, "a"), (DOWN, "b"), (LEFT, "b"), (RIGHT, "c"), (RIGHT, "tiny"), (DOWN, "leaf")]
    for key, name in *path, (UP, "tiny"), (LEFT, "c"):
        page.type(key)
        assert page.selected() == name and name in page.value("drawn.labels")
    page.type(BACKSPACE)
    assert page.value("drawn.labels") == ["all", "a", "b", "c"]
    page.type(DOWN, ENTER)
    assert page.value("drawn.labels") == ["all", "a", "b"]
    assert page["detail"].text == "b\n1,000,000 samples (90.91%)"
    page.type(ESCAPE, "/", "tiny", ENTER, DOWN)  # from the search to the graph
    assert (page.value("document.activeElement.id"), page.selected()) == ("canvas", "leaf")


def test_reversed(page):
    page.open(page_of({"main;read;lex": 50, "main;write;lex": 30, "main;write": 20}))
    page.view("reversed")
    assert page.tip(1, 0.5) == "lex\n80 samples (80.00%)"
    assert page.tip(2, 0.7) == "write\n30 samples (30.00%)"
    assert page.tip(2, 0.9) == "main\n20 samples (20.00%)"
    page.type("/", "write")
    assert page["found"].text == "2 frames. Matched: 50 samples (50.00%)"
    page.click(1, 0.5)
    assert page["found"].text == "1 frame. Matched: 30 samples (37.50% of the zoom)"


def test_tables(page):
    page.open(page_of({**SMALL, "A.main;A.write;A.write;A.make:3;int[]": 100}))
    page.view("methods")
    assert page.rows()[:4] == [
        ["100 (50.00%)", "100 (50.00%)", "A.make"],
        ["100 (50.00%)", "100 (50.00%)", "int[]"],
        ["80 (40.00%)", "80 (40.00%)", "A.lex"],
        ["19 (9.50%)", "149 (74.50%)", "A.write"],  # its recursion counts once
    ]
    page.driver.find_element("xpath", "//button[.='Total']").click()
    assert page.rows()[0] == ["0 (0.00%)", "199 (99.50%)", "A.main"]
    page.view("lines")
    page.type("/", "lex")
    assert [row[1:] for row in page.rows()] == [
        ["50 (25.00%)", "A.lex:7"],
        ["30 (15.00%)", "A.lex:8"],
    ]
    page.driver.find_element("xpath", "//button[.='A.lex:8']").click()
    assert page["found"].text == "1 frame. Matched: 30 samples (15.00%)"

    page.open(page_of({f"n{i}": 1 for i in range(250)}))
    page.view("methods")
    assert (page["count"].text, len(page.rows())) == ("200 of 250", 200)
    page["more"].click()
    assert (page["count"].text, len(page.rows())) == ("250 of 250", 250)


def test_scrolling(page):
    def stack(depth):
        return ";".join(f"f{i}" for i in range(depth))

    page.open(page_of({stack(20000): 2, stack(60) + ";short": 1}))
    page.inside("$('main').scrollTop = 1e9")
    page.settle()
    assert page.value("drawn.labels")[-1] == "f19999"
    header, canvas = page.each("header, canvas", "e.getBoundingClientRect().toJSON()")
    assert header["top"] == 0 and header["bottom"] <= canvas["top"] + 1

    page.inside(f"$('main').scrollTop = {55 * ROW}")
    page.click(61, 0.9)
    page.settle()
    assert page.value("drawn.labels")[-1] == "short"
    assert page.inside("$('main').scrollTop") == 55 * ROW
    assert page.tip(61, 0.1).startswith("short\n")
    page.view("reversed")
    assert page.tip(1, 0.1).startswith("f19999\n")


def test_a_phone(page):
    page.open(page_of({"org.example." + "Long" * 40 + ".name": 10**12, **SMALL}), width=390)
    page.compare(collapsed(SMALL))
    for view in "graph", "methods":
        page.view(view)
        assert max(page.each("body *", "e.getBoundingClientRect().right")) <= 390
        assert page.inside("$('main').scrollWidth <= $('main').clientWidth")
        assert page.inside("$('main').clientHeight") > 250


def test_a_comparison(page):
    before = {**SMALL, "A.main;A.write;A.lex:8": 10, "A.main;A.read:1;A.lex:7": 60, "C.gone": 110}
    del before["A.main;A.write"]
    page.open(page_of({**SMALL, "B.run": 100}))
    for baseline in collapsed({**before, "B.run": 100}), page_of(
        {**before, "B.run": 100}, "old.html"
    ):
        assert page.compare(baseline).startswith(f"Since {baseline}: −81 samples (−28.93%).")
        tints = [tint(page, name) for name in ("A.write", "A.read:1", "B.run")]
        assert tints == ["red", "blue", "grey"]
        assert page.tip(3, 0.8).endswith("Baseline: 10 samples. Growth: +20 samples (+200.00%)")
    page.view("reversed")
    assert page.tip(1, 0.99).endswith("Baseline: 0 samples. Growth: +19 samples (new)")
    page.view("methods")
    assert page.rows()[0] == ["+19", "+39", "19 (9.55%)", "49 (24.62%)", "A.write"]
    assert page.rows()[-1] == ["−110", "−110", "0 (0.00%)", "0 (0.00%)", "C.gone"]
    page.view("graph")
    page["swap"].click()
    assert tint(page, "C.gone") == "red"
    page["close"].click()
    assert page.tip(1, 0.1) == "B.run\n100 samples (50.25%)"

    page.compare(
        collapsed({stack: 3 * weight for stack, weight in {**SMALL, "B.run": 100}.items()})
    )
    assert tint(page, "B.run") == "blue"
    page["scaled"].click()
    assert tint(page, "B.run") == tint(page, "A.write") == "grey"


def test_a_released_page_is_a_baseline_and_can_be_compared(newest_jdk, page):
    page.open(sample(newest_jdk, include="Sample.render"))
    assert page.compare(RELEASED).startswith(f"Since allocated.html: −{ENCODE} (−79.90%)")
    assert (tint(page, "Sample.serve"), tint(page, "Sample.render:19")) == ("blue", "grey")

    command(COMPARE, sample(newest_jdk, "Sample.render", "old.collapsed"), RELEASED, "both.html")
    page.open("both.html")
    assert page.tip(3, 0.5).endswith(f"Growth: +{ENCODE} (new)")
    command(COMPARE, "old.collapsed", "old.collapsed", "both.html")
    page.open("both.html")
    assert (page["total"].text, tint(page, "byte[]")) == ("40,320,000", "grey")


def bad_baselines():
    Path("text").write_text("a;b 1\nTotal: many\n")
    Path("other").write_text("<!DOCTYPE html><p>Hello")
    return {
        "text": "line 2 is not a stack and a weight",
        "other": "it is a web page, but holds no whole profile",
    }


def test_a_bad_baseline_changes_nothing(page):
    page.open(page_of(SMALL))
    Path("damaged").write_text(RELEASED.read_text("utf-8").replace("[0,0,0,", "[0,0,0,9,0,0,"))
    more = {RELEASED: "it counts bytes, and this page samples", "damaged": "profile is damaged"}
    for path, message in {**bad_baselines(), **more}.items():
        assert page.compare(path).endswith(message)
        assert page.tip(2, 0.1) == "A.read:1\n50 samples (50.00%)"
    assert page.compare(collapsed(SMALL)).startswith("Since stacks.collapsed: no change")


def test_the_command_refuses_bad_input():
    later = page_of(SMALL)
    more = {RELEASED: "Cannot compare bytes with samples", "absent": "No such file"}
    for path, message in {**bad_baselines(), **more}.items():
        assert message in command(COMPARE, path, later, "both.html", status=1).stderr
    assert "would replace" in command(COMPARE, later, later, later, status=1).stderr
    assert not Path("both.html").exists()
