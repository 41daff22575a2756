from .analysis import analyse as analyse
from .analysis import seconds as seconds
from .maps import load_map as load_map
from .maps import train as train
from .reproduction import reproduce_oldoni as reproduce_oldoni
