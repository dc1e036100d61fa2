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
    str, typer.Option("--engine", metavar="sc2|rules|llm", help="A trained model of any kind, phrase rules, or an LLM.")
]
To = Annotated[str, typer.Option("--to", metavar="STYLE", help="The style to write.")]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="STYLE", help="The input's style.", show_default="the model's first other one"),
]
Guard = Annotated[
    bool, typer.Option("--guard/--no-guard", help="Protect and check legal facts. Turn it off for other texts.")
]
Device = Annotated[str, typer.Option("--device", metavar="auto|cpu|cuda|cuda:N", help="Where the model runs.")]
Precision = Annotated[
    str,
    typer.Option("--precision", metavar="fp32|bf16", help="A model's arithmetic; bf16 applies where hardware has it."),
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
Like = Annotated[
    Path | None, typer.Option("--like", metavar="FILE", help="A few texts in the wanted style, for a StyIns model.")
]
LlmUrl = Annotated[
    str | None, typer.Option("--llm-url", metavar="URL", help="An OpenAI-compatible server, such as http://HOST/v1.")
]
LlmModel = Annotated[str | None, typer.Option("--llm-model", metavar="NAME", help="The model's name on that server.")]
LlmPrompt = Annotated[str, typer.Option("--llm-prompt", metavar="NAME", help="legal, zero-shot, or a YAML file.")]
LlmConcurrency = Annotated[
    int, typer.Option("--llm-concurrency", metavar="N", min=1, max=256, help="Requests at a time, for each worker.")
]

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
