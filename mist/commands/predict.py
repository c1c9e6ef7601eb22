"""`mist predict`: put new texts into the clusters of a saved model."""

import argparse
from pathlib import Path
from typing import Any

from mist.commands.file_options import add_file_options, note, note_written, read, show_scores
from mist.errors import InputError


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "predict",
        help="put new texts into the clusters of a saved model",
        description="Put the texts of a file into the clusters that `mist cluster --save` kept.",
        epilog="example: mist predict topics/ new_tickets.csv -o clustered.csv",
    )
    parser.add_argument("folder", metavar="DIR", help="a folder written by `mist cluster --save`")
    add_file_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    import mist
    from mist import files

    if not Path(args.folder).expanduser().is_dir():
        raise InputError(
            f"There is no folder {args.folder}. Give the folder that `mist cluster --save` wrote, "
            "and then the file of texts."
        )
    files.check_destinations(args.file, args.output, args.report)
    data = read(args)
    files.check_fits(data, args.output)
    estimator = mist.load(args.folder, device=args.device)

    note(f"Assigning {data.describe()}.")
    clusters = estimator.predict(data.texts)
    scores = files.score(data, {"saved model": clusters}) if args.label_column else None
    if args.report:
        vectors = estimator.transform(data.texts)
        page = files.render_report(data, clusters, vectors, estimator.clusters_, scores)
        files.write_report(page, args.report)
    files.write_clusters(data, clusters, args.output)
    if scores is not None:
        show_scores(args, scores)
    note_written(args.output, args.report)
