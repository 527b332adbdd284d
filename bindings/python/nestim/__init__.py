"""Fits distributions and curves to data, simulates studies, and compares minimizers.

>>> fits = nestim.fit(frame, distribution="shifted-weibull", response="rt", by="id")
>>> fits.to_frame()
"""

from ._core import version as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._calls import compare, fit, simulate
    from ._errors import Error, Note, StatusWarning
    from ._fit import Estimate, Fit, Test
    from ._fits import Fits
    from ._minimize import Minimum, minimize
    from ._objective import Objective
    from ._refitter import Refitter
    from ._results import Comparison, Simulation
else:
    _HOMES = {"compare": "_calls", "fit": "_calls", "simulate": "_calls",
              "Error": "_errors", "Note": "_errors", "StatusWarning": "_errors",
              "Estimate": "_fit", "Fit": "_fit", "Test": "_fit", "Fits": "_fits",
              "Minimum": "_minimize", "minimize": "_minimize", "Objective": "_objective",
              "Refitter": "_refitter", "Comparison": "_results", "Simulation": "_results"}

    def __getattr__(name: str) -> object:
        # NumPy is loaded only on first use, and so never for the command.
        if name not in _HOMES:
            raise AttributeError(f"module 'nestim' has no attribute '{name}'")
        from importlib import import_module
        globals()[name] = getattr(import_module("." + _HOMES[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__

__all__ = ["Comparison", "Error", "Estimate", "Fit", "Fits", "Minimum", "Note", "Objective",
           "Refitter", "Simulation", "StatusWarning", "Test", "__version__", "compare", "fit",
           "minimize", "simulate"]
