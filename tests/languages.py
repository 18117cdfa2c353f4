"""Compiles the test programs that are written in Kotlin, Scala and Groovy. Clojure needs none."""

import fcntl
import hashlib
import os
import shutil
from functools import cache
from pathlib import Path

from harness import BUILD, JARS, ROOT, build_jdk, command

SOURCES = ROOT / "tests/languages"
CLOJURE = JARS / "clojure.jar"
SHORT_RUN = "-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # C2 would cost more than it saves


@cache
def kotlin_home():
    """The directory with bin/ and lib/. conda-forge's package has a wrapper around it."""
    installed = Path(command(ROOT / "scripts/install-kotlin").stdout.strip())
    return next(installed.glob("**/lib/kotlin-stdlib.jar")).parent.parent


def compiler_and_library(suffix):
    if suffix == ".kt":
        compiler = [kotlin_home() / "bin/kotlinc", "-nowarn", "-jvm-target", "1.8"]
        return compiler, kotlin_home() / "lib/kotlin-stdlib.jar"
    if suffix == ".scala":
        return ["scalac", "-nobootcp", "-usejavacp"], JARS / "scala-library.jar"
    return ["groovyc"], JARS / "groovy-all.jar"


def compiled(source):
    """The directory with a source file's classes. A compiler takes many seconds to start, so each
    text is compiled once for all tests, and for all runs that share the build directory."""
    source = SOURCES / source
    digest = hashlib.sha256(source.read_bytes()).hexdigest()[:16]
    classes = BUILD / "language-classes" / f"{source.name}-{digest}"
    classes.parent.mkdir(exist_ok=True)
    with open(f"{classes}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not classes.exists():
            unfinished = Path(f"{classes}.unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            # Debian's Scala and Groovy do not compile on a recent JDK.
            home = build_jdk().home if source.suffix == ".kt" else jdk8_home()
            env = {**os.environ, "JAVA_HOME": str(home), "JAVA_OPTS": SHORT_RUN}
            command(*compiler_and_library(source.suffix)[0], "-d", unfinished, source, env=env)
            unfinished.rename(classes)
    return classes


def jdk8_home():
    return command(ROOT / "scripts/install-jdks", "8").stdout.strip()


def class_path(source):
    """The JVM arguments that find a source file's classes and its language's library."""
    return ["-cp", f"{compiled(source)}:{compiler_and_library(Path(source).suffix)[1]}"]
