"""For each line of JSON texts on standard input, print the CPU seconds that `cut` takes on one."""

import json
import sys
from time import process_time

from irseg import Engine

if __name__ == "__main__":
    cut = Engine().cut
    for line in sys.stdin:
        texts = json.loads(line)
        start = process_time()
        for text in texts:
            cut(text)
        print((process_time() - start) / len(texts), flush=True)
