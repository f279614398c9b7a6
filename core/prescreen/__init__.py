"""Honest model comparisons for depression and anxiety prescreening."""

import lazy_loader

# The stub beside this file lists the public names. Each is imported when it is first used, as
# listing plugins and reading a spec can do without numpy and pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
