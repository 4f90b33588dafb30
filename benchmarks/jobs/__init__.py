"""What `interfaces.py` times. Each module holds the ``JOBS`` of one part of the package."""
