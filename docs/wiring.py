"""Draws the wiring pictures of boards.md: `python docs/wiring.py`."""

from pathlib import Path

COLOURS = {"VDD": "#c62828", "GND": "#263238", "L/R": "#263238"}
MICROPHONE = "VDD", "GND", "L/R", "SCK", "WS", "SD"
JOINED = ""  # in place of a board's pin: a wire to the microphone's GND
# A title; the pins for 3.3 V, the microphone's ground and the buzzer's; what a pin is called.
BOARDS = {
    "icebreaker": ("iCEBreaker, PMOD 1A", ["pin 6, 3.3 V", "pin 5, GND", "pin 11, GND"], "pin "),
    # Its third ground is left alone: revision 3.0 prints "GND" beside the 12 MHz pin instead.
    "upduino_v3": ("UPduino v3, OSC closed", ["3.3 V", "GND, beside 3.3 V", JOINED], ""),
    "ulx3s": ("ULX3S", ["3.3 V", "GND", "GND"], "GP"),
}
SIGNALS = {"icebreaker": (1, 2, 3, 4), "upduino_v3": (23, 25, 26, 27), "ulx3s": (0, 1, 2, 3)}
ROW = 26
GROUND_Y = 10 + 46 + ROW  # of the microphone's GND


def text(x: int, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y + 5}" text-anchor="{anchor}" font-weight="{weight}">{words}</text>'


def box(x: int, y: int, height: int, title: str, fill: str) -> str:
    shape = f'<rect x="{x}" y="{y}" width="230" height="{height}" rx="8" fill="{fill}"/>'
    return shape + text(x + 115, y + 18, title, "middle", "bold")


def draw(name: str) -> str:
    title, (supply, ground, buzzer_ground), prefix = BOARDS[name]
    *data, alert = (f"{prefix}{pin}" for pin in SIGNALS[name])
    parts = {
        "Microphone": list(zip([supply, ground, JOINED, *data], MICROPHONE, strict=True)),
        "Buzzer or motor driver": [(alert, "IN"), (buzzer_ground, "GND")],
    }
    if name == "upduino_v3":
        parts["3.3 V USB serial adapter"] = [("43", "RX"), ("34", "TX"), ("GND, beside USB", "GND")]
    top, boxes, wires = 10, [], []
    for part, pairs in parts.items():
        boxes.append(box(390, top, height := ROW * len(pairs) + 40, part, "#fff3d6"))
        for row, (ours, theirs) in enumerate(pairs):
            y, colour = top + 46 + ROW * row, COLOURS.get(theirs, "#1565c0")
            if ours == JOINED:  # round the outside, so that it crosses no wire
                path, ends = f"M620 {y}H645V{GROUND_Y}H620", [(620, y), (620, GROUND_Y)]
                labels = [text(608, y, theirs, "end"), text(608, GROUND_Y, "the same GND", "end")]
            else:
                path, ends = f"M240 {y}H390", [(240, y), (390, y)]
                labels = [text(228, y, ours, "end"), text(402, y, theirs)]
            wires += [
                f'<path d="{path}" stroke="{colour}" stroke-width="3" fill="none"/>',
                *(f'<circle cx="{cx}" cy="{cy}" r="5" fill="{colour}"/>' for cx, cy in ends),
                *labels,
            ]
        top += height + 10
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{top}"'
            ' font-family="sans-serif" font-size="15">',
            f'<rect width="660" height="{top}" fill="white"/>',
            box(10, 10, top - 20, title, "#dcefe0"),
            *boxes,
            *dict.fromkeys(wires),
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    for board in BOARDS:
        Path(__file__).with_name(f"wiring-{board}.svg").write_text(draw(board))
