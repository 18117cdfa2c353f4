"""The flame graph page, in headless Chromium with no network."""

from pathlib import Path

import pytest
from harness import BUILD, ODD_NAME, agent
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, Keys
from selenium.webdriver.chrome.service import Service

ROW = 20  # pixels
HOSTILE = "<!--<script><img src=x onerror=alert(1)>&amp"
# Notes what each drawing puts on the canvas, since that is the only place where names show.
SPY = """
const pen = CanvasRenderingContext2D.prototype;
for (const name of ["scale", "fillRect", "fillText"]) {
    const original = pen[name];
    pen[name] = function (...args) {
        if (name === "scale")
            window.drawn = {boxes: [], labels: []};
        else if (name === "fillRect")
            drawn.boxes.push({y: args[1], width: args[2], colour: this.fillStyle});
        else
            drawn.labels.push(args[0]);
        original.apply(this, args);
    };
}
"""


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, theme="light"):
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get(Path(path).resolve().as_uri())

    def __getitem__(self, name):
        return self.driver.find_element("id", name)

    def value(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def point(self, row, share):
        """Moves the mouse to a row, and to a share of the graph's width."""
        box = self.value("document.getElementById('graph').getBoundingClientRect()")
        actions = ActionChains(self.driver, duration=0)
        x, y = box["x"] + share * box["width"], box["y"] + (row + 0.5) * ROW
        actions.w3c_actions.pointer_action.move_to_location(int(x), int(y))
        return actions

    def tip(self, row, share):
        self.point(row, share).perform()
        return self["tip"].get_property("textContent") if self["tip"].is_displayed() else None

    def click(self, row, share):
        self.point(row, share).click().perform()

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()


@pytest.fixture(scope="module")
def browser():
    options = ChromeOptions()
    for flag in "--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1200,800":
        options.add_argument(flag)  # the sandbox does not start as root
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    with Chrome(options=options, service=Service("/usr/bin/chromedriver")) as driver:
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": SPY})
        yield driver


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert browser.get_log("browser") == []  # no error, and nothing that the page tried to load


def draw(jdk, options, *program):
    jdk.run(agent("heapTracker", f"file=out.html,{options}"), *program)
    return "out.html"


def test_tooltips_zoom_search_and_themes(newest_jdk, page):
    sample = ["-cp", BUILD / "heapTracker/sample.jar", "Sample"]
    path = draw(newest_jdk, "allocated,include=Sample.render;Sample.encode", *sample)
    assert Path(path).stat().st_size < 12000
    page.open(path)
    assert (page.driver.title, page["total"].text) == ("Allocated bytes", "191.35 MiB")
    assert page.tip(2, 0.5) == "Sample.serve\n191.35 MiB (100.00%)"
    assert page.tip(3, 0.79) == "Sample.encode:23\n152.89 MiB (79.90%)"
    assert page.tip(3, 0.81) == "Sample.render:19\n38.45 MiB (20.10%)"
    assert page.tip(4, 0.81) == "byte[]\n38.45 MiB (20.10%)"
    assert page.tip(6, 0.5) is None

    page.click(3, 0.9)
    callers = ["all", "Sample.main", "Sample.serve"]
    assert page.value("drawn.labels") == [*callers, "Sample.render:19", "byte[]"]
    assert page.tip(3, 0.01).startswith("Sample.render:19")
    page["reset"].click()
    assert page.tip(3, 0.01).startswith("Sample.encode:23")

    page.type("/", "RENDER")
    assert page["matched"].text == "Matched: 38.45 MiB (20.10%)"
    (marked,) = [box for box in page.value("drawn.boxes") if box["colour"] == "#eb9cf7"]
    assert marked["y"] == 3 * ROW
    page.type(Keys.ESCAPE)
    assert page["matched"].text == ""
    page.type("sample.")  # three frames of each stack
    assert page["matched"].text == "Matched: 191.35 MiB (100.00%)"

    def colours():
        return page.value(
            "[getComputedStyle(document.body).backgroundColor, drawn.boxes[0].colour]"
        )

    page.open(path)
    light = colours()
    page["theme"].click()
    dark = colours()
    assert (light[0], dark[0]) == ("rgb(255, 255, 255)", "rgb(21, 24, 28)") and light[1] != dark[1]
    page.open(path, theme="dark")
    assert colours() == dark


@pytest.mark.parametrize("name", [None, HOSTILE])
def test_names_stay_text(newest_jdk, page, name):
    # The verifier allows a '<' in the name of a class, but not in that of a method.
    args = ["-Xverify:none", f"-Dname={name}"] if name else []
    page.open(draw(newest_jdk, "include=OddNames.main;java.lang.reflect.Array", *args, "OddNames"))
    shown = f"{name or ODD_NAME}[]"
    row = page.driver.execute_script(
        "zoom(nodes.find(node => profile.names[node.name] === arguments[0])); return zoomed.depth",
        shown,
    )
    assert page.tip(row, 0.5).startswith(f"{shown}\n112 bytes (")
    assert page.value("drawn.labels")[-1] == shown
    assert page.value("document.querySelectorAll('img, h1, script').length") == 3


def test_an_empty_profile(newest_jdk, page):
    page.open(draw(newest_jdk, "include=NoSuchClass", "Frames"))
    assert page["total"].text == "Nothing was recorded"


def test_a_hundred_thousand_frames(newest_jdk, page):
    page.open(draw(newest_jdk, "depth=20,include=Branches.left;Branches.right", "Branches", 16))
    assert page.value("nodes.length") > 100000
    # The work follows the size of the window: no box is narrower than half a pixel.
    assert 1000 < page.value("drawn.boxes.length") < 5000
    assert page.value("document.querySelectorAll('*').length") < 30
    assert page["total"].text == "2 MiB"
    page.type("/", "right")
    assert page["matched"].text == "Matched: 2 MiB (100.00%)"  # all but 32 bytes
    page.click(8, 0.5)
    page.click(14, 0.5)
    assert page.tip(19, 0.5) == "int[]\n32 bytes (0.00%)"
    assert page.value("drawn.labels").count("int[]") == 16
