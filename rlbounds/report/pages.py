"""What every page shares: the templates, and saving."""

import os
from html import escape
from math import isnan, log10
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..numerics.files import REPORT_FILES, replacing, require_room, write_csv


def number(value: float | None) -> str:
    return "–" if value is None or isnan(value) else f"{value:.4g}".replace("-", "−").replace("inf", "∞")


def decades(ratio: float) -> float:
    """A ratio's place on a bar that runs from 10⁻⁶ to 1."""
    return 1 + log10(min(ratio, 1)) / 6 if ratio > 1e-6 else 0.0


def page(template: str, **content: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "decades": decades}
    return environment.get_template(template).render(**content)


def framed(html: str) -> str:
    """A page for a notebook. The frame keeps its styles to itself."""
    return f'<iframe sandbox srcdoc="{escape(html)}" style="width:100%;height:48em;border:0"></iframe>'


def save(folder: str | os.PathLike[str], html: str, results: pd.DataFrame) -> Path:
    require_room(folder, REPORT_FILES)
    write_csv(results, Path(folder, "results.csv"))
    with replacing(Path(folder, "report.html")) as scratch:
        scratch.write_text(html, encoding="utf-8")
    return Path(folder, "report.html")
