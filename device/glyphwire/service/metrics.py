"""What the service counts. None of it holds scanned text."""

from functools import cache
from importlib.metadata import version

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    disable_created_metrics,
    generate_latest,
)


@cache
def software_version() -> str:
    """As it was when first asked, since an upgrade changes the files under a daemon that runs on."""
    return version("glyphwire")


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()
        self.registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"glyphwire_{name}", meaning, labels, registry=registry)

        self.reloads = counter("reloads", "Reloads of the config, taken or refused")
        self.frames = counter("frames", "Frames received")
        self.damaged = counter("damaged", "Frames and scans that arrived broken")
        self.refusals = counter("refusals", "Frames and scans in which print was seen and refused", "reason")
        self.reads = counter("reads", "Values accepted for the till", "profile")
        self.duplicates = counter("duplicates", "Values dropped because another source had just sent them")
        self.delivered = counter("delivered", "Reads that reached the till")
        self.undelivered = counter("undelivered", "Reads that did not, or may not have", "cause")
        self.output_delivered = counter("output_delivered", "Reads that reached each other output", "output")
        self.output_undelivered = counter("output_undelivered", "Reads that did not", "output", "cause")
        Info("glyphwire_build", "The software's version", registry=registry).info({"version": software_version()})
        self.latency = Histogram(
            "glyphwire_latency_seconds",
            "From the deciding frame's arrival until the till had the message",
            registry=registry,
            buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5),
        )
        self.model_version = Gauge(
            "glyphwire_model_version", "Version of each bundle in use", ["bundle"], registry=registry
        )

    def counts(self) -> dict[str, int]:
        samples = (
            sample for family in self.registry.collect() if family.type == "counter" for sample in family.samples
        )
        return {
            " ".join([each.name.removeprefix("glyphwire_").removesuffix("_total"), *each.labels.values()]): int(
                each.value
            )
            for each in samples
        }

    def exposition(self) -> str:
        return generate_latest(self.registry).decode()
