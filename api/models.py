"""Opening models."""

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
