"""Names an engine in a form that a worker process can be sent, and loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from augment.facts.verify import Equivalents
from augment.transfer.lexicon import Lexicon
from augment.transfer.rewriter import Rewriter, TransferSettings
from augment.transfer.rules import RulesEngine
from charge_prediction.errors import InputError
from sc2_core.engine import Engine

BUNDLED_MODEL = Path(__file__).parent.parent / "assets" / "model"


@dataclass(frozen=True)
class EngineChoice:
    """`engine` is `sc2`, `storytrans` or `rules`; `sc2`, the default, gives way to what the model's folder holds.

    The phrases drive the rules, and tell the guard which negations are equal and which offences may be named.
    """

    engine: str = "sc2"
    model: Path | None = None
    phrases: Sequence[Path] = ()
    bundled_phrases: bool = True
    device: str = "auto"
    precision: str = "fp32"


def load_rewriter(choice: EngineChoice, settings: TransferSettings) -> Rewriter:
    if choice.engine not in ("sc2", "storytrans", "rules"):
        raise InputError(f"the engine {choice.engine!r} is unknown; choose from sc2, storytrans, rules")
    if choice.engine == "storytrans" and not choice.model:
        raise InputError("no StoryTrans model is bundled; train one with --config legal-storytrans and give --model")
    if choice.engine == "rules" and choice.model:
        raise InputError("the rules engine takes no model; leave out --model or --engine")
    if choice.precision not in ("fp32", "bf16"):
        raise InputError(f"the precision {choice.precision!r} is unknown; choose from fp32, bf16")
    if not choice.phrases and not choice.bundled_phrases:
        raise InputError("there are no phrases; name a file with --phrases")
    lexicon = Lexicon.load(choice.phrases, bundled=choice.bundled_phrases)
    equivalents = Equivalents(lexicon.pairs())
    if choice.engine == "rules":
        return Rewriter(RulesEngine(lexicon), equivalents, settings)
    return Rewriter(_load_model(choice), equivalents, settings, lexicon)


def _load_model(choice: EngineChoice) -> Engine:
    from sc2_core.sc2.folder import load_engine, saved_engine  # imports torch

    folder = Path(choice.model or BUNDLED_MODEL)
    if "storytrans" in (choice.engine, saved_engine(folder)):
        from sc2_core.baselines.storytrans.engine import StoryTransEngine

        return StoryTransEngine.load(folder, choice.device)
    return load_engine(folder, choice.precision == "bf16", choice.device)
