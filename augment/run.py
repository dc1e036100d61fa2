"""The whole job: select, transfer, build the hybrid corpus, train, score and report."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from augment.hybrid import summary
from augment.hybrid.corpus import Mix, assemble
from augment.hybrid.manifest import write_corpus
from augment.hybrid.selection import select
from augment.report.charges import confusions
from augment.report.page import render_report
from augment.transfer.engines import EngineChoice
from augment.transfer.provenance import pair_with_sources
from augment.transfer.rewriter import TransferSettings
from augment.transfer.stream import transfer
from augment.transfer.tally import Tally
from charge_prediction.benchmark import audit, guess, score_guesses
from charge_prediction.classifiers import DEFAULT_CLASSIFIER, new_classifier
from charge_prediction.data.readers import ReadOptions, read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import atomic_file, check_replaceable, refuse_overwrite, write_records
from charge_prediction.errors import InputError

OUTPUTS = (
    "transferred.jsonl",
    "hybrid.jsonl",
    "hybrid.jsonl.manifest.json",
    "classifier",
    "results.json",
    "report.html",
)

_SAMPLE = Path(__file__).parent / "assets" / "sample"
_TOO_SMALL = "This is the embedded sample, which is model-written. It is too small to prove a gain."
_UNSCORED = "Nothing was scored: there is no test set. Give --test FILE to compare the hybrid with its controls."
_NOT_TABLE_6 = "Our classifier, split and mix are our own: these figures are not comparable with the SC2 paper's."

Progress = Callable[[str, int, int | None], None]


@dataclass(frozen=True)
class Inputs:
    plls: Path
    lay: Path | None = None
    test: Path | None = None
    unlabelled: Path | None = None
    options: ReadOptions = ReadOptions()  # noqa: RUF009

    @property
    def paths(self) -> list[Path | None]:
        return [self.plls, self.lay, self.test, self.unlabelled]

    def labelled(self, path: Path | None) -> list[Record]:
        return list(read_records(path, self.options, style="lay", labelled=True)) if path else []

    def unlabelled_texts(self) -> list[Record]:
        options = replace(self.options, label_field=None)
        return list(read_records(self.unlabelled, options, style="lay")) if self.unlabelled else []


SAMPLE = Inputs(_SAMPLE / "plls.jsonl", _SAMPLE / "lay.jsonl", _SAMPLE / "test.jsonl")


@dataclass(frozen=True)
class Job:
    """`lay` holds the records of `inputs.lay`, which the caller has read in order to choose `mix.labels`."""

    inputs: Inputs
    lay: list[Record]
    mix: Mix
    engine: EngineChoice
    transfer: TransferSettings
    workers: int = 1
    # The files that `mix` was made from, by role, for the manifest.
    mix_files: Mapping[str, Sequence[Path | None]] = field(default_factory=dict)
    classifier: str = DEFAULT_CLASSIFIER


def run(job: Job, out: Path, show: Progress = lambda doing, done, total: None) -> dict[str, Any]:
    """Gives what `results.json` holds. Every input is read before the long work, and nothing is written until after."""
    inputs = job.inputs
    _check_outputs(out, [*inputs.paths, job.engine.model, *job.engine.phrases])
    classifier = new_classifier(job.classifier)
    test, unlabelled = inputs.labelled(inputs.test), inputs.unlabelled_texts()
    court = select(
        read_records(inputs.plls, inputs.options, labelled=True), job.mix.labels, job.mix.per_charge, job.mix.seed
    )
    if not court.records:
        raise InputError("no fact has one of the wanted charges; see --labels", inputs.plls)
    if len(summary.counts(assemble(court, job.lay, [], job.mix))) < 2:
        raise InputError("a classifier needs texts of at least two charges, and these have one", inputs.plls)

    tally = Tally()
    stream = transfer(court.records, job.engine, job.transfer, job.workers)
    rewrites = list(tally.watch(stream, lambda done: show("rewriting", done, len(court.records))))
    hybrid = assemble(court, job.lay, list(pair_with_sources(rewrites, court.records)), job.mix)

    conditions = hybrid.conditions() if test else {"hybrid": hybrid.records}
    show("training classifiers", 0, len(conditions))
    classifier.fit(hybrid.records, unlabelled)
    results: dict[str, Any] = {"conditions": {}}
    if test:
        guesses = {}
        for done, (name, corpus) in enumerate(conditions.items(), 1):
            show("training classifiers", done, len(conditions))
            fitted = classifier if name == "hybrid" else new_classifier(job.classifier).fit(corpus, unlabelled)
            guesses[name] = guess(fitted, test)
        # Every control's texts are in the hybrid.
        results = score_guesses(test, guesses) | audit({"hybrid": hybrid.records}, test, unlabelled)
        predictions = {name: [each.charges] for name, each in guesses.items()}
        results["confusions"] = confusions([record.charges for record in test], predictions)
    caveat = _TOO_SMALL if inputs.plls == SAMPLE.plls else _NOT_TABLE_6 if test else _UNSCORED
    results |= {
        "transfer": {"engine": rewrites[0].origin.engine, "model": rewrites[0].origin.model, **asdict(tally)},
        "settings": _settings(job),
        "counts": summary.counts(hybrid),
        "notes": [*summary.notes(hybrid, job.mix), tally.summary(), caveat],
    }

    report = render_report(results, hybrid)
    classifier.save(out / "classifier")
    write_records(out / "transferred.jsonl", rewrites)
    files: dict[str, Sequence[Path | None]] = {"plls": [inputs.plls], "lay": [inputs.lay]}
    files |= {"phrases": job.engine.phrases, **job.mix_files}
    rewriting = asdict(job.transfer) | {"bundled_phrases": job.engine.bundled_phrases}
    write_corpus(out / "hybrid.jsonl", hybrid, job.mix, files, inputs.options, options=rewriting)
    for name, text in ("report.html", report), ("results.json", json.dumps(results, ensure_ascii=False, indent=1)):
        with atomic_file(out / name) as temporary:
            temporary.write_text(text + "\n", encoding="utf-8")
    return results


def _check_outputs(out: Path, inputs: list[Path | None]) -> None:
    if not next(folder for folder in (out, *out.absolute().parents) if folder.exists()).is_dir():
        raise InputError("this is a file, or lies under one; name a folder to write", out)
    refuse_overwrite([out / name for name in OUTPUTS], inputs)
    check_replaceable(out / "classifier")
    for name in OUTPUTS:
        if name != "classifier" and (out / name).is_dir():
            raise InputError("this is a folder, and the run writes a file of that name", out / name)


def _settings(job: Job) -> dict[str, Any]:
    files = zip(("plls", "lay", "test", "unlabelled"), job.inputs.paths, strict=True)
    return {name: path and path.name.encode(errors="replace").decode() for name, path in files} | {
        "classifier": job.classifier,
        "per_charge": job.mix.per_charge,
        "lay_weight": job.mix.lay_weight,
        "glossary_weight": job.mix.glossary_weight if job.mix.glossary else None,
        "variants": job.transfer.variants,
        "keep_boilerplate": job.transfer.keep_boilerplate,
        "offence_names": job.transfer.offence_names,
        "seed": job.mix.seed,
    }
