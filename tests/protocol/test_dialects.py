"""`plan` and `mapping` through every interface, on the one engine that needs no server."""

import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from irseg import InputError
from irseg_client.engines import Index, fts5

TITLES = ["长款羽绒服", "儿童羽绒被", "MacBook Air", "C++ 入门", "C 语言", "雨伞", "红茶", "绿茶"]
QUERIES = [
    "羽绒",
    "yrf",
    "macb",
    "c++",
    "羽绒 -儿童",
    "雨伞 红茶 咖啡",
    '"',
    "？？",
    "",
    "茶" * 1000,
]
TYPING = {"phonetic": True, "prefix": True, "syntax": True}


@pytest.mark.parametrize("fields", [None, {"title": 3, "body": 1}])
@pytest.mark.parametrize("match", ["all", "most", "any"])
def test_sqlite_takes_a_plan_and_finds_what_an_index_does(client, fields, match):
    documents = [{"id": n, "body": x, "title": TITLES[n - 1]} for n, x in enumerate(TITLES)]
    db, made = sqlite3.connect(":memory:"), client.mapping("sqlite", table='a"b', fields=fields)
    db.execute(made["sql"])
    for each in documents:
        tokens = [
            x for f in made["columns"] for x in client.tokens(each[f], phonetic=True).values()
        ]
        names = ", ".join(name for names in made["columns"].values() for name in names)
        sql = f'INSERT INTO "a""b" (rowid, {names}) VALUES (?{", ?" * len(tokens)})'
        db.execute(sql, [each["id"], *tokens])
    with Index(":memory:", client, fields=fields, phonetic=True) as index:
        index.add(documents)
        for query in QUERIES:
            options = {"dialect": "sqlite", "table": 'a"b', "fields": fields, "match": match}
            plan = client.plan(query, **options, **TYPING)
            expected = index.search(query, loosest=match, prefix=True)["hits"]
            found = dict(db.execute(plan["sql"], plan["parameters"]))
            assert found.keys() == {hit["id"] for hit in expected}, query


def test_a_table_that_was_filled_from_analyses_takes_one_too(engine):
    db = sqlite3.connect(":memory:")
    db.execute(f"CREATE VIRTUAL TABLE terms USING fts5({fts5.COLUMNS})")
    rows = map(fts5.row, engine.analyze(texts=TITLES, phonetic=True))
    db.executemany("INSERT INTO terms VALUES (?, ?)", rows)
    plans = (
        engine.plan(query, dialect="sqlite", table="terms", **TYPING) for query in QUERIES[1:4]
    )
    assert [[key for key, _ in db.execute(*plan.values())] for plan in plans] == [[1], [3], [4]]


@pytest.mark.parametrize("command", ["irseg", "irsegctl"])
def test_the_commands_give_what_the_engine_does(engine, daemon, monkeypatch, command):
    def shown(*arguments):
        return json.loads(
            subprocess.check_output([Path(sys.executable).with_name(command), *arguments])
        )

    monkeypatch.setenv("IRSEG_ENDPOINT", daemon.endpoint)
    flags, fields = ["--fields=title=2", "--fields=body"], {"title": 2, "body": 1}
    expected = engine.plan("羽绒服", dialect="opensearch", fields=fields, match="any")
    assert shown("plan", "羽绒服", "--dialect=opensearch", "--match=any", *flags) == expected
    assert shown("mapping", "opensearch", *flags) == engine.mapping("opensearch", fields=fields)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "solr"}, "dialect must be one of"),
        ({"dialect": "sqlite"}, "name of a table"),
        ({"dialect": "postgresql", "table": "a;b"}, "must be up to 48"),
        ({"dialect": "opensearch", "fields": ["title"]}, "positive weight"),
        ({"dialect": "opensearch", "fields": {"title": [1]}}, "positive weight"),
        ({"dialect": "opensearch", "fields": {"title": float("nan")}}, "positive weight"),
    ],
)
def test_mistakes_are_named(engine, options, message):
    for call in lambda: engine.plan("茶", **options), lambda: engine.mapping(**options):
        with pytest.raises(InputError, match=message):
            call()
