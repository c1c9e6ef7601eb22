"""`mist cluster`: group the texts of a file."""

import argparse
from typing import Any

from mist.commands.file_options import add_file_options, note, note_written, read, show, show_scores
from mist.settings import PROFILES

_MOST_LISTED = 30


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "cluster",
        help="group the texts of a file by topic",
        description="Group the texts of a file by topic, and write its rows with their clusters.",
        epilog="example: mist cluster tickets.xlsx -o clustered.xlsx --report report.html",
    )
    add_file_options(parser)
    group = parser.add_argument_group("clustering")
    group.add_argument(
        "-k", type=_k, default="auto", metavar="N", help="how many clusters (default: auto)"
    )
    group.add_argument(
        "--method",
        choices=("auto", "mist", "sccl", "kmeans"),
        default="auto",
        help="mist and sccl are the paper's methods, and train for minutes (default: auto)",
    )
    group.add_argument(
        "--model",
        metavar="NAME",
        help="a sentence-transformers name or folder (default: all-MiniLM-L6-v2, for English)",
    )
    group.add_argument(
        "--profile",
        choices=tuple(PROFILES),
        default="laptop",
        help="how mist and sccl train (default: laptop)",
    )
    group.add_argument("--seed", type=int, default=0, metavar="S", help="(default: 0)")
    group.add_argument("--save", metavar="DIR", help="keep the model, for `mist predict`")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from mist import files

    files.check_destinations(
        args.file, args.output, args.report, args.save, {"encoder": args.model}
    )
    if args.save:
        from mist.saving import check_folder

        check_folder(args.save)
    data = read(args)
    files.check_fits(data, args.output)
    estimator = files.make_estimator(
        data, args.k, args.method, args.model, args.seed, args.device, args.profile
    )

    note(f"Clustering {data.describe()}.")
    estimator.fit(data.texts)
    scores = files.score_with_baseline(data, estimator, args.method) if args.label_column else None
    clusters = estimator.clusters_
    if args.report:
        page = files.render_report(data, estimator.labels_, estimator.embedding_, clusters, scores)
    if args.save:
        estimator.save(args.save)
    if args.report:
        files.write_report(page, args.report)
    files.write_clusters(data, estimator.labels_, args.output)

    show(args, "cluster     size  keywords")
    largest = clusters.sort_values("size", ascending=False, kind="stable")[:_MOST_LISTED]
    for cluster, row in largest.iterrows():
        show(args, f"{cluster:>7}  {row['size']:>7,}  {', '.join(row['keywords'][:6])}")
    if len(clusters) > _MOST_LISTED:
        show(args, f"... and {len(clusters) - _MOST_LISTED:,} more. --report lists them all.")
    if scores is not None:
        show_scores(args, scores)
    note_written(args.output, args.report, args.save)


def _k(value: str) -> int | str:
    try:
        return value if value == "auto" else int(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"give a whole number or auto, not {value!r}") from None
