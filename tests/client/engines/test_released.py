"""Indexes that a release made. The archive has one for SQLite and one for Tantivy."""

import tarfile
from pathlib import Path

import pytest

from irseg_client.engines import Index, StaleIndexError

DOCUMENTS = [
    {"id": 1, "title": "红色雨伞", "body": "自动开合，晴雨两用", "price": 59, "brand": "甲牌"},
    {"id": "b", "title": "折叠雨伞", "body": "轻便", "price": 35.5, "brand": "乙牌"},
    {"id": 3, "title": "羽绒服", "tags": ["冬", "长款"]},
]


@pytest.mark.parametrize("place", ["sqlite://{}/index.db", "tantivy://{}/tantivy"])
def test_layout_1_opens_whole_and_is_rebuilt(engine, tmp_path, place):
    with tarfile.open(Path(__file__).with_name("released") / "layout-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    options = {"fields": {"title": 2, "body": 1}, "sortable": ["price"], "facets": ["brand"]}
    with Index(place.format(tmp_path), engine, "shop", phonetic=True, **options) as index:
        assert (index.count(), index.get([1, "b", 3]), index.stale) == (3, DOCUMENTS, True)
        with pytest.raises(StaleIndexError, match="rebuild"):
            index.search("雨伞")
        index.rebuild()
        assert (index.get([1, "b", 3]), index.stale) == (DOCUMENTS, False)
        found = index.search("ys", sort="price", facets=["brand"])
        assert [hit["id"] for hit in found["hits"]] == ["b", 1]
        assert found["facets"] == {"brand": {"甲牌": 1, "乙牌": 1}}
