"""Building a model from a segmented corpus and word lists. Serving never imports this."""

from irseg.training.trainer import train

__all__ = ["train"]
