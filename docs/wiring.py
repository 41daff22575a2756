"""Draws the wiring pictures of boards.md: `python docs/wiring.py`."""

from pathlib import Path

COLOURS = {"VDD": "#c62828", "GND": "#263238", "L/R": "#263238"}
MICROPHONE = "VDD", "GND", "L/R", "SCK", "WS", "SD"
BOARDS = {
    "icebreaker": ("iCEBreaker, PMOD 1A", ["pin 6, 3.3 V", "pin 5, GND", "pin 11, GND"], "pin "),
    "upduino_v3": ("UPduino v3, OSC closed", ["3.3 V", "GND", "GND"], ""),
    "ulx3s": ("ULX3S", ["3.3 V", "GND", "GND"], "GP"),
}
SIGNALS = {"icebreaker": (1, 2, 3, 4), "upduino_v3": (23, 25, 26, 27), "ulx3s": (0, 1, 2, 3)}
ROW = 26


def text(x: int, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y + 5}" text-anchor="{anchor}" font-weight="{weight}">{words}</text>'


def box(x: int, y: int, height: int, title: str, fill: str) -> str:
    shape = f'<rect x="{x}" y="{y}" width="230" height="{height}" rx="8" fill="{fill}"/>'
    return shape + text(x + 115, y + 18, title, "middle", "bold")


def draw(name: str) -> str:
    title, power, prefix = BOARDS[name]
    *data, alert = (f"{prefix}{pin}" for pin in SIGNALS[name])
    parts = {
        "Microphone": list(zip(power + data, MICROPHONE, strict=True)),
        "Buzzer or motor driver": [(alert, "IN"), ("GND", "GND")],
    }
    if name == "upduino_v3":
        parts["3.3 V USB serial adapter"] = [("43", "RX"), ("34", "TX"), ("GND", "GND")]
    top, boxes, wires = 10, [], []
    for part, pairs in parts.items():
        boxes.append(box(390, top, height := ROW * len(pairs) + 40, part, "#fff3d6"))
        for row, (ours, theirs) in enumerate(pairs):
            y, colour = top + 46 + ROW * row, COLOURS.get(theirs, "#1565c0")
            wires += [
                f'<path d="M240 {y}H390" stroke="{colour}" stroke-width="3"/>',
                *(f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>' for x in (240, 390)),
                text(228, y, ours, "end"),
                text(402, y, theirs),
            ]
        top += height + 10
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="630" height="{top}"'
            ' font-family="sans-serif" font-size="15">',
            f'<rect width="630" height="{top}" fill="white"/>',
            box(10, 10, top - 20, title, "#dcefe0"),
            *boxes,
            *wires,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    for board in BOARDS:
        Path(__file__).with_name(f"wiring-{board}.svg").write_text(draw(board))
