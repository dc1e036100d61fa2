"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")]
OutFile = Annotated[Path, typer.Option("--out", metavar="FILE", help="The file to write.")]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="jsonl|cail|csv|parquet", help="How to write.", show_default="by the suffix, else jsonl"
    ),
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="Fixes every random choice.")]

Model = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A model's folder.", show_default="the bundled one"),
]
EngineName = Annotated[
    str, typer.Option("--engine", metavar="sc2|storytrans|rules", help="The kind of model, or phrase rules alone.")
]
Device = Annotated[str, typer.Option("--device", metavar="auto|cpu|cuda|cuda:N", help="Where the model runs.")]
Precision = Annotated[
    str, typer.Option("--precision", metavar="fp32|bf16", help="SC2's arithmetic; bf16 applies where hardware has it.")
]
OffenceNames = Annotated[
    bool, typer.Option("--offence-names/--no-offence-names", help="Let a rewrite name the act, as in 涉嫌酒驾.")
]
Variants = Annotated[int, typer.Option("--variants", metavar="N", min=1, max=100, help="Rewrites of each fact.")]
KeepBoilerplate = Annotated[
    bool, typer.Option("--keep-boilerplate", help="Do not cut court formulas and evidence lists.")
]
Workers = Annotated[int, typer.Option("--workers", metavar="N", min=1, max=256, help="Processes that rewrite.")]
Phrases = Annotated[
    list[Path] | None, typer.Option("--phrases", metavar="FILE", help="Phrases to add to the lexicon; may be repeated.")
]
NoBundledPhrases = Annotated[bool, typer.Option("--no-bundled-phrases", help="Use only the files of --phrases.")]

Lay = Annotated[Path | None, typer.Option("--lay", metavar="FILE", help="A few lay texts with their charges.")]
Labels = Annotated[
    str | None,
    typer.Option(
        "--labels",
        metavar="lay|all|FILE",
        help="Keep the charges of --lay, all, or those of a file.",
        show_default="lay if --lay is given, else all",
    ),
]
PerCharge = Annotated[
    int | None, typer.Option("--per-charge", metavar="N", min=0, help="The most court facts of a charge; 0 keeps all.")
]
LayWeight = Annotated[
    float, typer.Option("--lay-weight", metavar="W", min=0, max=1e6, help="How many texts a lay example counts as.")
]
UseGlossary = Annotated[
    bool, typer.Option("--glossary/--no-glossary", help="Add rows of each charge's name, lay terms and descriptions.")
]
GlossaryFiles = Annotated[
    list[Path] | None,
    typer.Option("--glossary-file", metavar="FILE", help="Entries to add to the glossary; may be repeated."),
]
NoBundledGlossary = Annotated[
    bool, typer.Option("--no-bundled-glossary", help="Use only the files of --glossary-file.")
]
GlossaryWeight = Annotated[
    float, typer.Option("--glossary-weight", metavar="W", min=0, max=1e6, help="How many texts such a row counts as.")
]
