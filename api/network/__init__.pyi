from .arrays import Layer as Layer
from .arrays import from_arrays as from_arrays
from .core import load as load
from .core import save as save
from .importing import import_nir as import_nir
from .inputs import ear_pulses as ear_pulses
from .running import run as run
from .writing import to_nir as to_nir
