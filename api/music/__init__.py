"""Speech or music, notes, and braille music. `__init__.pyi` lists the functions."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
