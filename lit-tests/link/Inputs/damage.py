"""Flips the low bit of one byte of a file: damage.py FILE OFFSET."""

import sys
from pathlib import Path

path = Path(sys.argv[1])
data = bytearray(path.read_bytes())
data[int(sys.argv[2])] ^= 1
path.write_bytes(data)
