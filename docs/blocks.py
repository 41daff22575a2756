"""Draws blocks.svg: python docs/blocks.py"""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

COLOURS = {"both": "#e8eef7", "paper": "#fdf0dc", "street": "#e3f3e3", "outside": "white"}
EAR = ["microphone", "decimator", "dc", "bank", "root", "envelope", "pulses"]
BOXES = {name: (x, 0.0, "both" if x else "outside") for x, name in enumerate(EAR)} | {
    "delay": (6, -1.4, "both"),
    "traces": (5, -1.4, "both"),
    "lso": (4, -1.4, "both"),
    "lm2, sparse\nsynapses": (3, -0.95, "paper"),
    "engine: layers\nof neurons": (3, -1.85, "street"),
    "conp": (2, -1.4, "both"),
    "events": (1, -1.4, "both"),
    "LEDs, alert\npin, UART": (0, -1.4, "outside"),
}


def main() -> None:
    figure = Figure(figsize=(10, 3), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.5, 6.5), ylim=(-2.4, 0.4))
    axes.set_axis_off()
    texts = []
    for name, (x, y, kind) in BOXES.items():
        box = {"boxstyle": "round,pad=0.55", "fc": COLOURS[kind], "ec": "0.3"}
        texts.append(axes.text(x, y, name, ha="center", va="center", bbox=box))
    for a, b in [*((n, n + 1) for n in range(10)), (9, 11), (10, 12), (11, 12), (12, 13), (13, 14)]:
        ends = {"patchA": texts[a].get_bbox_patch(), "patchB": texts[b].get_bbox_patch()}
        places = texts[b].get_position(), texts[a].get_position()
        axes.annotate("", *places, arrowprops={"arrowstyle": "->", **ends})
    axes.text(3, -0.55, "paper", ha="center", style="italic")
    axes.text(3, -2.33, "street", ha="center", style="italic")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(Path(__file__).with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
