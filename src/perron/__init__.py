"""Graph analytics from raw files to proven rankings, on one machine or on Apache Spark.

Only the names in `__all__` are public. `__init__.pyi` lists them, and each is imported when it is
first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
