"""libFuzzer on the parsers of what a user types, under ASan and UBSan."""

from pathlib import Path

import pytest
from harness import ROOT, build_jdk, command
from soak import repeats

SEEDS = {
    "options": [
        "max=20,diff,file=a=b,period=1.5s,sample:1536 KiB,include=a;b,include=c",
        "heap=sites,cpu=samples,cpu=old,monitor=y,format=b,cutoff=1e-3,depth=9,track=n,X=0x1",
    ],
    "filter": ["com.acme.*Dao.find; *get|*.<init>,java/|com/acme/OrderDao|findAll", "*a*b||a|ab"],
}
PARTS = ["options", "output", "os", "base"]


@pytest.mark.parametrize("target", SEEDS)
def test_fuzz(target):
    include = build_jdk().home / "include"
    command(
        *["clang", "-g", "-O1", "-D_GNU_SOURCE"],
        *["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"],
        *(f"-I{ROOT}/agent_util/{path}" for path in (".", "include")),
        *(f"-I{path}" for path in (include, include / "linux")),
        *(path for part in PARTS for path in ROOT.glob(f"agent_util/{part}/*.c")),
        ROOT / "hprof/options.c",
        ROOT / f"tests/soak/fuzz_{target}.c",
        "-lz",
    )
    Path("corpus").mkdir()
    for number, seed in enumerate(SEEDS[target] + [seed + "," for seed in SEEDS[target]]):
        Path(f"corpus/{number}").write_text(seed)
    runs = 10_000
    for seed in range(1, 1 + repeats(1, 100)):
        limits = [f"-runs={runs}", f"-seed={seed}", "-max_len=200", "-timeout=10"]
        assert f"Done {runs} runs" in command("./a.out", *limits, "corpus").stderr
