"""Prometheus metrics. Every label is a word of ours, never of a request's."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from gistfit.server.lanes import Lanes


class Metrics(Collector):
    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self.registry = registry = CollectorRegistry()
        self.requests = Counter(
            "gistfit_requests", "Requests answered.", ["route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "gistfit_request_seconds", "Time to answer.", ["route"], registry=registry
        )
        self.texts = Counter(
            "gistfit_texts", "Texts shortened.", ["engine", "how"], registry=registry
        )
        registry.register(self)

    def collect(self) -> Iterator[Metric]:
        held = GaugeMetricFamily("gistfit_lane_requests", "Running or waiting.", labels=["lane"])
        for name, lane in self._lanes.by_name.items():
            held.add_metric([name], lane.requests)
        yield held
        restarts = sum(worker.restarts for worker in self._lanes.workers)
        yield CounterMetricFamily("gistfit_worker_restarts", "Workers replaced.", restarts)
