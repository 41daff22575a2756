from .associative import Memory as Memory
from .reproduction import reproduce_nakagawa as reproduce_nakagawa
