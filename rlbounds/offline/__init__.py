"""Guarantees from logged transitions, with no model."""

from ..io.logs import Transitions
from .certificate import Certificate
from .certifying import certify
from .forecasting import Forecast
from .simulation import sample_log, simulate_log

__all__ = ["Certificate", "Forecast", "Transitions", "certify", "sample_log", "simulate_log"]
