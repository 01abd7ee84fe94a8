"""`Stats` as Prometheus metrics. They are read at each scrape, so requests pay nothing for them."""

import logging
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from irseg_daemon.config import Metrics
from irseg_daemon.core.stats import BUCKETS, Stats
from irseg_daemon.errors import SetupError

log = logging.getLogger(__name__)


def serve_metrics(settings: Metrics, stats: Stats) -> None:
    """Answer scrapes on a thread that ends with the process."""
    registry = CollectorRegistry()
    registry.register(_StatsCollector(stats))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(settings.port, settings.host, registry)
    except (OSError, UnicodeError) as error:
        place = f"{settings.host} port {settings.port}"
        raise SetupError(f"cannot serve metrics on {place}: {error}") from None
    log.info("metrics on %s port %d", *server.server_address[:2])


class _StatsCollector(Collector):
    def __init__(self, stats: Stats) -> None:
        self._stats = stats

    def collect(self) -> Iterator[Metric]:
        stats = self._stats
        latencies = HistogramMetricFamily(
            "irseg_request_duration_seconds",
            "From reading a request to having its reply",
            labels=["method"],
        )
        bounds = [*map(str, BUCKETS), "+Inf"]
        for operation, each in stats.operations.items():
            buckets = list(zip(bounds, accumulate(each.buckets), strict=True))
            latencies.add_metric([operation], buckets, each.seconds)
        yield latencies
        errors = CounterMetricFamily("irseg_errors", "Error replies", labels=["code"])
        for code, count in dict(stats.errors).items():  # A copy, as the event loop adds keys.
            errors.add_metric([str(code)], count)
        yield errors
        for name, count in stats.events.items():
            yield CounterMetricFamily(f"irseg_{name}", f"`{name}` of the stats method", count)
        for name, level in stats.gauges.items():
            yield GaugeMetricFamily(f"irseg_{name}", f"`{name}` of the stats method", level)
