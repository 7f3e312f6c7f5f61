"""Classifying and clustering serpentine, and training its classifier."""

from .declarations import MODEL_FORMATS, Analysis, Kind, Option, advanced
from .tables import OWN_MODEL, SAMPLES

LOCALITY = Option("locality", "Locality", Kind.COLUMN, 'By default a column headed "locality" or "location".')

ANALYSES = (
    Analysis(
        "serpentine",
        "Classify and cluster serpentine",
        "Tells lizardite or chrysotile (L_Srp) from antigorite (H_Srp), and finds the clusters of each. Whole rocks "
        "need a model trained on whole rocks.",
        SAMPLES,
        (
            LOCALITY,
            Option(
                "class_column",
                "Own labels",
                Kind.COLUMN,
                "Cluster by your Raman or XRD labels instead.",
                unset="None",
                spellings="--class",
            ),
            OWN_MODEL,
            advanced("k", "Clusters in each class", Kind.COUNT, "By default from the silhouette.", spellings="-k --k"),
            advanced(
                "method",
                "Clustering",
                Kind.CHOICE,
                "How clusters are fitted.",
                {"k-means++": "kmeans", "Gaussian mixture": "mixture"},
            ),
            advanced(
                "zeros",
                "Zeros",
                Kind.CHOICE,
                "The paper's constant makes clusters follow which oxides are zero.",
                {"Below detection": "below_detection", "0.0001, as in the paper": "paper"},
            ),
            advanced("mineral_analyses", "Rows are minerals", Kind.SWITCH, "Although they have LOI or trace elements."),
            advanced("clusters", "Saved clusters", Kind.FILE, "Assign the spots to these.", unset="None"),
            advanced(
                "save_clusters", "Save clusters to", Kind.NEW_FILE, "Keep them for other tables.", unset="No file"
            ),
        ),
        function="cluster_serpentine",
    ),
    Analysis(
        "train_serpentine",
        "Train a serpentine classifier",
        "Trains XGBoost on labelled serpentine, and scores it on localities that it has not seen.",
        SAMPLES,
        (
            Option("class_column", "Labels", Kind.COLUMN, "Such as antigorite; found by default.", spellings="--class"),
            LOCALITY,
            Option(
                "search",
                "Search",
                Kind.CHOICE,
                "The paper tries 1,500 settings in ten folds.",
                {"Quick": "quick", "Paper's": "paper"},
            ),
        ),
        MODEL_FORMATS,
    ),
)
