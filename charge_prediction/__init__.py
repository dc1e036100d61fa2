"""Legal records and charge classifiers. Only the names of `__all__` are public; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from charge_prediction.data.record import Record
    from charge_prediction.errors import InputError
    from charge_prediction.estimator import ChargeClassifier
    from charge_prediction.files import read_records, write_records

__all__ = ["ChargeClassifier", "InputError", "Record", "read_records", "write_records"]

# Imported on first use, so that --help is quick.
_MODULES = {
    "ChargeClassifier": "estimator",
    "InputError": "errors",
    "Record": "data.record",
    "read_records": "files",
    "write_records": "files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
