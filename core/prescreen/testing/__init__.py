"""The conformance kit: `check(MyComponent)` raises `AssertionError` if it breaks the contract."""

from prescreen.testing.conformance import check
from prescreen.testing.samples import make_context, make_rows

__all__ = ["check", "make_context", "make_rows"]
