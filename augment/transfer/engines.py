"""Names an engine in a form that a worker process can be sent, and loads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from augment.facts.verify import Equivalents
from augment.transfer.lexicon import Lexicon
from augment.transfer.rewriter import Rewriter, TransferSettings
from augment.transfer.rules import RulesEngine
from charge_prediction.errors import InputError

BUNDLED_MODEL = Path(__file__).parent.parent / "assets" / "model"


@dataclass(frozen=True)
class EngineChoice:
    """`engine` is `sc2` or `rules`. The phrases drive the rules, and tell the guard which negations are equal."""

    engine: str = "sc2"
    model: Path | None = None
    phrases: Sequence[Path] = ()
    bundled_phrases: bool = True


def load_rewriter(choice: EngineChoice, settings: TransferSettings) -> Rewriter:
    if choice.engine not in ("sc2", "rules"):
        raise InputError(f"the engine {choice.engine!r} is unknown; choose from sc2, rules")
    if choice.engine == "rules" and choice.model:
        raise InputError("the rules engine takes no model; leave out --model or --engine")
    if not choice.phrases and not choice.bundled_phrases:
        raise InputError("there are no phrases; name a file with --phrases")
    lexicon = Lexicon.load(choice.phrases, bundled=choice.bundled_phrases)
    equivalents = Equivalents(lexicon.pairs())
    if choice.engine == "rules":
        return Rewriter(RulesEngine(lexicon), equivalents, settings)
    from sc2_core.sc2.folder import load_engine  # imports torch

    return Rewriter(load_engine(Path(choice.model or BUNDLED_MODEL)), equivalents, settings)
