from .listening import kind as kind
from .listening import notes as notes
from .pages import braille as braille
from .pages import train_braille as train_braille
from .reproduction import reproduce_yan as reproduce_yan
from .training import train as train
