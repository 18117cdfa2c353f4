"""Headless browsers with no network, for the tests of pages. conftest.py offers its fixtures.

Selenium is imported late, so that the quick tests can be collected without it.
"""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import ROOT, command, wait_for

ROW = 20  # pixels
# WebDriver's codes for keys.
BACKSPACE, TAB, ENTER, ESCAPE = "\ue003", "\ue004", "\ue007", "\ue00c"
LEFT, UP, RIGHT, DOWN = "\ue012", "\ue013", "\ue014", "\ue015"

# Notes errors, and what each drawing puts on the canvas, since that is where names show.
SPY = """
window.troubles = [];
for (const type of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(type, event => troubles.push(`${type}: ${event.message ?? event.reason}`));
const pen = CanvasRenderingContext2D.prototype;
for (const name of ["scale", "fillRect", "fillText"]) {
    const original = pen[name];
    pen[name] = function (...args) {
        if (name === "scale")
            window.drawn = {boxes: [], labels: []};
        else if (name === "fillRect")
            drawn.boxes.push({x: args[0], y: args[1], width: args[2], colour: this.fillStyle});
        else
            drawn.labels.push(drawn.boxes.at(-1).label = args[0]);
        original.apply(this, args);
    };
}
window.draw?.();
"""


def start_chromium():
    from selenium.webdriver import Chrome, ChromeOptions
    from selenium.webdriver.chrome.service import Service

    options = ChromeOptions()
    flags = """--headless --disable-dev-shm-usage --disable-gpu --disable-quic --no-first-run
        --disable-background-networking --disable-component-update --disable-sync""".split()
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")  # it does not start as root
    for flag in *flags, "--host-resolver-rules=MAP * ~NOTFOUND":
        options.add_argument(flag)
    return Chrome(options=options, service=Service(shutil.which("chromedriver")))


def start_firefox():
    from selenium.webdriver import Firefox, FirefoxOptions
    from selenium.webdriver.firefox.service import Service

    options = FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    for service in "captive-portal-service", "connectivity-service":
        options.set_preference(f"network.{service}.enabled", False)
    options.set_preference("network.trr.mode", 5)  # no DNS over HTTPS either
    driver = command(ROOT / "scripts/install-geckodriver").stdout.strip()
    return Firefox(options=options, service=Service(driver, log_path=os.devnull))


BROWSERS = {"chromium": start_chromium, "firefox": start_firefox}


@contextmanager
def started(name):
    with BROWSERS[name]() as driver:
        driver.set_window_size(1200, 900)
        yield driver


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, width=None, theme="light"):
        """A window cannot be as narrow as a phone, but a frame can. It also sets the theme."""
        assert self.value("window.troubles ?? []") == []
        self.driver.switch_to.default_content()
        path = Path(path).resolve()
        if width:
            style = f"width: {width}px; height: 700px; border: 0; color-scheme: {theme}"
            holder = f'<body style="margin: 0"><iframe style="{style}" src="{path.name}"></iframe>'
            path = path.with_name(f"{theme}-{width}-{path.name}")
            path.write_text("<!DOCTYPE html>" + holder)
        self.driver.get(path.as_uri())
        if width:
            self.driver.switch_to.frame(0)
        self.driver.execute_script(SPY)

    def __getitem__(self, name):
        return self.driver.find_element("id", name)

    def value(self, expression, *args):
        return self.driver.execute_script(f"return {expression}", *args)

    def inside(self, expression):
        """The same with the page's own constants, which Firefox's driver does not see."""
        script = """const script = document.createElement("script");
            script.text = arguments[0];
            document.head.appendChild(script).remove();
            return window.answer"""
        return self.driver.execute_script(script, f"window.answer = ({expression})")

    def each(self, selector, expression):
        """The value of an expression for each element `e`."""
        elements = "[...document.querySelectorAll(arguments[0])]"
        return self.value(f"{elements}.map(e => {expression})", selector)

    def rows(self):
        """The texts of the tables' cells, without the headings."""
        return self.each("tr:has(td)", "[...e.cells].map(cell => cell.textContent.trim())")

    def settle(self):
        """Waits for the events that come with the next drawing, such as those of scrolling."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def type(self, *keys):
        self.actions().send_keys(*keys).perform()

    # The rest is for flame graphs.

    def point(self, row, share):
        """Moves the mouse to a row, and to a share of the graph's width."""
        (box,) = self.each("#graph", "e.getBoundingClientRect().toJSON()")
        x, y = box["x"] + share * box["width"], box["y"] + (row + 0.5) * ROW
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(int(x), int(y))
        return actions

    def tip(self, *place):
        if place:
            self.point(*place).perform()
            self.settle()
        return self.each("#tip", "e.hidden ? null : e.textContent")[0]

    def click(self, row, share):
        self.point(row, share).click().perform()

    def selected(self):
        """The name of the frame that the footer describes."""
        return self["detail"].text.split("\n")[0]

    def view(self, name):
        """graph, reversed, methods or lines."""
        self.driver.find_element("css selector", f"option[value={name}]").click()

    def compare(self, baseline):
        """Chooses a baseline, and returns what the page says: the growth, or an error."""
        self["file"].send_keys(str(Path(baseline).resolve()))
        wait_for(lambda: not self["file"].get_property("value"))
        return self["error"].text or self["against"].text


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with started(request.param) as driver:
        yield driver


@pytest.fixture
def page(browser):
    page = Page(browser)
    yield page
    assert page.value("window.troubles?.splice(0) ?? []") == []
    if browser.name != "firefox":  # whose driver has no log
        assert browser.get_log("browser") == []  # no error, and nothing that the page tried to load
