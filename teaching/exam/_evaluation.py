"""Questions on judging a clustering."""

from fractions import Fraction

import numpy as np
import pandas as pd

from clusterlib import KMeans, metrics

from ._question import Part, Question, Step, equals, listed, show, summed

CLASSES = ["sport", "politics", "science"]
SPLITS = [(8, 1, 1), (7, 2, 1), (6, 3, 1), (6, 2, 2), (5, 3, 2), (5, 4, 1)]  # of a cluster's ten documents
KS = range(2, 7)
CLEAR_LEAD = 0.05  # of the best silhouette over the next, so that the table has one reading


def external_measures(rng: np.random.Generator) -> Question:
    while True:
        counts = np.array([rng.permutation(split) for split in rng.permutation(SPLITS)[:3]])
        majorities = counts.argmax(axis=1)
        if len(set(majorities)) == 3 and counts[:, majorities[0]].sum() != 10:  # or recall equals precision
            break
    table = pd.DataFrame(counts, [f"cluster {j}" for j in (1, 2, 3)], CLASSES)
    proportions = np.arange(1, 9) / 10
    bits = (-proportions * np.log2(proportions)).round(3)
    logarithms = pd.DataFrame([[f"{value:.3f}" for value in bits]], ["−p log₂ p"], proportions).rename_axis(
        columns="p"
    )

    largest = counts.max(axis=1)
    purity = Fraction(int(largest.sum()), 30)
    entropies = bits[counts - 1].sum(axis=1)
    of_class = int(counts[:, majorities[0]].sum())
    precision = Fraction(int(largest[0]), 10)
    recall = Fraction(int(largest[0]), of_class)
    f_score = 2 * precision * recall / (precision + recall)
    parts = [
        Part(
            "Find the purity of the clustering.",
            [
                Step(f"The largest class in each cluster has {listed(largest)} documents."),
                Step(f"Purity = ({summed(largest)}) / 30 {equals(purity)}."),
            ],
        ),
        Part(
            "Find the entropy of each cluster, and of the clustering, in bits.",
            [
                *(
                    Step(f"Cluster {j + 1}: {summed(bits[counts[j] - 1])} {equals(entropies[j])}.")
                    for j in range(3)
                ),
                Step(
                    "Each holds a third of the documents: "
                    f"({summed(entropies)}) / 3 {equals(entropies.mean())}."
                ),
            ],
        ),
        Part(
            "Find the precision, recall and F-score of cluster 1 for its most frequent class.",
            [
                Step(
                    f"The class is {CLASSES[majorities[0]]}. "
                    f"Precision = {largest[0]} / 10 {equals(precision)}."
                ),
                Step(f"Recall = {largest[0]} / {of_class} {equals(recall)}."),
                Step(
                    f"F = 2 × {show(precision)} × {show(recall)} / ({summed([precision, recall])}) "
                    f"{equals(f_score)}."
                ),
            ],
        ),
        Part(
            "What would the purity be with 30 clusters of one document each? What follows for its use?",
            [
                Step("It would be 1."),
                Step("Purity never falls when a cluster is split, so compare it only at equal k.", 2),
            ],
        ),
    ]
    facts = {
        "purity": purity,
        "entropy": entropies.mean(),
        "precision": precision,
        "recall": recall,
        "f_score": f_score,
    }
    text = "Thirty documents of known topics were put into three clusters. The second table may help."
    return Question("Entropy, purity and F-score", text, [table, logarithms], parts, facts)


