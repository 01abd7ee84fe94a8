"""What the suites on `Index` share."""

import multiprocessing

FIELDS = {"title": 3, "body": 1}
SHOP = [
    {"id": "coat", "title": "羽绒服", "body": "冬天穿的长款外套，保暖又轻便。", "shelf": "成人"},
    {
        "id": "kids",
        "title": "儿童羽绒服",
        "body": "给孩子的短款外套，颜色鲜艳，可以机洗。",
        "shelf": "童装",
    },
    {"id": "quilt", "title": "鹅绒被", "body": "比羽绒服更保暖的被子。", "shelf": ["家居", "成人"]},
    {"id": 7, "title": "保温杯", "body": "冬天也能喝到热的乌龙茶，支持 C++ 和 Wi-Fi。", "stock": 2},
    # In a handful of documents every word is common, and scores say little.
    *(
        {"id": f"book{n}", "title": "历史图书", "body": "这本书讲唐朝诗人的故事。"}
        for n in range(16)
    ),
]


def ids(index, query, **options):
    return [hit["id"] for hit in index.search(query, **options)["hits"]]


def in_child(action):
    """Fork and run it there. Return a function that waits for its result."""
    context = multiprocessing.get_context("fork")
    received, sent = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sent.send(action()), daemon=True)
    child.start()
    sent.close()

    def result():
        assert received.poll(60), "the child hangs"
        return received.recv()

    return result
