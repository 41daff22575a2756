"""Training detectors on labelled clips. Those with layers need torch, and learn in integers."""
