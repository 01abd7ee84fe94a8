"""The segmenters that irseg is measured beside, each with its default settings."""

import logging
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec

import jieba
import rjieba

from irseg import Engine


def quiet_jieba() -> jieba.Tokenizer:
    jieba.setLogLevel(logging.WARNING)
    return jieba.dt


def jieba_words() -> str:
    """The path of jieba's own word list."""
    return str(distribution("jieba").locate_file("jieba/dict.txt"))


def optional_segmenters() -> dict[str, Callable[[str], list[str]]]:
    """The peers that are too large to be dependencies, if they are installed."""
    found = {}
    if find_spec("cutword"):
        with redirect_stdout(None):
            found["cutword"] = import_module("cutword").Cutter().cutword
    if find_spec("thulac"):
        with redirect_stdout(None):
            thulac = import_module("thulac").thulac(seg_only=True)
        found["THULAC"] = lambda text: [word for word, _ in thulac.cut(text)]
    return found


def segmenters() -> dict[str, Callable[[str], list[str]]]:
    return {"irseg": Engine().cut, "rjieba": rjieba.cut, "jieba": quiet_jieba().lcut}
