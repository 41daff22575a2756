"""Opening models."""

from typing import Any

from pulsear import api
from pulsear.golden.approach.model import Model
from pulsear.host.approach import store
from pulsear.host.files import PathLike
from pulsear.host.model_file import core_of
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
    """A detector's or a soundscape map's parameters, each with what changing it `requires`."""
    opened: Any
    if isinstance(model, Model) or model in store.SHIPPED or core_of(model) != "soundscape":
        opened = load_model(model, settings, config)
        sizes = {
            "classes": [" ".join(kind) for kind in opened.classes],
            "weights": sum(array.size for array in opened.weights.values()),
        }
    else:
        opened = api.soundscape.load_map(model, settings, config)
        sizes = {"weights": opened.weights.size}
    return {
        "core": opened.core,
        **sizes,
        "fingerprint": opened.fingerprint.hex(),
        "parameters": [
            {"name": name, "value": value, "requires": needs, "meaning": meaning}
            for name, value, meaning, needs in opened.params.listing()
        ],
    }
