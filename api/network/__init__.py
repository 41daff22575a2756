"""Your own spiking network: importing it, running it, and writing it out again."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
