"""Runs the snippets of docs/unit-tests.md with Debian's Maven and Gradle, offline. Each build has
two modules: `right` is as the page shows it, and `wrong` has a fault for each test to find."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import JARS, ROOT, command, library

PAGE = (ROOT / "docs/unit-tests.md").read_text()
MODULES = "right", "wrong"
FAULTS = {"long sum = 0": "Long sum = 0L", "if (!rates.containsKey(currency))": ""}

ENVIRONMENT = {
    "JAVA_HOME": "/usr/lib/jvm/default-java",  # Debian's Gradle may not run on a later JDK
    "LD_LIBRARY_PATH": f"{library('mtrace').parent}:{library('heapTracker').parent}",
    "JAVA_TOOL_OPTIONS": "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
}

POM = """<project> <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId> <artifactId>{}</artifactId> <version>1</version> {}
</project>"""
MAVEN_MODULE = """
  <properties> <maven.compiler.release>9</maven.compiler.release> </properties>
  <dependencies> <dependency>
    <groupId>junit</groupId> <artifactId>junit</artifactId> <version>4.x</version>
  </dependency> </dependencies>
  <build> <plugins> {} </plugins> </build>"""
MAVEN_SETTINGS = """<settings> <localRepository>repository</localRepository>
  <mirrors> <mirror>
    <id>debian</id> <mirrorOf>*</mirrorOf> <url>file:///usr/share/maven-repo</url>
  </mirror> </mirrors>
</settings>"""
GRADLE_MODULE = f"""apply plugin: 'java'
dependencies {{ testImplementation files('{JARS}/junit4.jar', '{JARS}/hamcrest.jar') }}
"""


def snippets(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


@pytest.fixture(autouse=True)
def sources(in_scratch_directory):
    for module in MODULES:
        for text in snippets("java"):
            name = re.search(r"class (\w+)", text)[1]
            for right, wrong in FAULTS.items() if module == "wrong" else []:
                text = text.replace(right, wrong)
            folder = Path(module, "src", "main" if name == "Prices" else "test", "java/shop")
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.java").write_text(text)


def build(*args):
    """The build must fail, by the tests of `wrong` alone."""
    output = command(*args, env=os.environ | ENVIRONMENT, status=1)
    failures = {}
    for module in MODULES:
        results = list(Path(module).rglob("TEST-shop.PricesTest.xml"))
        assert results, output.stdout[-3000:] + output.stderr[-3000:]
        failures[module] = {
            case.get("name"): "".join(fault.get("message", "") for fault in case)
            for case in ElementTree.parse(*results).iter("testcase")
        }
    assert failures["right"] == {"looksUpEachRateOnce": "", "totalAllocatesNothing": ""}
    assert failures["wrong"]["looksUpEachRateOnce"].endswith("expected:<2> but was:<100>")
    garbage = failures["wrong"]["totalAllocatesNothing"]
    assert garbage.endswith("expected:<0> but was:<3>")
    assert '"class_name":"java.lang.Long"' in garbage and '"method":"total"' in garbage


def test_maven(newest_jdk):
    (plugin,) = snippets("xml")
    modules = "".join(f"<module>{module}</module>" for module in MODULES)
    parent = f"<packaging>pom</packaging> <modules>{modules}</modules>"
    Path("pom.xml").write_text(POM.format("all", parent))
    Path("settings.xml").write_text(MAVEN_SETTINGS)
    for module in MODULES:
        Path(module, "pom.xml").write_text(POM.format(module, MAVEN_MODULE.format(plugin)))
    flags = ["--batch-mode", "--settings=settings.xml", f"-Djvm={newest_jdk.tool('java')}"]
    flags += ["--threads=2", "--fail-at-end"]  # Debian's Surefire idles for seconds in each module
    build("mvn", *flags, "--offline", "-Daether.offline.protocols=file", "test")


def test_gradle():
    (block,) = snippets("groovy")
    Path("settings.gradle").write_text("".join(f"include '{module}'\n" for module in MODULES))
    for module in MODULES:
        Path(module, "build.gradle").write_text(GRADLE_MODULE + block)
    build("gradle", "--offline", "--no-daemon", "--gradle-user-home=home", "--continue", "test")
