# maturin generates this module from the C interface, and puts the library beside it.

from typing import Any

ffi: Any
lib: Any
