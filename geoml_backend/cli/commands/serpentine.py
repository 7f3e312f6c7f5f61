"""`geoml serpentine`, `geoml train serpentine` and the serpentine figures of `geoml plot`."""

from geoml_backend.cli.commands import Commands, add_command
from geoml_backend.cli.table_options import add_layer_argument, add_table_arguments

_FIGURES = {
    "oxides": ("RESULTS", "Serpentine: the eight oxides in each class."),
    "clusters": ("RESULTS", "Serpentine: the eight oxides in each cluster."),
    "silhouette": ("RESULTS", "Serpentine: the silhouette against the number of clusters."),
    "components": ("RESULTS", "Serpentine: the clusters in their principal components."),
    "localities": ("RESULTS", "Serpentine: stacked bars of the clusters at each locality."),
    "confusion": ("MODEL", "Serpentine: the confusion matrices of a trained model."),
    "importance": ("MODEL", "Serpentine: the importance of each oxide to a trained model."),
    "learning": ("MODEL", "Serpentine: the learning curve of a trained model."),
}
_LOCALITY = 'the column of localities (default: one headed "locality" or "location")'


def add_commands(groups: Commands) -> None:
    parser = add_command(groups.top, "serpentine", "serpentine", "Classify and cluster serpentine analyses.")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=".gpkg, .geojson, .csv or .xlsx")
    parser.add_argument("--locality", metavar="COLUMN", help=_LOCALITY)
    parser.add_argument("--class", dest="class_column", metavar="COLUMN", help="cluster by your Raman or XRD labels")
    parser.add_argument("--model", metavar="M", help="a model from `geoml train serpentine` (default: built in)")
    parser.add_argument(
        "--mineral-analyses", action="store_true", help="the rows are minerals, although they have LOI or traces"
    )
    group = parser.add_argument_group("clustering")
    group.add_argument("-k", "--k", type=int, metavar="N", help="clusters in each class (default: from the silhouette)")
    group.add_argument("--method", choices=("kmeans", "mixture"), help="k-means++ (default) or a Gaussian mixture")
    group.add_argument(
        "--zeros", choices=("below_detection", "paper"), help="impute zeros (default), or use the paper's 0.0001"
    )
    group.add_argument("--save-clusters", metavar="FILE", help="keep the fitted clusters")
    group.add_argument("--clusters", metavar="FILE", help="assign the spots to clusters that were saved earlier")
    add_table_arguments(parser)

    parser = add_command(groups.train, "serpentine", "train_serpentine", "Train a classifier on labelled serpentine.")
    parser.add_argument("-o", "--output", required=True, metavar="M", help="the model file to write")
    parser.add_argument("--class", dest="class_column", metavar="COLUMN", help="the labels (default: found)")
    parser.add_argument("--locality", metavar="COLUMN", help=_LOCALITY)
    parser.add_argument(
        "--search", choices=("quick", "paper"), help="quick (default), or the paper's 1,500 settings and ten folds"
    )
    add_table_arguments(parser)

    for figure, (source, purpose) in _FIGURES.items():
        parser = add_command(groups.plot, figure, "plot_serpentine", purpose)
        parser.set_defaults(figure=figure)
        made_by = "geoml serpentine" if source == "RESULTS" else "geoml train serpentine"
        parser.add_argument("results", metavar=source, help=f"a file from `{made_by}`")
        parser.add_argument("-o", "--output", required=True, metavar="FIGURE", help=".svg, .pdf or .png")
        parser.add_argument("--dpi", type=float, help="the resolution of a PNG (default: 300)")
        if source == "RESULTS":
            add_layer_argument(parser)
        if figure == "localities":
            parser.add_argument("--locality", metavar="COLUMN", help="default: the column used in clustering")
