"""The segmenters that irseg is measured beside, each with its default settings."""

import logging
from collections.abc import Callable

import jieba
import rjieba

from irseg import Engine


def quiet_jieba() -> jieba.Tokenizer:
    jieba.setLogLevel(logging.WARNING)
    return jieba.dt


def segmenters() -> dict[str, Callable[[str], list[str]]]:
    return {"irseg": Engine().cut, "rjieba": rjieba.cut, "jieba": quiet_jieba().lcut}
