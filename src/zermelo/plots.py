"""Pictures of answers. Each function returns a Matplotlib figure, and needs no display."""

from zermelo.display.charts.plots import distribution, formulas, populations, positions, save, sweep

__all__ = ["distribution", "formulas", "populations", "positions", "save", "sweep"]
