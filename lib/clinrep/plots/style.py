"""One look for every figure, in colours that colour-blind readers can tell apart."""

import warnings

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, PINK, SKY, RED, GREY = PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#666666",
)  # fmt: skip
DASHES = ("-", "--", "-.", ":")


def use_style() -> None:
    settings = {
        "figure.figsize": (7, 4),
        "figure.constrained_layout.use": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "text.parse_math": False,  # a column named "cost in $" is text
    }
    # A label in a script that the font lacks is drawn as boxes; the tables still spell it out.
    warnings.filterwarnings("ignore", "Glyph .* missing from")
    sns.set_theme(style="whitegrid", palette=PALETTE, font="DejaVu Sans", font_scale=0.9, rc=settings)


def axes(ax: Axes | None, width: float = 7, height: float = 4) -> Axes:
    """Return the Axes given, or a new one of this size in inches."""
    return plt.subplots(figsize=(width, height))[1] if ax is None else ax
