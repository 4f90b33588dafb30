"""``rb.check`` and the report that it returns, and the page of a certificate. Each loads on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
