"""Whole papers and their keys, as pages that print on A4."""

from pathlib import Path

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from clusterlib._output import whole_files
from clusterlib._ownership import passes

from . import _algorithms, _distances, _evaluation
from ._question import Question

QUESTIONS = [
    _distances.attribute_types,
    _distances.scaling,
    _distances.jaccard,
    _distances.gower,
    _algorithms.k_means,
    _algorithms.k_prototypes,
    _algorithms.dendrogram,
    _evaluation.external_measures,
    _evaluation.silhouette,
    _evaluation.reading_a_result,
]
MAX_PAPERS = 500
MARK = '<meta name="generator" content="clusterlib exam">'


def draw_paper(seed: int, number: int) -> list[Question]:
    """A paper depends only on the seed and its number, so asking for more leaves the first ones alone."""
    return [draw(np.random.default_rng([seed, number, place])) for place, draw in enumerate(QUESTIONS)]


def render(questions: list[Question], name: str, *, is_key: bool) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["table"] = _as_html
    page = templates.get_template("page.html")
    return page.render(questions=questions, name=name, is_key=is_key, mark=Markup(MARK))


def write_papers(n_papers: int, seed: int, folder: Path) -> list[Path]:
    """Write paper_N.html and key_N.html. An earlier run's further papers go, so that no two exams mix."""
    if not 1 <= n_papers <= MAX_PAPERS:
        raise ValueError(f"PAPERS must be from 1 to {MAX_PAPERS}, not {n_papers}")
    if seed < 0:
        raise ValueError(f"SEED must be 0 or more, not {seed}")
    numbers = range(1, n_papers + 1)
    paths = [folder / f"{kind}_{number}.html" for number in numbers for kind in ("paper", "key")]
    earlier = [*folder.glob("paper_*.html"), *folder.glob("key_*.html")]
    stale = [
        path
        for path in earlier
        if path not in paths and path.stem.partition("_")[2].isdecimal() and passes(_is_ours, path)
    ]
    with whole_files(*paths, *stale, is_ours=_is_ours) as drafts:
        for number, paper, key in zip(numbers, drafts[::2], drafts[1::2], strict=False):
            questions = draw_paper(seed, number)
            # Whoever has the seed and this repository has the key, so only the key shows it.
            paper.write_text(render(questions, f"Paper {number}", is_key=False), "utf-8")
            key.write_text(render(questions, f"Key to paper {number} (seed {seed})", is_key=True), "utf-8")
    return paths


def _is_ours(path: Path) -> bool:
    return MARK in path.read_text("utf-8")


def _as_html(table: pd.DataFrame) -> Markup:
    return Markup(table.astype(object).where(table.notna(), "–").to_html(border=0))
