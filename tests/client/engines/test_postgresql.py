"""What only PostgreSQL has. IRSEG_TEST_POSTGRESQL names a user who may create databases."""

import json
import os
import random
import re
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from irseg.evaluation import bm25
from irseg_client.engines import (
    Index,
    SearchEngineError,
    all_words,
    any_word,
    most_words,
    postgresql,
)
from irseg_protocol.dialects.postings import BLOCK_ROWS

PAGE = Path(__file__).parents[3] / "docs" / "postgresql.md"
VOCABULARY = "红茶 绿茶 茶叶 乌龙茶 羽绒服 冬天 银行 的 的 很 哈哈哈 C++ Wi-Fi wifi 2024年 ， 。"
# Run together, as in Wi-FiC++, they have phrases that the reference sees and `parts` does not.
WORDS = [f" {word} " if word.isascii() else word for word in VOCABULARY.split()]


@contextmanager
def database(options="ENCODING 'UTF8' LOCALE 'C'"):
    server = os.environ.get("IRSEG_TEST_POSTGRESQL") or pytest.skip("set IRSEG_TEST_POSTGRESQL")
    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def url():
    with database() as made:
        yield made


@pytest.fixture
def db(url):
    with psycopg.connect(url, autocommit=True, options="-c jit=off") as connection:
        connection.execute("CREATE TABLE goods (id int PRIMARY KEY, body text, price int)")
        yield connection


def texts(seed, count, most=14):
    chance = random.Random(seed)
    return ["".join(chance.choices(WORDS, k=chance.randint(1, most))) for _ in range(count)]


def put(db, engine, bodies):
    """Insert or update by id, in one statement."""
    rows = [
        {"id": key, **postgresql.row(engine.tokens(body, phonetic=True))}
        for key, body in bodies.items()
    ]
    names = ", ".join(postgresql.columns())
    db.execute(
        f"""INSERT INTO goods (id, {names})
        SELECT id, {names} FROM json_populate_recordset(NULL::goods, %s) ON CONFLICT (id)
        DO UPDATE SET ({names}) = ({", ".join(f"excluded.{n}" for n in postgresql.columns())})""",
        [json.dumps(rows)],
    )


def found(db, search, limit=1000):
    return db.execute(*postgresql.select("goods", search, limit)).fetchall()


def ids(index, query):
    return [hit["id"] for hit in index.search(query, 1000, loosest="all")["hits"]]


def test_the_sql_needs_no_driver():
    code = "import sys; sys.modules['psycopg'] = None; import irseg_client.engines.postgresql"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ['a"; --', "a$$", "public.goods", "x" * 49, ""])
def test_a_table_needs_a_plain_name(name):
    with pytest.raises(ValueError, match="must be up to 48"):
        postgresql.mapping(name)


def test_matches_are_those_of_the_reference_and_order_is_the_same_at_any_limit(db, engine):
    bodies = texts(1, 300)
    db.execute(postgresql.mapping("goods"))
    put(db, engine, dict(enumerate(bodies)))
    reference = bm25.Index(engine.analyze(body, phonetic=True) for body in bodies)
    many_tokens = "红茶 " + " ".join(map(chr, range(0x5000, 0x5050)))
    typed = ['"红茶，绿茶"', '茶 -"绿茶的"', "hongcha", "wlc", "茶叶 wi", "-茶", many_tokens]
    for query in [*texts(2, 25, most=5), *typed]:
        expansion = engine.expand(query, syntax=True, prefix=True, phonetic=True)
        for search in all_words(expansion), most_words(expansion), any_word(expansion):
            hits = found(db, search)
            assert {key for key, _ in hits} == set(reference.matches(search.plan()).nonzero()[0]), (
                query
            )
            assert [found(db, search, n) for n in (7, 120)] == [hits[:7], hits[:120]]


def test_scores_are_near_those_of_the_reference(db, engine):
    bodies = [re.sub("[^一-龥]", "", text) + "红茶绿茶" for text in texts(3, 80, most=30)]
    db.execute(postgresql.mapping("goods"))
    put(db, engine, dict(enumerate(bodies)))
    reference = bm25.Index(map(engine.analyze, bodies))
    for query in "冬天的乌龙茶", "银行很哈哈哈", "羽绒服茶叶":
        expected = reference.scores(any_word(engine.expand(query)).plan())
        scores = dict(found(db, any_word(engine.expand(query))))
        # A posting holds a rounded length.
        assert scores == pytest.approx({n: x for n, x in enumerate(expected) if x}, rel=0.03)


