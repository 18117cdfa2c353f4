"""The flame graph page, in Chromium and Firefox."""

import html
import re
import runpy
import time
from calendar import timegm
from pathlib import Path

import pytest
from browser import BACKSPACE, DOWN, ENTER, ESCAPE, LEFT, RIGHT, ROW, TAB, UP
from harness import BUILD, ODD_NAME, ROOT, agent, command

HOSTILE = "<!--<script><img src=x onerror=alert(1)>&amp"
MATCH = "#eb9cf7"
COMPARE = ROOT / "scripts/compare.py"
# What the release at commit 5400d7e wrote for the options of sample() below.
RELEASED = ROOT / "tests/packaging/released/allocated.html"
# What the release at commit 74c6773 wrote for the exceptions of rounds() below, with no under=.
RELEASED_EXCEPTIONS = ROOT / "tests/packaging/released/exceptions.html"
SMALL = {
    "A.main;A.read:1;A.lex:7": 50,
    "A.main;A.write;A.lex:8": 30,
    "A.main;A.write": 19,
    "B.run": 1,
}
ENCODE = "152.89 MiB = 160,320,000 bytes"
RENDER = "38.45 MiB = 40,320,000 bytes"


WRITTEN = {}  # the files of each JVM's run, which serves every test and both browsers


def run_once(jdk, *args, **kwargs):
    if args not in WRITTEN:
        earlier = set(Path().iterdir())
        jdk.run("-Xmx256m", *args, **kwargs)
        WRITTEN[args] = {path: path.read_bytes() for path in set(Path().iterdir()) - earlier}
    for path, content in WRITTEN[args].items():
        path.write_bytes(content)


def draw(jdk, options, *program, file="out.html"):
    run_once(jdk, agent("heapTracker", f"file={file},{options}"), *program)
    return file


def rounds(jdk):
    """Nine rounds, and a page of each agent, which is named after the agent."""
    options = {
        "exceptionTracker": "class=Rounds$Oops,under=Rounds.step",
        "whyAlive": "class=Rounds$Item",
        "heapTracker": "include=Rounds.allocate",
        "cpuSampler": "mode=wall,idle,threads,interval=1ms",
        "threadViewer": "",
        "waiters": "quiet",
        "parkers": "quiet",
    }
    flags = [agent(name, f"{own},file={name}.html".lstrip(",")) for name, own in options.items()]
    run_once(jdk, *flags, "Rounds", "a-secret", input="left 5\nright 4\n")


def sample(jdk, include="Sample.render;Sample.encode", file="out.html"):
    program = ["-cp", BUILD / "heapTracker/sample.jar", "Sample"]
    return draw(jdk, f"allocated,include={include}", *program, file=file)


def collapsed(stacks, file="stacks.collapsed"):
    Path(file).write_text("".join(f"{stack} {weight}\n" for stack, weight in stacks.items()))
    return file


def page_of(stacks, file="out.html", kind_of=None, **fields):
    """A page of samples, for shapes that no program is sure to make. It has no kinds, unless a
    function gives the letter for each name."""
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
    profile = {"title": "CPU", "unit": "samples", "names": names, "nodes": nodes, **fields}
    if kind_of:
        profile["kinds"] = "r" + "".join(map(kind_of, names[1:]))
    Path(file).write_text(script["fill"](empty, "profile", profile), "utf-8")
    return file


def data_of(path):
    return runpy.run_path(str(COMPARE))["read"](Path(path))


def calls(prefix, count):
    return ";".join(f"{prefix}{i}" for i in range(count))


def menu(page):
    return page.each("option:not([hidden])", "e.text")[2:]


