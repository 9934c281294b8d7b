"""What lessons 5 to 8 and notebook 21 conclude, from their own cells, on five other seeds."""

import numpy as np
import pandas as pd
from pytest import approx

import clusterlib as cl
from clusterlib.metrics import contingency_table, matched_accuracy


def test_the_linkages_succeed_and_fail_where_lesson_5_says(run_lesson, seed):
    lesson = run_lesson("05", seed)
    assert lesson.scores["digits: accuracy"].idxmax() == "ward"
    assert lesson.scores.loc["single", "digits: largest cluster"] > 0.95
    complete, single, with_street = (
        matched_accuracy(lesson.ring, cl.AgglomerativeClustering(2, linkage=name).fit_predict(table)[:300])
        for table, name in lesson.cases
    )
    assert single == 1 and max(complete, with_street) < 0.9


def test_the_tree_of_the_zoo_does_not_rest_on_the_order_of_its_rows(seed):
    # Many of its distances tie, and the order of the rows breaks the ties.
    zoo = cl.load_dataset("zoo")
    animals = zoo.features.sample(frac=1, random_state=seed)

    def counts(k, linkage="average"):
        labels = cl.AgglomerativeClustering(k, linkage=linkage).fit_predict(animals)
        return contingency_table(zoo.labels[animals.index], labels)

    seven = counts(7)
    assert (seven[["mammal", "bird", "fish"]].max() >= [37, 20, 13]).all()
    assert (seven["reptile"] > 0).sum() == 3 and seven.sum(axis=1).min() == 1
    three = counts(3).idxmax()
    assert three["bird"] == three["insect"] == three["invertebrate"] != three["mammal"]
    assert counts(7, "ward")["mammal"].max() < 30


def test_plain_distances_resist_an_outlier_longer_but_not_for_ever(run_lesson, seed):
    is_fooled = run_lesson("05", seed).smallest == 1
    assert is_fooled.to_dict("list") == {"squared": [False, True, True], "plain": [False, False, True]}


def test_dbscan_and_spectral_clustering_find_the_ring_in_spite_of_the_street(run_lesson, seed):
    lesson = run_lesson("05", seed)
    small, chosen, large = (
        cl.DBSCAN(e, min_samples=8).fit_predict(lesson.county) for e in (0.02, 0.055, 0.12)
    )
    assert chosen.max() == 1 and (chosen[-4:] == -1).all()
    assert matched_accuracy(lesson.ring, chosen[:300]) > 0.99
    assert (small[100:300] == -1).mean() > 0.5 and large.max() == 0
    assert matched_accuracy(lesson.ring, lesson.spectral.labels_[:300]) > 0.99
    assert (lesson.birds.groupby(lesson.dense)[["island", "sex"]].nunique() == 1).all(axis=None)


def test_the_patients_split_usefully_and_with_no_gap(run_lesson, seed):
    lesson = run_lesson("06", seed)
    means = lesson.patients.groupby(lesson.labels)[["peak heart rate", "exercise angina"]].mean()
    assert means.idxmax().tolist() == [0, 1]
    scores = lesson.external.drop("one cluster each")
    assert scores["entropy"].idxmin() == scores["purity"].idxmax() == "k-prototypes"
    assert scores.loc["k-prototypes", "accuracy"] == approx(0.8, abs=0.05)
    assert lesson.means.idxmax() == 2 and lesson.means.max() < 0.35
    assert lesson.internal["silhouette"].idxmax() == "patients"
    assert lesson.internal.loc["patients", "stability"] > 0.85
    # No gap: the fifth of the range that lies around the border is not much emptier than the average fifth.
    lead = np.diff(lesson.model.transform(lesson.patients)).ravel()
    assert (np.abs(lead) < np.ptp(lead) / 10).mean() > 0.15
    assert cl.metrics.purity(lesson.patients["high sugar"], lesson.labels) == approx(
        258 / 303
    )  # the baseline


def test_shuffling_detects_association_and_not_groups(run_lesson, seed):
    cloud, shuffled_cloud, groups, shuffled_groups = run_lesson("06", seed).widths.values()
    assert cloud > shuffled_cloud + 0.1
    assert groups == approx(shuffled_groups, abs=0.02)


def test_more_than_two_clusters_help_only_the_fitted_patients(run_lesson, seed):
    task = run_lesson("06", seed).task
    held_out = task["held-out patients"]
    assert held_out[2] > held_out[1] + 0.2 and held_out[2] > held_out.max() - 0.02
    assert task.loc[200, "fitted patients"] > 0.95


def test_the_winner_changes_with_the_table(run_lesson, seed):
    lesson = run_lesson("07", seed)
    ari = lesson.ari
    for table, winner in {"penguins": "KAMILA", "zoo": "average linkage", "ring": "spectral"}.items():
        assert ari.loc[winner, table] > ari[table].drop(winner).max() + 0.1 or ari.loc[winner, table] == 1
    assert set(ari.index[ari["ring"] > 0.15]) == {"spectral", "DBSCAN"}
    assert ari.loc["average linkage", ["credit", "voting"]].max() < 0.03
    assert ari["credit"].median() < 0.03 and ari.loc["latent classes", "credit"] < 0.03
    assert (ari.loc["KAMILA"] < ari.drop("KAMILA").max() + 0.03).drop("penguins").all()
    grouping = lesson.birds["sex"].mask(lesson.species == "Gentoo", "large")
    assert matched_accuracy(grouping, lesson.found["k-prototypes"]) > 0.98