def test_any_history_of_writes_scores_as_a_fresh_load(db, engine):
    db.execute(postgresql.mapping("goods"))
    db.execute(f"ALTER TABLE goods ALTER irseg_row RESTART {BLOCK_ROWS - 200}")
    chance, live = random.Random(4), {}
    for step, size in enumerate([3, 400, 1, 40, 300, 1, 7]):
        batch = dict(zip(chance.sample(range(600), size), texts(step, size), strict=True))
        put(db, engine, batch)
        gone = chance.sample(range(600), 30)
        db.execute("DELETE FROM goods WHERE id = ANY(%s)", [gone])
        db.execute("UPDATE goods SET price = %s", [step])
        live = {key: body for key, body in (live | batch).items() if key not in gone}
    searches = [any_word(engine.expand(word) | {"pairs": []}) for word in WORDS]
    before = [dict(found(db, search)) for search in searches]
    db.execute("TRUNCATE goods")
    put(db, engine, live)
    assert before == [pytest.approx(dict(found(db, search))) for search in searches]
    db.execute("DELETE FROM goods")
    assert db.execute("SELECT * FROM goods_postings").fetchall() == []
    assert db.execute("SELECT documents, tokens FROM goods_totals").fetchall() == [(0, 0)]


def test_an_add_across_blocks_keeps_the_last_of_each_id(url, engine):
    count = BLOCK_ROWS + 50
    with Index(url, engine) as index:
        index.add({"id": n % count, "body": "茶雪"[n // count]} for n in range(count + 70))
        assert (index.count(), ids(index, "雪")) == (count, list(range(70)))
        assert ids(index, "茶")[0] == 70


def test_writers_searches_and_rebuilds_at_once(url, engine):
    def work(seed):
        with Index(url, engine) as index:  # They also race to make it.
            for turn in range(6):
                keys = random.Random(seed * 10 + turn).sample(range(20), 20)
                index.add({"id": key, "body": "红茶" * (key + 1)} for key in keys)
                assert len(ids(index, "红茶")) == 20
                if seed == 0:
                    index.rebuild()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    with Index(url, engine) as shared, Index(url, engine, "alone") as alone:
        alone.add({"id": key, "body": "红茶" * (key + 1)} for key in range(20))
        scores = [
            {h["id"]: h["score"] for h in x.search("红茶", 99)["hits"]} for x in (shared, alone)
        ]
        assert scores[0] == pytest.approx(scores[1])


def test_a_lost_connection_is_made_again_and_loses_nothing(url, db, engine):
    def disconnect():
        db.execute("""SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
            WHERE datname = current_database() AND usename = user AND pid <> pg_backend_pid()
            AND backend_type = 'client backend'""")

    def documents():
        yield {"id": 1, "body": "雨伞"}
        disconnect()

    with Index(url, engine) as index:
        disconnect()
        index.add([{"id": 1, "body": "红茶"}])
        with pytest.raises(SearchEngineError):
            index.add(documents())
        assert ids(index, "红茶") == [1]
    with pytest.raises(ValueError, match="closed"):
        index.count()


@pytest.fixture
def role(db):
    own = f"test_{secrets.token_hex(6)}"
    db.execute(f"CREATE ROLE {own} LOGIN")
    yield own
    db.execute(f"DROP OWNED BY {own} CASCADE; DROP ROLE {own}")


def test_a_schema_has_its_own_index(url, db, engine):
    db.execute("CREATE SCHEMA tenant")
    with (
        Index(url, engine) as common,
        Index(f"{url}?options=-csearch_path%3Dtenant,public", engine) as tenant,
    ):
        common.add([{"id": "common", "body": "红茶"}])
        tenant.add([{"id": "tenant", "body": "红茶"}])
        tenant.rebuild()
        assert (ids(common, "红茶"), ids(tenant, "红茶")) == (["common"], ["tenant"])


def test_another_role_can_write_to_a_table_in_its_owners_schema(url, db, role, engine):
    owner = db.info.user
    db.execute(f"CREATE SCHEMA {owner}; ALTER TABLE goods SET SCHEMA {owner}")
    db.execute(postgresql.mapping("goods"))
    assert db.execute("SHOW search_path").fetchone() == ('"$user", public',)
    db.execute(f"GRANT USAGE ON SCHEMA {owner} TO {role}")
    db.execute(f"GRANT ALL ON ALL TABLES IN SCHEMA {owner} TO {role}")
    with psycopg.connect(url, user=role, options=f"-c search_path={owner}") as other:
        put(other, engine, {1: "红茶"})
    assert [key for key, _ in found(db, all_words(engine.expand("红茶")))] == [1]


def test_rows_written_with_triggers_off_are_repaired(db, engine):
    db.execute(postgresql.mapping("goods"))
    put(db, engine, {1: "红茶", 2: "绿茶"})
    db.execute("SET session_replication_role = replica")
    put(db, engine, {1: "雨伞", 3: "红茶"})
    db.execute("RESET session_replication_role")
    search = any_word(engine.expand("红茶"))
    assert 3 not in dict(found(db, search))
    db.execute(postgresql.repair("goods"))
    assert [key for key, _ in found(db, search)] == [3, 2]
    assert db.execute("SELECT documents FROM goods_totals").fetchone() == (3,)


def test_a_rebuild_keeps_the_owner_and_every_privilege(url, db, role, engine):
    def access():
        return db.execute("""SELECT substr(relname, 23), relowner, array(
            SELECT unnest(relacl)::text UNION ALL SELECT attname || unnest(attacl)::text
            FROM pg_attribute WHERE attrelid = oid ORDER BY 1)
            FROM pg_class WHERE relname ~ '^irseg_[0-9a-f]{16}' AND relkind = 'r' ORDER BY 1
            """).fetchall()

    db.execute(f"GRANT CREATE ON SCHEMA public TO {role}")
    with Index(f"{url}?user={role}", engine) as own, Index(url, engine) as admin:
        own.add([{"id": 1, "body": "红茶"}])
        ((table,),) = db.execute("SELECT generation FROM irseg_indexes")
        db.execute("GRANT SELECT ON ALL TABLES IN SCHEMA public TO pg_monitor WITH GRANT OPTION")
        db.execute(f"GRANT SELECT (key) ON {table} TO PUBLIC")
        db.execute("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC")
        before = access()
        admin.rebuild()
        assert access() == before
        own.rebuild()
        assert (access(), ids(own, "红茶")) == (before, [1])


def test_a_rebuild_during_a_backup_blocks_no_search(url, db, engine):
    def tables():
        sql = "SELECT tablename FROM pg_tables WHERE tablename ~ '^irseg_[0-9a-f]{16}'"
        return [table for (table,) in db.execute(sql)]

    impatient = f"{url}?options=-clock_timeout%3D5s"
    with Index(impatient, engine) as writer, Index(impatient, engine) as reader:
        with psycopg.connect(url) as backup:
            backup.execute(f"LOCK {', '.join(tables())} IN ACCESS SHARE MODE")
            writer.rebuild()
            writer.add([{"id": 1, "body": "红茶"}])
            assert (ids(reader, "红茶"), len(tables())) == ([1], 6)
        writer.add([{"id": 2, "body": "红茶"}])
        assert (ids(reader, "红茶"), len(tables())) == ([1, 2], 3)


def test_a_database_that_is_not_utf8_is_refused(engine):
    with (
        database("ENCODING 'LATIN1' LOCALE 'C'") as url,
        pytest.raises(SearchEngineError, match=r"encoding is LATIN1.*UTF8"),
    ):
        Index(url, engine)


def test_a_linguistic_collation_changes_nothing(engine):
    icu = "ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'zh'"
    with database(icu) as url, Index(url, engine, phonetic=True) as index:
        index.add([{"id": "a", "body": "保温杯 wifi"}, {"id": "A", "body": "wig 杯"}])
        assert ids(index, "bwb") == ids(index, '"保温杯"') == ["a"]
        hits = index.search("杯 wif", prefix=True, loosest="all")["hits"]
        assert [hit["id"] for hit in hits] == ["a"]


def test_the_manual(url, db, engine):
    page = PAGE.read_text(encoding="utf-8").replace("postgresql://me@localhost/shop", url)
    five_lines, own_table = re.findall("```python\n(.*?)```", page, re.DOTALL)
    names = {}
    exec(five_lines, names)
    assert names["found"]["hits"][0]["snippets"] == ["<mark>羽绒服</mark>"]
    exec(own_table, names)
    assert [key for key, _ in names["found"]] == [1]


@pytest.mark.parametrize("fields", [None, {"title": 3, "body": 1}])
def test_a_program_in_another_language_needs_only_the_operations(url, db, client, fields):
    names, bodies = sorted(fields or ["body"]), texts(5, 120)
    documents = [{"id": n, "body": bodies[n], "title": bodies[-n][:4]} for n in range(120)]
    made = client.mapping("postgresql", table="goods", fields=fields)
    db.execute(made["sql"])
    for document in documents:
        db.execute("INSERT INTO goods (id, price) VALUES (%(id)s, %(id)s)", document)
        for name in names:
            tokens = client.tokens(document[name], phonetic=True)
            update = f"UPDATE goods SET ({', '.join(made['columns'][name])}) = (%s, %s, %s)"
            db.execute(f"{update} WHERE id = %s", [*tokens.values(), document["id"]])
    typing = {"phonetic": True, "prefix": True, "syntax": True}
    with Index(url, client, fields=fields, phonetic=True) as index:
        index.add(documents)
        for query in "红茶 冬天", "yrf", "wi", "c++ -绿茶", "'; DROP TABLE goods; %s $1", "？", "":
            options = {"dialect": "postgresql", "table": "goods", "fields": fields, "limit": 200}
            plan = client.plan(query, where="price < $1", **options, **typing)
            hits = psycopg.RawCursor(db).execute(plan["sql"], [*plan["parameters"], 100]).fetchall()
            expected = index.search(query, 200, loosest="all", prefix=True)["hits"]
            assert {key for key, _ in hits} == {x["id"] for x in expected if x["id"] < 100}, query
            assert plan["sql"].isascii()
