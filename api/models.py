"""Opening models."""

from typing import Any

from pulsear.golden.approach.model import Model
from pulsear.host.approach import store
from pulsear.host.files import PathLike
from pulsear.host.settings import Settings, gather


def load_model(
    model: Model | PathLike = "street", settings: Settings = (), config: PathLike | None = None
) -> Model:
    """Open "street", "paper" or a model file, changing any parameters that need no retraining."""
    opened = model if isinstance(model, Model) else store.load(model)
    changes = gather(settings, config)
    return opened.changed(changes) if changes else opened


def describe(
    model: Model | PathLike = "street", settings: Settings = (), config: PathLike | None = None
) -> dict[str, Any]:
    """A model's classes and sizes, and each parameter with what changing it `requires`."""
    model = load_model(model, settings, config)
    return {
        "core": model.core,
        "classes": [" ".join(kind) for kind in model.classes],
        "weights": sum(array.size for array in model.weights.values()),
        "shape": model.shape.hex(),
        "parameters": [
            {"name": name, "value": value, "requires": needs, "meaning": meaning}
            for name, value, meaning, needs in model.params.listing()
        ],
    }