def click_on(page, text):
    page.driver.find_element("xpath", f"//button[.='{text}']").click()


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
        page.view("types")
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
    page.view("types")
    assert page.rows() == [["2,097,152 (100.00%)", "int[]"]]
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
        assert page["found"].text == f"Frame {name[-1]} of 3. Matched: 100,005 samples (8.33%)"
    page.click(1, 0.5)  # a look at the match's caller
    assert page["found"].text == "Frame 3 of 3. Matched: 100,005 samples (8.33%)"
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
    assert page.rows()[:3] == [
        ["100 (50.00%)", "100 (50.00%)", "A.make"],
        ["80 (40.00%)", "80 (40.00%)", "A.lex"],
        ["19 (9.50%)", "149 (74.50%)", "A.write"],  # its recursion counts once
    ]
    click_on(page, "Total")
    assert page.rows()[0] == ["0 (0.00%)", "199 (99.50%)", "A.main"]
    page.view("lines")
    page.type("/", "lex")
    assert [row[1:] for row in page.rows()] == [
        ["50 (25.00%)", "A.lex:7"],
        ["30 (15.00%)", "A.lex:8"],
    ]
    click_on(page, "A.lex:8")
    assert page["found"].text == "1 frame. Matched: 30 samples (15.00%)"

    page.open(page_of({f"A.n{i}": 1 for i in range(250)}))
    page.view("methods")
    assert (page["count"].text, len(page.rows())) == ("200 of 250", 200)
    page["more"].click()
    assert (page["count"].text, len(page.rows())) == ("250 of 250", 250)
    page.inside("$('main').scrollTop = 1e9")
    main, heading = page.each("main, th:last-child", "e.getBoundingClientRect().top")
    assert page.inside("$('main').scrollTop") > 3000 and heading == pytest.approx(main, abs=1)


def test_each_kind_has_its_table(page):
    cons = "scala.collection.immutable.$colon$colon"
    kinds = {cons: "t", "shop.total": "t", "A.list:7": "l", "A.list:9": "l", "RUNNABLE": "s"}
    kinds |= {"[pool.worker]": "h", "before VM_INIT": "r"}
    stacks = {
        f"[pool.worker];user$f.Invoke;A.list:7;{cons}": 50,
        "[pool.worker];user$f.Invoke;A.list:9;shop.total": 20,
        "[pool.worker];user$f.Invoke;RUNNABLE": 20,
        f"before VM_INIT;{cons}": 10,
    }
    page.open(page_of(stacks, kind_of=lambda name: kinds.get(name, "m")))
    for view, expected in {
        "lines": [("50", "A.list:7"), ("20", "user$f.Invoke"), ("20", "A.list:9")],
        "types": [("60", cons), ("20", "shop.total")],
        "states": [("20", "RUNNABLE")],
        "threads": [("90", "[pool.worker]")],
        "remarks": [("10", "before VM_INIT")],
        "methods": [("70", "A.list"), ("20", "user$f.Invoke")],
    }.items():
        page.view(view)
        assert [(row[0].split()[0], row[-1]) for row in page.rows()] == expected
    assert page["detail"].text.endswith("Stacks with no row here: 10 samples (10.00%).")
    page.compare(collapsed(stacks))  # whose names take the kinds that they have in the page
    assert [row[:2] for row in page.rows()] == [["0", "0"]] * 2


def test_a_row_finds_only_its_own_frames(page):
    page.open(page_of({"A.get": 4, "B.b;A.get:3": 5, "A.getAll": 12, "B.b": 79}))
    page.view("methods")
    page.type("/", "get")
    click_on(page, "A.get")
    assert page["found"].text == "2 frames. Matched: 9 samples (9.00%)"
    page.view("lines")
    assert [row[-1] for row in page.rows()] == ["A.getAll", "A.get:3", "A.get"]
    click_on(page, "A.get")
    assert page["found"].text == "1 frame. Matched: 4 samples (4.00%)"
    page.type(BACKSPACE)
    assert page["found"].text == "3 frames. Matched: 21 samples (21.00%)"


def test_after_back_the_menu_names_the_view(page):
    # A page with a handler for unload is not kept in memory, and so is loaded again.
    page.open(page_of(SMALL))
    page.value("addEventListener('unload', () => {})")
    page.view("methods")
    page.open(page_of(SMALL, "other.html"))
    page.driver.back()
    page.settle()
    assert (page["view"].get_property("value") == "methods") == page["totals"].is_displayed()


