"""Run the retrieval comparison, and rewrite the tables and the plot of docs/retrieval.md."""

import argparse
import re
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.ranking import EXPANDED, FULL, LARGEST, UNEXPANDED, Comparison, compare
from benchmarks.report import findings_table
from benchmarks.suites.retrieval import findings
from irseg import IrsegError

DOCS = Path(__file__).parent.parent / "docs"
TABLES = re.compile(r"(?<=<!-- tables -->\n).*(?=<!-- end of tables -->)", re.DOTALL)

OURS = {FULL, EXPANDED, UNEXPANDED, "cdt", "fmm"}
# A label stands to the right of its point, or where that is crowded, at this offset in points.
LABEL_OFFSETS = {LARGEST: (-8, 0), EXPANDED: (-8, 3), UNEXPANDED: (-8, -4), "cdt": (5, -9)}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.retrieval_page", description=__doc__
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="see docs/benchmarks.md")
    try:
        comparison = compare(parser.parse_args().data)
    except IrsegError as error:
        raise SystemExit(f"benchmarks: {error}") from None
    tables = f"{comparison.tables()}\n\n{findings_table(list(findings(comparison)))}"
    print(tables)
    page = DOCS / "retrieval.md"
    page.write_text(TABLES.sub(lambda _: f"\n{tables}\n\n", page.read_text("utf-8")), "utf-8")
    plot(comparison).savefig(DOCS / "images" / "retrieval.png", dpi=130)


def plot(comparison: Comparison) -> Figure:
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    for name in comparison.scores:
        point = comparison.postings(name) / 1e6, comparison.mean(name, "ndcg@10")
        colour = "#1460aa" if name in OURS else "#666666"
        offset = LABEL_OFFSETS.get(name, (8, 0))
        axes.scatter(*point, color=colour, marker="o" if name in OURS else "s", zorder=2)
        axes.annotate(
            name,
            point,
            xytext=offset,
            textcoords="offset points",
            color=colour,
            ha="left" if offset[0] > 0 else "right",
            va="center",
        )
    axes.set_title("Retrieval quality against index size (irseg in blue circles)", loc="left")
    axes.set(xlabel="Millions of postings", ylabel="Mean nDCG@10")
    axes.set_xlim(left=0)
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    main()