def silhouette(rng: np.random.Generator) -> Question:
    """Of the two points that are asked for, one sits well in its cluster and the other does not."""
    labels = np.array([0, 0, 1, 1, 1, 2, 2])
    asked = {"D": 3, "E": 4}
    while True:
        points = np.sort(rng.choice(np.arange(1, 21), 7, replace=False))
        gaps = {
            name: [np.abs(np.delete(points, i)[np.delete(labels, i) == j] - points[i]) for j in range(3)]
            for name, i in asked.items()
        }
        means = {name: [own.mean() for own in by_cluster] for name, by_cluster in gaps.items()}
        widths = {name: (min(u, v) - a) / max(a, min(u, v)) for name, (u, a, v) in means.items()}
        if widths["D"] > 0.2 and widths["E"] < -0.1 and all(u != v for u, _, v in means.values()):
            break
    parts = []
    for name, (first, a, third) in means.items():
        to_first, to_own, to_third = map(summed, gaps[name])
        b = min(first, third)
        steps = [
            Step(f"a = ({to_own}) / 2 = {show(a)}."),
            Step(
                f"To cluster 1: ({to_first}) / 2 = {show(first)}. To cluster 3: "
                f"({to_third}) / 2 = {show(third)}. "
                f"The smaller is b = {show(b)}."
            ),
            Step(
                f"s = (b − a) / max(a, b) = ({show(b)} − {show(a)}) / {show(max(a, b))} "
                f"{equals(widths[name])}."
            ),
        ]
        parts.append(Part(f"Find the silhouette of {name}.", steps))
    meaning = "It is negative: on average, E is nearer to the points of cluster 3 than to those of its own."
    parts.append(Part("What does the silhouette of E tell you?", [Step(meaning, 2)]))
    table = pd.DataFrame({"x": points, "cluster": labels + 1}, list("ABCDEFG")).T
    text = "Seven points on a line are in three clusters. The distance between two is the difference in x."
    return Question("The silhouette", text, [table], parts, widths)


def reading_a_result(rng: np.random.Generator) -> Question:
    """Real output of k-means, on made-up customers who fall into three or four groups."""
    corners = np.array([[28, 30], [28, 110], [62, 30], [62, 110]])
    while True:
        k = int(rng.integers(3, 5))
        groups = rng.permutation(corners)[:k].repeat(40, axis=0)
        customers = pd.DataFrame(rng.normal(groups, [4, 10]), columns=["age", "spend"])
        models = {
            n: KMeans(n, refine=False, random_state=int(rng.integers(2**31))).fit(customers) for n in KS
        }
        widths = pd.Series({n: metrics.silhouette(customers, model.labels_) for n, model in models.items()})
        if widths[k] - widths.drop(k).max() > CLEAR_LEAD:
            break
    costs = pd.Series({n: model.inertia_ for n, model in models.items()})
    sweep = pd.DataFrame({"SSE": costs, "mean silhouette": widths}).map("{:.2f}".format).rename_axis("k").T
    parts = [
        Part(
            "Which k would you choose? Give evidence from both rows.",
            [
                Step(f"k = {k}."),
                Step(f"The mean silhouette is highest there, at {widths[k]:.2f}."),
                Step(
                    "The SSE has its elbow there: "
                    f"it falls from {costs[k - 1]:.2f} to {costs[k]:.2f}, and then "
                    f"only to {costs[k + 1]:.2f}."
                ),
            ],
        ),
        Part(
            f"A colleague chooses k = {KS[-1]}, since its SSE is lowest. What is wrong with that reason?",
            [
                Step(
                    "The best SSE falls with every added cluster, down to 0, "
                    "whether or not there are groups.",
                    2,
                )
            ],
        ),
        Part(
            "Another concludes that these clusters will show who is about to leave the shop. "
            "Does that follow? "
            "How would you find out?",
            [
                Step(
                    "No. Both measures are internal: they say only that the clusters are compact and apart."
                ),
                Step(
                    "Compare the clusters with who really left, "
                    "by a contingency table or an external measure.",
                    2,
                ),
            ],
        ),
    ]
    text = (
        "k-means was run on the scaled ages and spending of some made-up customers, for several values of k."
    )
    facts = {"customers": customers, "k": k, "sse": costs[k], "silhouette": widths[k]}
    return Question("Reading a result", text, [sweep], parts, facts)
