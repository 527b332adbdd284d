import os
import sys
import warnings


class Error(ValueError):
    """A mistake in the arguments, the plan, the data or a plugin."""

    __module__ = "nestim"

    def __init__(self, place: str, cause: str, remedy: str = "") -> None:
        super().__init__(place, cause, remedy)
        self.place, self.cause, self.remedy = place, cause, remedy

    def __str__(self) -> str:
        first = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{first}\n  {self.remedy}" if self.remedy else first


class Note(UserWarning):
    """What was assumed or left out, as the program says on standard error."""

    __module__ = "nestim"


class StatusWarning(UserWarning):
    """Some fit is no optimum, as the program says by its exit status."""

    __module__ = "nestim"


def wrong(keyword: str, cause: str, remedy: str = "") -> Error:
    return Error(f"argument '{keyword}'", cause, remedy)


def warn(warning: Warning) -> None:
    """At the line that called the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
