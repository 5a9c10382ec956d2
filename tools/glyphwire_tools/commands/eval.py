import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from glyphwire import InputError
from glyphwire_tools.cli import complain
from glyphwire_tools.labelled_set import LabelledSet, add_set_arguments, labelled_sets
from glyphwire_tools.sheet import Result, failure_sheet
from glyphwire_training.scoring.score import score


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser, "+")
    parser.add_argument(
        "--sheets", type=Path, default=Path(), metavar="DIR", help="where NAME-failures.html goes (here)"
    )


def run(arguments: Namespace) -> int:
    status = 0
    arguments.sheets.mkdir(parents=True, exist_ok=True)
    for labelled in labelled_sets(arguments.folders, arguments):
        results = []
        for item in labelled.items:
            try:
                reading = labelled.read(item.image)
                answer = labelled.answer(reading)
                results.append(Result(item.image, labelled.truth(item, answer), answer, reading))
            except InputError as error:
                status = complain(error)
        sheet = arguments.sheets / f"{labelled.name}-failures.html"
        if results and not _report(labelled, results, sheet, arguments.json):
            status = status or 1
    return status


def _report(labelled: LabelledSet, results: list[Result], sheet: Path, as_json: bool) -> bool:
    """Prints the score and writes the sheet. False if the set falls short of its table."""
    rule = labelled.rule
    total = score(rule, [each.answer for each in results], [each.truth for each in results])
    reasons = Counter(str(each.reading.reason) for each in results if each.answer is None)
    summary = f"{labelled.name}: {total.percent:.1f}% ({rule.measure}, profile {rule.profile}, {len(results)} images)"
    if rule.measure not in ("words", "phrases"):
        summary += f": {total.right} right, {total.wrong} wrong" + f", {total.no_read} no read" * rule.scores_value
    sheet.write_text(failure_sheet(summary, rule, results), encoding="utf-8", errors="replace")
    if as_json:
        print(
            json.dumps({"set": labelled.name, **asdict(rule), **asdict(total), "reasons": reasons, "sheet": str(sheet)})
        )
    else:
        print(
            summary,
            *(f"  {count:5}  {reason}" for reason, count in reasons.most_common()),
            f"  failures: {sheet}",
            sep="\n",
        )
    shortfalls = labelled.entry.shortfalls(total) if labelled.entry else []
    for each in shortfalls:
        print(f"glyphwire: {labelled.name}: {each}", file=sys.stderr)
    return not shortfalls
