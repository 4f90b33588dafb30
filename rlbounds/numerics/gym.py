"""The one place where a Gymnasium environment is made from its id."""

from collections.abc import Mapping
from typing import Any


def make_environment(name: str, options: Mapping[str, Any]) -> Any:
    import gymnasium

    try:  # by its spec, since make would import the module that "module:id" names
        return gymnasium.make(gymnasium.spec(name), **options)
    except (gymnasium.error.Error, ImportError, TypeError, KeyError) as error:
        raise ValueError(f"Gymnasium could not make {name!r}: {error}") from error
