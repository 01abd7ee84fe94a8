"""`import irseg.jieba as jieba` runs a program that was written for jieba.

This is the only part of irseg with global state, because jieba's functions share a tokenizer.
"""

import logging

from irseg.jieba import analyse as analyse
from irseg.jieba import posseg as posseg
from irseg.jieba.tokenizer import Tokenizer as Tokenizer
from irseg.jieba.tokenizer import UnsupportedError as UnsupportedError
from irseg.jieba.tokenizer import dt as dt
from irseg.jieba.tokenizer import refuse_paddle

__version__ = "0.42.1"  # of the jieba whose interface this is
default_logger = logging.getLogger("irseg")

cut, lcut, tokenize = dt.cut, dt.lcut, dt.tokenize
cut_for_search, lcut_for_search = dt.cut_for_search, dt.lcut_for_search
add_word, del_word, load_userdict = dt.add_word, dt.del_word, dt.load_userdict
suggest_freq, get_FREQ, initialize = dt.suggest_freq, dt.get_FREQ, dt.initialize
set_dictionary, get_dict_file = dt.set_dictionary, dt.get_dict_file
get_DAG, calc = dt.get_DAG, dt.calc


def setLogLevel(log_level: int | str) -> None:
    default_logger.setLevel(log_level)


def enable_parallel(processnum: int | None = None) -> None:
    """There is nothing to start: the words are the same, and threads can share a tokenizer."""


def disable_parallel() -> None:
    """There is nothing to stop."""


def enable_paddle() -> None:
    refuse_paddle()
