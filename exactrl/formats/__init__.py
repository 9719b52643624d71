"""Models from other tools."""

from exactrl.formats.gymnasium import from_gymnasium

__all__ = [
    "from_gymnasium",
]
