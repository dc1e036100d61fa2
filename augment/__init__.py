"""Rewrite court-written facts in lay style. Only the names of `__all__` are public; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from augment.api.hybrid import build_hybrid
    from augment.api.rewriter import Rewriter

__all__ = ["Rewriter", "build_hybrid"]

# Imported on first use, so that --help is quick.
_MODULES = {"Rewriter": "api.rewriter", "build_hybrid": "api.hybrid"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
