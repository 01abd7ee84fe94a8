"""Index three products, and find one by a mistyped query. It needs a running `irsegd`."""

import sys

from irseg_client import Client
from irseg_client.engines import Index

PRODUCTS = ["长款羽绒服，轻便保暖", "纯棉衬衫，夏季新品", "雨伞，晴雨两用"]


def main(queries: list[str]) -> None:
    with Client() as client, Index("sqlite:///:memory:", client, phonetic=True) as index:
        index.add({"id": number, "body": text} for number, text in enumerate(PRODUCTS))
        for query in queries:
            for hit in index.search(query, limit=1, snippets=1)["hits"]:
                print(query, "->", *hit["snippets"])


if __name__ == "__main__":
    main(sys.argv[1:])
