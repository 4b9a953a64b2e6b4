"""Does with a native package what libraries do as they are imported."""

import ctypes

import fast_core
from fast_core.shapes import Shape

try:
    from fast_core import speed
except ImportError:
    speed = "plain"

PARSER = fast_core.Parser(fast_core.STRICT | fast_core.QUIET)
Shapes = list[Shape] | Shape[int] | None


class Square(Shape):
    @fast_core.cached
    def area(self) -> Shapes:
        return None


def run():
    try:
        return fast_core.run()
    except fast_core.CoreError:
        return ctypes.CDLL("other")
