"""The core-hours that a billion pages take through Spark, counting both the JVM and Python.

It is not among the suites, since it needs Java and the `spark` extra.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import psutil
from pyspark.sql import SparkSession, functions

from benchmarks.report import Finding, describe_machine, render
from benchmarks.suites.scaling import core_hours, workloads
from irseg.spark import analyze, segment

# A few seconds a run, beside which the start of a task is small.
ROWS = 10_000
DISTINCT_PAGES = 100


def cpu_seconds() -> float:
    """Of the JVM and its Python workers."""
    return float(sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(True)))


def run(spark: SparkSession, data: Path) -> Iterator[Finding]:
    for kind, html, batches in workloads(data):
        pages = [page for batch in batches for page in batch][:DISTINCT_PAGES]
        size = mean(len(page.encode()) for page in pages)
        page = functions.get(functions.lit(pages), (functions.col("id") % len(pages)).cast("int"))
        for function in segment, analyze:
            job = spark.range(ROWS).select(function(page, html=html)).write.format("noop")
            job.mode("append").save()  # To warm up the JVM and the worker.
            before = cpu_seconds()
            job.save()
            yield core_hours(f"{function.__name__}, {kind}", (cpu_seconds() - before) / ROWS, size)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.spark", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="see docs/benchmarks.md")
    data = parser.parse_args().data
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "256",
    }
    print(describe_machine())
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        print(*render(run(spark, data)).values())


if __name__ == "__main__":
    main()
