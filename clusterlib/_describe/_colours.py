"""The colour of each cluster, which charts and reports share."""

# Okabe and Ito's colours, then Tol's: both sets stay apart under the common kinds of colour blindness.
CLUSTER_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#332288", "#999933", "#882255", "#44AA99", "#DDCC77", "#000000"),
)
