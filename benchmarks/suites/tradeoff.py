"""Speed against accuracy, for irseg's word methods and the peers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.peers import optional_segmenters, segmenters
from benchmarks.plots import scatter
from benchmarks.report import Output, Plot
from benchmarks.texts import PAGE, Texts, mean_megabytes
from benchmarks.timing import interleave
from irseg import Engine
from irseg.evaluation.segmentation import score
from irseg.training.corpus import read_corpus

PAGES_PER_ROUND = 30
SLOW_PEERS = {"THULAC"}  # A round would take them a second, so they get the first few only.
SLOW_ROUNDS = 4
METHODS = {"learned (default)": "learned", "cdt": "cdt", "fmm": "fmm", "bmm": "bmm"}
LABEL_OFFSETS = {"learned (default)": (-8, 0), "fmm": (-8, -4), "bmm": (8, 4)}


def run(data: Path) -> Iterator[Output]:
    engine = Engine()
    contenders = segmenters() | optional_segmenters()
    del contenders["irseg"]
    contenders |= {name: partial(engine.cut, method=method) for name, method in METHODS.items()}
    batches = Texts(data).batches(PAGE, PAGES_PER_ROUND)
    quick = {name: cut for name, cut in contenders.items() if name not in SLOW_PEERS}
    timings = interleave(quick, batches)
    gold = list(read_corpus(data / "segmented" / "pku-test.txt"))
    points = {}
    for name, cut in contenders.items():
        timed = timings if name in quick else interleave({name: cut}, batches[:SLOW_ROUNDS])
        f1 = 100 * (score(gold, cut)["f1"] or 0)
        points[name] = mean_megabytes(batches) / timed.seconds(name), f1
    others = [name for name in ("jieba", "rjieba", "cutword") if name in points]
    yield Plot(
        "speed.png",
        partial(
            scatter,
            title="Speed against accuracy",
            points=points,
            ours=METHODS,
            label_offsets=LABEL_OFFSETS,
            note=f"{', '.join(others[:-1])} and {others[-1]} follow other word standards than "
            "PKU's, which lowers their scores.",
            xlabel=f"MB/s in one thread, on {PAGE:,} characters (log scale)",
            ylabel="Word F1 on the PKU test set",
            xscale="log",
        ),
        ", ".join(f"{name}: {rate:.3g} MB/s, F1 {f1:.1f}" for name, (rate, f1) in points.items()),
    )
