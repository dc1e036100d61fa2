"""Names an engine in a form that a worker process can be sent, and loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from augment.facts.verify import Equivalents
from augment.transfer.lexicon import Lexicon
from augment.transfer.llm_settings import LlmSettings
from augment.transfer.rewriter import Rewriter, TransferSettings, passages_of
from augment.transfer.rules import RulesEngine
from charge_prediction.errors import InputError
from sc2_core.engine import Engine

BUNDLED_MODEL = Path(__file__).parent.parent / "assets" / "model"
# The names of `sc2_core.methods`, which takes seconds to import.
TRAINED = "sc2", "styins", "storytrans", "style-transformer", "stylelm", "reverse-attention"
ENGINES = *TRAINED, "rules", "llm"


@dataclass(frozen=True)
class EngineChoice:
    """`engine` is one of `ENGINES`; `sc2`, the default, gives way to what the model's folder holds.

    The phrases drive the rules, and tell the guard which negations are equal and which offences may be named.
    `like` holds texts in the wanted style, for StyIns.
    """

    engine: str = "sc2"
    model: Path | None = None
    phrases: Sequence[Path] = ()
    bundled_phrases: bool = True
    device: str = "auto"
    precision: str = "fp32"
    like: Sequence[str] = ()
    llm: LlmSettings | None = None


def load_rewriter(choice: EngineChoice, settings: TransferSettings) -> Rewriter:
    _check(choice)
    lexicon = Lexicon.load(choice.phrases, bundled=choice.bundled_phrases)
    equivalents = Equivalents(lexicon.pairs())
    if choice.engine == "rules":
        return Rewriter(RulesEngine(lexicon), equivalents, settings)
    if choice.llm:
        try:
            from augment.transfer.llm import LlmEngine
        except ImportError as error:
            raise InputError(f"--engine llm needs the extra llm ({error}): pip install 'legal-augment[llm]'") from None
        return Rewriter(LlmEngine(choice.llm), equivalents, settings, lexicon, aligned=True)
    return Rewriter(_load_model(choice, settings), equivalents, settings, lexicon)


def _check(choice: EngineChoice) -> None:
    engine = choice.engine
    if engine not in ENGINES:
        raise InputError(f"the engine {engine!r} is unknown; choose from {', '.join(ENGINES)}")
    if engine in TRAINED and engine != "sc2" and not choice.model:
        recipe = f" --config legal-{engine}" if engine in ("styins", "storytrans") else ""
        raise InputError(f"no {engine} model is bundled; train one with `augment train{recipe}` and give --model")
    if engine not in TRAINED and choice.model:
        raise InputError(f"the {engine} engine takes no model; leave out --model or --engine")
    if engine not in TRAINED and choice.like:
        raise InputError(f"--like needs a StyIns model, not the {engine} engine")
    if (engine == "llm") != bool(choice.llm):
        raise InputError("--engine llm, --llm-url and --llm-model go together; give all three or none")
    if choice.precision not in ("fp32", "bf16"):
        raise InputError(f"the precision {choice.precision!r} is unknown; choose from fp32, bf16")
    if not choice.phrases and not choice.bundled_phrases:
        raise InputError("there are no phrases; name a file with --phrases")


def _load_model(choice: EngineChoice, settings: TransferSettings) -> Engine:
    from sc2_core.methods import METHODS, load_engine  # imports torch
    from sc2_core.styins.engine import StyInsEngine

    load = load_engine if choice.engine == "sc2" else METHODS[choice.engine].engine.load
    engine = load(Path(choice.model or BUNDLED_MODEL), choice.precision == "bf16", choice.device)
    if choice.like:
        if not isinstance(engine, StyInsEngine):
            raise InputError(f"--like needs a StyIns model, and this one is {engine.title}")
        documents = (passages_of(text, engine, settings) for text in choice.like)
        engine.imitate(settings.to, [passage for document in documents for passage in document.passages])
    return engine
