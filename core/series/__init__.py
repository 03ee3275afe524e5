"""The data behind every plot: charts, and the bounded history of a run that they are made from."""

from gridlab.core.series.chart import Chart, Curve, Milestone
from gridlab.core.series.histogram import histogram_chart
from gridlab.core.series.history import RunHistory

__all__ = ["Chart", "Curve", "Milestone", "RunHistory", "histogram_chart"]
