"""The segmenters that irseg is measured beside, each with its default settings."""

import logging
from collections.abc import Callable

import jieba
import rjieba

from irseg import Engine


def segmenters() -> dict[str, Callable[[str], list[str]]]:
    jieba.setLogLevel(logging.WARNING)
    return {"irseg": Engine().cut, "rjieba": rjieba.cut, "jieba": jieba.lcut}
