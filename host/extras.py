"""The optional parts of an install."""

from importlib.util import find_spec

from pulsear.golden.params import require


def require_extra(extra: str, module: str, purpose: str) -> None:
    require(find_spec(module), f"{purpose} needs the {extra} extra: pip install '.[{extra}]'")
