# The extension that generate.py makes of the headers.
from typing import Any

ffi: Any
lib: Any
