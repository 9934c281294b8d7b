"""The keys are worked without the library. Here it, scipy and scikit-learn work the same questions."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

import clusterlib as cl
from teaching.exam._papers import draw_paper, render, write_papers
from teaching.exam._question import show

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def papers():
    return [draw_paper(seed, number) for seed in range(15) for number in (1, 2)]


def each(papers, title):
    questions = [question for paper in papers for question in paper if question.title == title]
    assert len(questions) == len(papers)
    return [(question, question.tables[0], question.facts) for question in questions]


def assert_in_key(question, *numbers):
    working = " ".join(step.working for part in question.parts for step in part.steps)
    written = re.findall(r"−?\d+(?:\.\d+)?", working)
    assert {show(round(number, 9)) for number in numbers} <= set(written)


def test_scaling(papers):
    for question, table, facts in each(papers, "Scaling"):
        scaled = cl.encode(table)
        np.testing.assert_allclose(facts["scaled"], scaled)
        before, after = (cl.distances.pairwise(own, metric="manhattan")[0, 1:] for own in (table, scaled))
        np.testing.assert_allclose([facts["before"], facts["after"]], [before, after])
        assert question.parts[2].steps[-1].working == f"The nearest is {'BCD'[after.argmin()]}."
        assert_in_key(question, *before, *after)


def test_jaccard(papers):
    for question, table, facts in each(papers, "Binary attributes"):
        wider = np.pad(table, [(0, 0), (0, facts["more"])])
        for name, rows, metric in [
            ("jaccard", table, "jaccard"),
            ("matching", table, "matching"),
            ("diluted", wider, "matching"),
        ]:
            distance = cl.distances.pairwise(rows, metric=metric)[0, 1]
            assert float(facts[name]) == pytest.approx(distance)
            assert_in_key(question, distance)


def test_gower(papers):
    types = {"pain": ["none", "mild", "severe"], "allergy": {"asymmetric": "yes"}}
    for question, table, facts in each(papers, "Gower's distance"):
        distances = cl.gower_distances(table, types=types)[0, 1:]
        assert [float(facts["Q"]), float(facts["R"])] == pytest.approx(distances)
        assert distances.max() < 1
        assert_in_key(question, *distances)


def test_k_means(papers):
    for question, table, facts in each(papers, "A round of k-means"):
        points = table.T.to_numpy()
        labels = cl.distances.pairwise(points, facts["starts"], metric="euclidean").argmin(axis=1)
        assert labels.tolist() == facts["labels"].tolist()
        assert facts["sse"] == pytest.approx(cl.metrics.cohesion(points, labels, scale=None))
        # After one round, scikit-learn assigns the points once more.
        model = KMeans(2, init=facts["starts"], n_init=1, max_iter=1).fit(points)
        np.testing.assert_allclose(model.cluster_centers_, facts["centres"])
        assert np.flatnonzero(model.labels_ != labels).tolist() == [facts["mover"]]
        assert_in_key(question, facts["sse"], *model.cluster_centers_.flat)


def test_k_prototypes(papers):
    for _, table, facts in each(papers, "A round of k-prototypes"):
        starts = table.head(2)
        labels = {}
        for gamma in (facts["gamma"], 1e-9):
            model = cl.KPrototypes(2, scale=None, gamma=gamma, init=starts, refine=False).fit(starts)
            labels[gamma] = model.predict(table)
        assert labels[facts["gamma"]].tolist() == facts["labels"].tolist()
        assert np.flatnonzero(labels[1e-9] != facts["labels"]).tolist() == [facts["overruled"]]
        centres = [cl.KPrototypes(1).fit(rows).cluster_centers_ for _, rows in table.groupby(facts["labels"])]
        assert pd.concat(centres).round(9).to_numpy().tolist() == facts["prototypes"]


def test_dendrograms(papers):
    for _, table, facts in each(papers, "Dendrograms"):
        assert len(set(squareform(table))) == 10
        for name, merges in facts.items():
            assert [height for *_, height in merges] == linkage(squareform(table), name)[:, 2].tolist()
            labels = cl.AgglomerativeClustering(2, linkage=name, metric="precomputed").fit_predict(
                table.to_numpy()
            )
            assert {frozenset(table.index[labels == j]) for j in (0, 1)} == set(
                map(frozenset, merges[-1][:2])
            )


def test_external_measures(papers):
    for question, table, facts in each(papers, "Entropy, purity and F-score"):
        labels, truth = (grid.ravel().repeat(table.to_numpy().ravel()) for grid in np.indices((3, 3)))
        assert float(facts["purity"]) == pytest.approx(cl.metrics.purity(truth, labels))
        assert facts["entropy"] == pytest.approx(
            cl.metrics.entropy(truth, labels), abs=0.002
        )  # from rounded logs
        first = cl.metrics.cluster_scores(truth, labels).loc[0, ["precision", "recall", "f_score"]]
        assert [float(facts[name]) for name in first.index] == pytest.approx(first.tolist())
        assert_in_key(question, cl.metrics.purity(truth, labels), *first)


def test_silhouette(papers):
    for question, table, facts in each(papers, "The silhouette"):
        widths = np.asarray(cl.metrics.silhouette_samples(table.T[["x"]], table.loc["cluster"]))[3:5]
        assert [facts["D"], facts["E"]] == pytest.approx(widths)
        assert_in_key(question, *widths)


def test_reading_a_result(papers):
    for _, table, facts in each(papers, "Reading a result"):
        scaled = cl.encode(facts["customers"])
        model = KMeans(facts["k"], n_init=3, random_state=0).fit(scaled)
        assert facts["sse"] == pytest.approx(model.inertia_)
        assert facts["silhouette"] == pytest.approx(
            silhouette_score(scaled, model.labels_, metric="manhattan")
        )
        shown = table.astype(float)
        assert shown.loc["mean silhouette"].idxmax() == facts["k"]
        assert shown.loc["SSE"].is_monotonic_decreasing


def test_papers_differ_but_ask_the_same_steps_for_the_same_marks(papers):
    plans = {
        str([[[step.marks for step in part.steps] for part in question.parts] for question in paper])
        for paper in papers
    }
    assert len(plans) == 1
    assert sum(question.marks for question in papers[0]) == 100
    assert len({render(paper, "Paper", is_key=False) for paper in papers}) == len(papers)


def test_a_paper_holds_no_working(papers):
    assert 'class="step"' in render(papers[0], "Key", is_key=True)
    assert not re.search('class="step"|<svg', render(papers[0], "Paper", is_key=False))


def test_a_second_run_removes_its_own_further_papers_and_nothing_else(tmp_path):
    first = write_papers(2, 1, tmp_path)[0].read_text("utf-8")
    (tmp_path / "paper_9.html").write_text("mine")
    write_papers(1, 1, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["key_1.html", "paper_1.html", "paper_9.html"]
    assert (tmp_path / "paper_1.html").read_text("utf-8") == first
    with pytest.raises(FileExistsError, match="paper_9.html"):
        write_papers(9, 1, tmp_path)


@pytest.mark.slow
def test_papers_and_keys_print_on_a4_with_no_question_cut(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (shutil.which("chromium") and shutil.which("pdftotext")):
        pytest.skip("needs chromium and pdftotext")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        for path in write_papers(1, 3, tmp_path):
            page.goto(path.as_uri())
            page.pdf(path=tmp_path / "printed.pdf", prefer_css_page_size=True)
            assert "(A4)" in subprocess.check_output(["pdfinfo", tmp_path / "printed.pdf"], text=True)
            text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "printed.pdf", "-"], text=True)
            assert all(re.match(r"\s*\d+\. [A-Z]", sheet) for sheet in text.split("\f")[1:-1])
        browser.close()