def test_scaling_and_gamma_decide_on_credit(run_lesson, seed):
    grid = run_lesson("07", seed).grid
    assert grid["unscaled"].max() < 0.03 and grid.loc["k-prototypes"].max() > 0.35
    assert grid.loc["k-means, gamma 2"].max() < 0.2
    assert grid.max(axis=1).idxmax() == "k-means, gamma auto"


def test_the_silhouette_sometimes_picks_the_winner_and_sometimes_chance(run_lesson, seed):
    picks = run_lesson("07", seed).picks
    assert (picks["its ARI"] == picks["the best ARI"]).any()
    assert picks.loc["credit", "its ARI"] < 0.03
    assert (picks["the best ARI"] - picks["its ARI"])[["penguins", "ring"]].min() > 0.3


def test_the_house_has_two_blocs_and_a_middle(run_lesson, seed):
    lesson = run_lesson("08", seed)
    assert np.diff(lesson.history).min() > -1e-9
    library = cl.LatentClass(2, types=dict.fromkeys(lesson.complete, "symmetric"), random_state=seed)
    assert lesson.history[-1] / len(lesson.complete) == approx(
        library.fit(lesson.complete).score(lesson.complete), abs=0.005
    )
    # The chart of our own EM numbers its clusters as the library's table does.
    theirs = lesson.model.category_shares_.xs("y", level=1, axis=1)[lesson.p_yes.columns]
    assert np.abs(lesson.p_yes.to_numpy() - theirs.to_numpy()).max() < 0.15
    assert (lesson.confidence < 0.9).mean() < 0.05
    assert lesson.bic[2] == approx(-2 * 435 * lesson.model.score(lesson.votes) + 33 * np.log(435))
    assert lesson.bic[1] - lesson.bic[2] > 5 * (lesson.bic[2] - lesson.bic.min()) and lesson.bic.idxmin() > 3
    middle = lesson.three.labels_ == 2
    assert middle.mean() == approx(0.2, abs=0.04)
    assert lesson.congress.labels[middle].value_counts(normalize=True).min() > 0.3
    assert middle[(lesson.bloc == "1").to_numpy() & (lesson.congress.labels == "democrat")].mean() > 0.5


def test_fuzzy_memberships_follow_m(run_lesson, seed):
    points = run_lesson("08", seed).points
    fits = [cl.FuzzyKPrototypes(3, fuzziness=m, random_state=seed).fit(points) for m in (1.1, 4)]
    crisp, vague = (fit.predict_proba(points).max(axis=1).mean() for fit in fits)
    assert crisp > 0.97 and vague < 0.6


def test_a_mixture_misleads_where_lesson_8_says(run_lesson, seed):
    lesson = run_lesson("08", seed)
    assert lesson.flexible.idxmax().to_dict() == {"mean log-likelihood": "own", "accuracy": "shared"}
    (confidence, accuracy), (copied_confidence, copied_accuracy) = lesson.honesty.to_numpy()
    assert confidence == approx(accuracy, abs=0.03)
    assert copied_confidence > confidence + 0.05 and copied_accuracy < accuracy - 0.05
    assert lesson.skewed.idxmin().to_dict() == {"income": 3, "log": 1}


def test_each_tool_for_k_misleads_where_notebook_21_says(run_lesson, seed):
    lesson = run_lesson("21", seed)
    assert lesson.widths.idxmax().tolist() == [4, 2, 2]
    letters = lesson.by_k.set_index("n_clusters")
    assert letters.loc[8, "silhouette"] == 1 and letters["bits_saved"].max() < 0
    grouped = lesson.overlaps.drop(columns="one cloud")
    assert grouped.loc[4].min() > 0.95 and grouped.loc[5].max() < 0.85
    assert lesson.overlaps.loc[2, "one cloud"] > 0.75
    assert lesson.tendency["one cloud"] > 0.8 and lesson.tendency["uniform noise"] == approx(0.5, abs=0.06)


def test_neither_cost_nor_association_is_a_safe_guide(run_lesson, seed):
    lesson = run_lesson("21", seed)
    numbers, categories = lesson.tried.values()
    assert numbers["cost"].idxmin() == categories["cost"].idxmin() == approx(0.001)
    accuracy = pd.concat([numbers["accuracy"], categories["accuracy"]], axis=1).iloc[[0, -1]]
    assert (accuracy > 0.8).to_numpy().tolist() == [[True, False], [False, True]]
    assert lesson.weights_of(lesson.penguins).idxmin() == "year"
    assert lesson.weights_of(lesson.lone).idxmin() == "groups"


def test_the_penguins_divide_by_size_and_sex(run_lesson, seed):
    lesson = run_lesson("21", seed)
    assert (lesson.best_gamma, lesson.best_k) == (0.1, 4) and lesson.overlap > 0.85
    grouping = lesson.birds["sex"] + (lesson.species == "Gentoo").astype(str)
    assert matched_accuracy(grouping, lesson.model.labels_) > 0.95
