"""Words that ask or connect, and say little of the topic. They score little, and are not needed."""

import re

_QUESTION_WORDS = """
    何 为何 何时 何处 何地 何种 何人 何年 何者 如何 怎样 咋 哪 啥 谁 几 多少 多久 多大 多长
    是否 能否 可否 是不是 有没有 能不能 请问 时候 甚么 吗 呢 吧 啊 呀 嘛 么
"""
_FUNCTION_WORDS = """
    的 地 得 了 着 过 之 所 是 有 在 于 为 被 把 将 对 对于 关于 从 向 给 由 以
    和 与 及 以及 或 或者 而 并 但 但是 因为 如果 就 都 也 还 又 才
    这 那 这个 那个 这些 那些 其 我 你 他 她 它 我们 一 个 一个 种 一种 位
    上 下 中 里 内 后 时 等 来 到 去 用 做 让 使 当 与否 而言 来说
    会 能 要 可以 应该 需要 叫 称为
    a an and are at be by do does for from how in is of on or the to was what when where which who
    why with
"""
_LISTED = frozenset((_QUESTION_WORDS + _FUNCTION_WORDS).split())
# As pinyin, a syllable stands for so many characters that only these are sure enough.
_TYPED = """
    de le ma ne shen,me zen,me zen,yang wei,shen na,xie na,ge na,li na,yi duo,shao duo,jiu ru,he
    shi,fou ke,yi xu,yao ying,gai yi,ge qing,wen shi,hou
"""
TYPED_FUNCTION_WORDS = frozenset(tuple(word.split(",")) for word in _TYPED.split())
_ASKS = re.compile("^哪(?!吒)|啥|为?什么|怎么").search
_MOST_BESIDE = 2  # characters in 什么时候. With more it is a name, as 十万个为什么 is.
# One character after these is a measure word: 哪/座, 几/条.
_BEFORE_MEASURE = frozenset(["哪", "哪一", "几", "多少"])


def is_function_word(word: str, previous: str) -> bool:
    if word in _LISTED or len(word) == 1:
        return word in _LISTED or previous in _BEFORE_MEASURE
    return bool((asking := _ASKS(word)) and len(word) - len(asking[0]) <= _MOST_BESIDE)