def test_a_framework_is_folded(page):
    server = f"java.lang.Thread.run;{calls('org.web.Server.f', 30)}"
    stacks = {
        f"{server};com.acme.Shop.serve;{calls('org.db.Pool.g', 10)}": 990,
        f"java.lang.Thread.run;{calls('org.web.Server.f', 9)};org.web.Log.write": 10,
    }
    page.open(page_of(stacks))
    folded = ["all", "java.lang.Thread.run", "org.web.Server.f0", "▸ 28 frames of org.web"]
    folded += ["org.web.Server.f29", "com.acme.Shop.serve"]
    folded += ["org.db.Pool.g0", "▸ 8 frames of org.db", "org.db.Pool.g9"]
    assert page.value("drawn.labels") == folded
    assert "(100.00%), from org.web.Server.f1 to org.web.Server.f28." in page.tip(3, 0.5)
    page.click(7, 0.5)
    assert page.value("drawn.labels") == folded[:6] + calls("org.db.Pool.g", 10).split(";")
    page["reset"].click()
    assert page.value("drawn.labels") == folded

    page.type("/", "Log.write")  # which branches off inside the first fold
    assert [box["y"] for box in page.value("drawn.boxes") if box["colour"] == MATCH] == [3 * ROW]
    page.type(ENTER)
    assert page.value("drawn.labels")[-2:] == ["org.web.Server.f8", "org.web.Log.write"]
    page.type(ESCAPE, *[DOWN] * 5)
    assert page.selected() == folded[4]
    page.type(UP)
    assert page.selected() == folded[3]
    page.type(ENTER, DOWN)
    assert page.selected() == "org.web.Server.f2"
    page["whole"].click()
    assert page.inside("state.rows.length") == 43


def test_under_sets_the_root_and_exceptions_are_called_so(newest_jdk, page):
    rounds(newest_jdk)
    page.open("exceptionTracker.html")
    assert page["total"].text == "9 exceptions"
    cut = ["all", "Rounds.step", "Rounds.fail:27", "Rounds$Oops"]
    assert page.value("drawn.labels") == cut
    assert page.compare(RELEASED_EXCEPTIONS).startswith("Since exceptions.html: no change")
    assert page.value("drawn.labels") == cut and tint(page, "Rounds$Oops") == "grey"
    page["whole"].click()
    assert page.tip(2, 0.9).startswith("Rounds.right\n4 exceptions (44.44%)\nBaseline: 4 exc")
    assert page.compare("threadViewer.html").endswith("it counts threads, and this page exceptions")


def test_under_keeps_the_thread_and_the_outermost_match(page):
    stacks = {"T;A.a;B.b;C.c;B.b": 5, "T;C.c;B.b:7": 3, "[no frames]": 2}
    kinds = {"T": "h", "B.b:7": "l", "[no frames]": "r"}
    page.open(page_of(stacks, kind_of=lambda name: kinds.get(name, "m"), under=[3]))
    assert page.value("drawn.labels") == ["all", "T", "[no frames]", "B.b", "B.b:7", "C.c", "B.b"]


def test_fields_and_states(newest_jdk, page):
    rounds(newest_jdk)
    page.open("whyAlive.html")
    assert menu(page) == ["Table by field", "Table by type", "Table of other names"]
    page.view("methods")
    assert page.rows() == [
        ["144 (100.00%)", "144 (100.00%)", "java.util.ArrayList.elementData"],
        ["0 (0.00%)", "144 (100.00%)", "static Rounds.KEPT"],
    ]
    page.open("threadViewer.html")
    assert re.fullmatch(r"\d+ threads", page["total"].text)
    page.view("states")
    assert "WAITING" in [row[-1] for row in page.rows()]


def test_a_shortened_root_keeps_its_field(page):
    stacks = {"static org.example.Cache.ENTRIES": 20, f"static org.example.{'Long' * 9}.TABLE": 15}
    stacks |= {"local in A.main": 65}
    page.open(page_of(stacks, kind_of=lambda name: "f"), width=1000)
    whole, cut = page.value("drawn.labels")[2:]
    assert whole == "static Cache.ENTRIES" and re.fullmatch(r"…\w+Long\.TABLE", cut)


