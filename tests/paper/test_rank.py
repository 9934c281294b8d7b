"""The ranking, its tests and its diagram, against scipy and scikit-posthocs."""

from functools import partial
from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from clusterlib import paper
from clusterlib.paper._rank import critical_difference, holm
from clusterlib.plots import paper as charts


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def scores():
    rng = np.random.default_rng(0)
    values = rng.random((20, 1)) + [0.2, 0.17, 0.1, 0.05, 0] + rng.normal(0, 0.08, (20, 5))
    return pd.DataFrame(values, columns=list("abcde"))


def as_results(scores):
    return scores.reset_index(names="dataset").melt("dataset", var_name="method", value_name="ari")


def bars(figure):
    return [tuple(line.get_xdata()) for line in figure.axes[0].lines if line.get_gid() == "within noise"]


def test_it_equals_scipy(scores):
    scores.loc[:3, "c"] = scores["d"]  # ties
    table = paper.rank(as_results(scores))
    best, *others = table.index
    assert best == scores.mean().idxmax()
    assert_allclose(table.loc[scores.columns, "mean_rank"], stats.rankdata(-scores, axis=1).mean(axis=0))
    assert_allclose(table[["friedman_chi2", "friedman_p"]].iloc[0], stats.friedmanchisquare(*scores.T.values))
    for method in others:
        interval = stats.ttest_rel(scores[method], scores[best]).confidence_interval()
        assert_allclose(table.loc[method, ["low", "high"]], interval)
    raw = np.array([stats.wilcoxon(scores[method], scores[best]).pvalue for method in others])
    assert_allclose(table.loc[others, "p"], holm(raw))


def test_holm_by_hand():
    assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])
    assert_allclose(holm(np.array([0.6, 0.7])), [1, 1])


def test_holms_correction_of_wilcoxons_tests_equals_scikit_posthocs(scores):
    posthocs = pytest.importorskip("scikit_posthocs")
    theirs = posthocs.posthoc_wilcoxon(as_results(scores), "ari", "method", p_adjust="holm")
    pairs = list(combinations(scores, 2))
    raw = np.array([paper.rank(as_results(scores[list(pair)]))["p"].iloc[1] for pair in pairs])
    assert_allclose(holm(raw), [theirs.loc[pair] for pair in pairs])


def test_the_bars_join_the_pairs_that_nemenyis_test_in_scikit_posthocs_cannot_part(scores):
    posthocs = pytest.importorskip("scikit_posthocs")
    theirs = posthocs.posthoc_nemenyi_friedman(scores)
    ranks = paper.rank(as_results(scores))["mean_rank"]
    drawn = bars(charts.critical_difference(as_results(scores)))
    assert len(drawn) > 1
    for pair in combinations(scores, 2):
        is_joined = any(ranks[list(pair)].between(*bar).all() for bar in drawn)
        assert is_joined == (theirs.loc[pair] > 0.05)


def test_the_critical_difference_of_demsars_example():
    assert critical_difference(n_tables=14, n_methods=4) == pytest.approx(1.25, abs=0.005)


def test_repeats_are_no_more_evidence_than_their_mean(scores):
    repeated = pd.concat([as_results(scores + 0.01), as_results(scores - 0.01)])
    pd.testing.assert_frame_equal(paper.rank(repeated), paper.rank(as_results(scores)))


def test_failing_on_a_hard_table_is_no_gain():
    scores = pd.DataFrame({"steady": [0.8, -0.1, 0.2], "fails": [0.8, np.nan, np.nan]})
    table = paper.rank(as_results(scores))
    assert table.loc["fails", ["mean", "mean_rank", "failed"]].tolist() == pytest.approx(
        [0.7 / 3, 5.5 / 3, 2]
    )
    assert table.index[0] == "steady"


def test_equal_methods_and_a_single_table_show_no_difference(scores):
    for results in (as_results(scores[["a"]].assign(b=scores["a"])), as_results(scores[:1])):
        table = paper.rank(results)
        assert (table["p"] == 1).all() and (table["friedman_p"] > 0.05).all()
        assert len(bars(charts.critical_difference(results))) == 1


def test_names_stay_text_in_the_diagram(scores):
    figure = charts.critical_difference(as_results(scores.rename(columns={"a": r"$\bad$"})))
    figure.canvas.draw()
    assert any(r"\$\bad\$" in text.get_text() for text in figure.axes[0].texts)


def test_bad_results(scores):
    results = as_results(scores)
    with pytest.raises(ValueError, match="'a' was not run on 0"):
        paper.rank(results[1:])
    with pytest.raises(ValueError, match="at least two methods"):
        paper.rank(results[:20])
    with pytest.raises(ValueError, match="columns dataset, method and nmi"):
        paper.rank(results, measure="nmi")


def test_the_example_on_the_page_runs(monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "beyond.md").read_text("utf-8")
    example = page.split("```python\n")[1].split("```")[0]
    monkeypatch.delattr("clusterlib.plots.paper")  # as in a new process
    monkeypatch.setattr(paper, "benchmark", partial(paper.benchmark, datasets=["zoo"], repeats=1))
    exec(example, {})
    assert plt.gcf().get_suptitle().endswith("of the other 11")
