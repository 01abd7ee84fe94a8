"""Users reindex when a fingerprint changes, so terms must not change without one."""

import random
from hashlib import sha256

from irseg.model.tables import language_path
from irseg.terms.making import RULES_VERSION

PIECES = [
    *(
        "圖書館",
        "中华人民共和国",
        "银行",
        "长",
        "单雄信",
        "音乐",
        "的",
        "⼭",
        "戸",
        "𠮷",
        "かな",
        "한글",
    ),
    *(
        "三百",
        "第",
        "二〇二七",
        "百分之五",
        "三点五",
        "两",
        "万",
        "毫升",
        "室",
        "年",
        "1,000",
        "3.5",
        "20",
    ),
    *("running", "getUserName", "Wi-Fi", "C++", "C#", "U.S.A", "Pro Max", "crème", "ﬁ", "㎏", "Ⅱ"),
    *(" ", "，", "。", "\n", "·", "-", "%", "\u200b", "👍", "x" * 70),
    *("13800002468", "555-0100", "3.11.4", "軽", "𬀩", "美", "GB"),
]
# A new value needs a new key, unless the old one was never released.
RULES = {3: "66239c6e3a8a2077"}
TERMS = {"3-10bcdc59303b5c": "705ce70d54fa3503"}


def digest(value):
    return sha256(ascii(value).encode()).hexdigest()[:16]


def results(call, **options):
    pick = random.Random(0)
    texts = ["".join(pick.choices(PIECES, k=12)) for _ in range(400)]
    return [call(texts=texts, reflow=reflow, **options) for reflow in (False, True)]


def test_what_no_model_decides_changes_only_with_the_rules_version(engine):
    tokens = results(engine.tokens, method="char", phonetic=True)
    assert digest([tokens, language_path().read_bytes()]) == RULES.get(RULES_VERSION)


def test_terms_change_only_with_the_fingerprint(engine):
    options = {}, {"phonetic": True}, {"granularity": "words"}
    made = [results(call, **each) for call in (engine.analyze, engine.tokens) for each in options]
    assert digest(made) == TERMS.get(engine.fingerprint)