def test_a_page_says_where_it_came_from_also_inside_another(newest_jdk, page):
    rounds(newest_jdk)
    inner = Path("waiters.html").read_text("utf-8")
    frame = f'<iframe width="1000" height="600" srcdoc="{html.escape(inner)}"></iframe>'
    Path("outer.html").write_text(f'<!DOCTYPE html><meta charset="utf-8">{frame}', "utf-8")
    page.open("outer.html")
    page.driver.switch_to.frame(0)
    origin = r"waiters=quiet,file=waiters.html · Rounds · pid \d+ · JDK (\d+) \(.+ VM .+\) · "
    found = re.fullmatch(origin + r"(.+) UTC, for [\d.]+ m?s", page["origin"].text)
    assert int(found[1]) == newest_jdk.version and "a-secret" not in inner
    assert 0 <= time.time() - timegm(time.strptime(found[2], "%Y-%m-%d %H:%M:%S")) < 3000
    page.view("types")
    click_on(page, "Rounds$Gate")
    assert page["position"].text == "2 frames."


def test_what_the_agents_say_of_their_weights_and_names(newest_jdk):
    rounds(newest_jdk)
    profiles = {path.stem: data_of(path) for path in Path().glob("*.html")}
    accruing = {name for name, data in profiles.items() if data["accrues"]}
    assert accruing == {"cpuSampler", "exceptionTracker", "parkers", "waiters"}
    assert data_of(sample(newest_jdk))["accrues"]  # allocated bytes, unlike live ones
    kinds = dict(zip(profiles["cpuSampler"]["names"], profiles["cpuSampler"]["kinds"]))
    assert [kinds[name] for name in ("[Finalizer]", "java.lang.Object.wait", "WAITING")] == [*"hms"]


def test_scrolling(page):
    page.open(page_of({calls("f", 20000): 2, calls("f", 60) + ";short": 1}))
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
    page["reset"].click()
    assert page.value("drawn.labels")[0] == "all"
    page.inside(f"$('main').scrollTop = {55 * ROW}")
    page.view("reversed")
    assert page.tip(1, 0.1).startswith("f19999\n")


def test_a_phone(page):
    stacks = {"org.example." + "Long" * 40 + ".name": 10**12, **SMALL}
    page.open(page_of(stacks, origin={"agent": "waiters", "options": "long" * 99}), width=390)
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


def test_intervals_of_different_lengths_compare_by_rate(page):
    def interval(file, seconds, accrues=True):
        origin = {"agent": "cpuSampler", "time": 86_400_000, "length": 1000 * seconds}
        stacks = {"A.a": 3 * seconds, "A.b": 7 * seconds}
        return page_of(stacks, file, origin=origin, accrues=accrues)

    page.open(interval("last.html", 23))
    by_rate = page.compare(interval("full.html", 100))
    assert by_rate.startswith("Since full.html, by rate (per 23 s): no change")
    assert page["baselineOrigin"].text == "cpuSampler · 1970-01-02 00:00:00 UTC, for 100 s"
    assert tint(page, "A.a") == "grey"
    page["swap"].click()
    assert "by rate (per 100 s): no change" in page["against"].text
    page["swap"].click()
    page["rates"].click()
    assert page["against"].text.startswith("Since full.html: −770 samples (−77.00%)")

    page.open(interval("live.html", 23, accrues=False))
    assert "(−77.00%)" in page.compare(interval("earlier.html", 100, accrues=False))
    assert not page["rates"].is_displayed()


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
    kinds = [page_of(SMALL, f"{noun}.html", counts=noun) for noun in ("threads", "exceptions")]
    assert "threads with exceptions" in command(COMPARE, *kinds, "both.html", status=1).stderr
    assert "would replace" in command(COMPARE, later, later, later, status=1).stderr
    assert not Path("both.html").exists()
