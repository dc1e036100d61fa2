"""The error that this package raises for a caller's mistake."""


class StyleTransferError(ValueError):
    """A wrong style, config or model folder. The message is fit to show a user."""
