"""`ocr-orient evaluate`."""

import json
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ocr_orient import evaluation
from ocr_orient.errors import InputError
from ocr_orient.manifest import NOT_PAGES, Row, read_manifest
from ocr_orient.page.cascade import Cascade
from ocr_orient_adapters.cli import console, options
from ocr_orient_adapters.options import cores

_COLUMNS = {"acc_7.5": "Acc@7.5 %", "acc_15": "Acc@15 %", "severe90": "severe90 %", "mae": "MAE °"}


def evaluate(
    manifest: Annotated[Path, typer.Argument(help="A CSV with `file` and `angle` columns.")],
    split: Annotated[str, typer.Option(help="Rows without a split count as `test`.")] = "test",
    as_json: Annotated[bool, typer.Option("--json", help="The scores as one JSON object.")] = False,
    models: options.Models = None,
    jobs: options.Jobs = None,
) -> None:
    """Score the page models on labelled images, each turned to 16 angles."""
    from ocr_orient_adapters.workers import CrashError, run_all

    _cascade(models)
    rows = [
        row
        for row in read_manifest(manifest)
        if row.split == split.lower() and row.angle is not None and row.domain not in NOT_PAGES
    ]
    if not rows:
        raise InputError(
            f"{manifest}: no page with an angle is in the split '{split}'; see --split"
        )
    results = []
    with console.progress("images") as advance:
        judged = run_all(partial(_judge, models), rows, jobs or cores())
        for done, (row, errors) in enumerate(judged, 1):
            if isinstance(errors, CrashError):
                raise CrashError(row.file)
            results += errors
            advance(done, len(rows))
    summary = evaluation.summarise(results)
    if as_json:
        print(json.dumps(summary, indent=1))
    else:
        _print_table("The ensemble alone", summary["ensemble"])
        _print_table("The whole pipeline", summary["pipeline"])


@cache
def _cascade(models: Path | None) -> Cascade:
    return Cascade(models, threads=1)


def _judge(models: Path | None, row: Row) -> list[evaluation.Errors]:
    return evaluation.judge(_cascade(models), row)


def _print_table(title: str, scores: dict[str, Any]) -> None:
    def shown(estimate: dict[str, float]) -> str:
        return "{value:.2f} ({low:.1f}-{high:.1f})".format(**estimate)

    print(f"{title}: macro Acc@15 {shown(scores['macro_acc_15'])} %, with 95% intervals")
    print(f"{'':32}{'images':>7}", *(f"{heading:>21}" for heading in _COLUMNS.values()))
    sources = {f"source {name}": part for name, part in scores["sources"].items()}
    for name, part in ({"all": scores["all"]} | scores["domains"] | sources).items():
        cells = (f"{shown(part[column]):>21}" for column in _COLUMNS)
        print(f"{console.printable(name):32}{part['images']:7}", *cells)
    print()
