"""The one family of errors that dicewright raises for input it cannot use."""

from collections.abc import Mapping


class DicewrightError(Exception):
    """Bad input. The message says what is wrong, where, and what to do.

    `fields` says the same for a form: a sentence for each field at fault, which names no flag or
    key, as in `{"tn": "Set a target number."}`. A nested field is dotted: `bonds.0.name`.
    """

    def __init__(
        self,
        message: str,
        *,
        file: str | None = None,
        line: int | None = None,
        fields: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = file
        self.line = line
        self.fields = dict(fields or {})

    def __str__(self) -> str:
        place = [part for part in (self.file, self.line and f"line {self.line}") if part]
        return f"{', '.join(place)}: {self.message}" if place else self.message


class LimitError(DicewrightError):
    """The input is past a stated limit."""


class TooBigError(LimitError):
    """An exact answer would take more time or memory than the work budget allows.

    It `can_be_sampled` instead, unless what is too big is finding best play.
    """

    can_be_sampled = True


class StorageError(DicewrightError):
    """The input was good, but storage failed: a full disk, a read-only file, a damaged campaign."""


class InexactError(DicewrightError):
    """An exact figure was asked for where only bounds can be had."""


class RefusedError(DicewrightError):
    """A rule of the game forbids the command. The GM can override it."""

    def __init__(self, rule: str, reason: str) -> None:
        super().__init__(f"{reason} (Rule: {rule}.)")
        self.rule = rule


class ForbiddenError(DicewrightError):
    """The command is not this actor's to give."""


class StaleError(DicewrightError):
    """The command was given on a view of the table that no longer holds."""

    def __init__(self, news: str) -> None:
        super().__init__(f"This was not done, because the table had changed. {news}")
