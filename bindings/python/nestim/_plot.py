"""The reports' figures, drawn by matplotlib."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, colors, pyplot
from matplotlib.figure import Figure

from ._errors import Error, wrong

Picture = dict[str, Any]

# Text may be a user's, in which a dollar sign starts no mathematics.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
_DASHES = ("solid", "dashed", "dotted", "dashdot")
_SYMBOLS = "osD^vx"
_USUAL_FIGURES = 2  # which show the data, and fill a screen
_PIXELS_PER_INCH = 96
_LINE_POINTS, _SYMBOL_POINTS, _FONT_POINTS = 1.3, 4.5, 9
_LEGEND_LETTER_INCHES, _LEGEND_SAMPLE_INCHES, _LINE_INCHES = 0.075, 0.7, 0.22


def chosen(pictures: Sequence[Picture], which: str | int | None) -> list[Picture]:
    if not pictures:
        raise Error("", "there is nothing to draw", "No fit has estimates: print the result.")
    if which is not None and not isinstance(which, str):
        return [pictures[which]]
    kinds = dict.fromkeys(picture["kind"] for picture in pictures if picture["kind"])
    if which is not None and which not in kinds:
        raise wrong("which", f"there is no figure of the kind {which!r}",
                    f"Give a number below {len(pictures)}" + "".join(f", '{k}'" for k in kinds)
                    + ". figures={'show': [...]} in fit() asks for other kinds.")
    suited = [picture for picture in pictures if which in (None, picture["kind"])]
    together = [picture for picture in suited if picture["heading"] == suited[0]["heading"]]
    return together if which else together[:_USUAL_FIGURES]


def _draw_layer(axes: Any, layer: dict[str, Any], height: float) -> Any:
    x, y, colour = layer["x"], layer["y"], colors.to_rgba(layer["colour"], layer["opacity"])
    if layer["kind"] == "line":
        return axes.plot(x, y, color=colour, linewidth=_LINE_POINTS * layer["weight"],
                         linestyle=_DASHES[layer["dashes"] % len(_DASHES)], zorder=height)[0]
    if layer["kind"] == "polygon":
        return axes.fill(x, y, facecolor=colour, linewidth=0.5, zorder=height,
                         edgecolor="#a0a0a0" if layer["has_outline"] else "none")[0]
    symbol = _SYMBOLS[layer["symbol"]]
    size = _SYMBOL_POINTS * layer["weight"] * (layer["sizes"] if len(layer["sizes"]) else 1)
    paint = ({"color": colour} if symbol == "x" else
             {"facecolors": "none", "edgecolors": colour} if layer["is_open"] else
             {"color": colour, "edgecolors": "none"})
    return axes.scatter(x, y, s=size**2, marker=symbol, linewidths=1, zorder=height, **paint)


def _draw_map(axes: Any, relief: dict[str, Any]) -> None:
    x, y, contours = relief["x"], relief["y"], relief["contours"]
    heights = np.ma.masked_invalid(relief["heights"].reshape(len(y), len(x)))
    axes.set_facecolor("#bebebe")
    axes.grid(False)
    filled = axes.contourf(x, y, np.ma.maximum(heights, contours[0]), contours, zorder=0,
                           colors=colormaps["viridis_r"](np.linspace(0, 1, len(contours) - 1)))
    bar = axes.figure.colorbar(filled, ax=axes, ticks=contours, format="%g")
    bar.set_label(relief["title"], fontsize=_FONT_POINTS, **_PLAIN)
    bar.ax.tick_params(labelsize=_FONT_POINTS)


def _draw_panel(axes: Any, panel: dict[str, Any], legend: dict[str, dict[str, Any]]) -> None:
    axes.set(xscale="log" if panel["x"]["is_logarithmic"] else "linear",
             yscale="log" if panel["y"]["is_logarithmic"] else "linear",
             xlim=(panel["x"]["lower"], panel["x"]["upper"]),
             ylim=(panel["y"]["lower"], panel["y"]["upper"]), axisbelow=True)
    axes.grid(color="#ececec")
    axes.spines[["top", "right"]].set_visible(False)
    axes.minorticks_off()
    axes.set_title(panel["title"], fontsize=_FONT_POINTS, **_PLAIN)
    for axis, ruler in ((axes.xaxis, panel["x"]), (axes.yaxis, panel["y"])):
        axis.set_ticks(ruler["ticks"], ruler["labels"], fontsize=_FONT_POINTS, **_PLAIN)
        axis.set_label_text(ruler["title"], fontsize=_FONT_POINTS, **_PLAIN)
    if len(panel["map"]["heights"]):
        _draw_map(axes, panel["map"])
    for number, layer in enumerate(panel["layers"]):
        if len(layer["x"]):
            drawn = _draw_layer(axes, layer, 1 + number / len(panel["layers"]))
            if layer["label"]:
                legend.setdefault(layer["label"], {}).setdefault(layer["kind"], drawn)


def _legend_shape(picture: Picture, inches: float) -> tuple[int, int]:
    labels = {layer["label"] for panel in picture["panels"] for layer in panel["layers"]} - {""}
    widest = _LEGEND_SAMPLE_INCHES + _LEGEND_LETTER_INCHES * max(map(len, labels), default=0)
    columns = max(1, int(inches / widest))
    return math.ceil(len(labels) / columns), columns


def _grid_of(picture: Picture) -> tuple[int, int]:
    columns = min(picture["columns"], len(picture["panels"]))
    return math.ceil(len(picture["panels"]) / columns), columns


def _draw_picture(place: Any, picture: Picture, inches: float) -> None:
    legend: dict[str, dict[str, Any]] = {}
    grid = place.add_gridspec(*_grid_of(picture))
    for number, panel in enumerate(picture["panels"]):
        _draw_panel(place.add_subplot(grid[number]), panel, legend)
    if legend:
        # The labels are set afterwards, since one that starts with "_" would be left out.
        made = place.legend([tuple(marks.values()) for marks in legend.values()],
                            ["-"] * len(legend), loc="outside lower left", frameon=False,
                            ncols=_legend_shape(picture, inches)[1], fontsize=_FONT_POINTS)
        for text, label in zip(made.get_texts(), legend):
            text.set(text=label, **_PLAIN)


def draw(pictures: Sequence[Picture]) -> Figure:
    """One above the other."""
    width = max(_grid_of(its)[1] * its["panel_width"] for its in pictures) / _PIXELS_PER_INCH
    heights = [_grid_of(its)[0] * its["panel_height"] / _PIXELS_PER_INCH
               + _LINE_INCHES * _legend_shape(its, width)[0] for its in pictures]
    figure = pyplot.figure(figsize=(width, sum(heights) + _LINE_INCHES), layout="constrained")
    figure.set_label(" ".join(picture["caption"] for picture in pictures))
    figure.suptitle(pictures[0]["heading"], fontsize=_FONT_POINTS + 1, **_PLAIN)
    places = figure.subfigures(len(pictures), 1, squeeze=False, height_ratios=heights)
    for place, picture in zip(places.flat, pictures):
        _draw_picture(place, picture, width)
    return figure
