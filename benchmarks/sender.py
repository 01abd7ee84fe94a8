"""A client that only makes load: it sends ready frames and never unpacks a reply.

python -m benchmarks.sender ENDPOINT < FRAMES

FRAMES is a msgpack array. The first is sent once, and the rest again whenever all are answered.
The size of each reply is printed on a line.
"""

import sys

import msgpack
import zmq

# It ends by itself when the daemon has gone, as it does when nobody reads its output.
REPLY_TIMEOUT_MS = 60_000


def send(endpoint: str) -> None:
    first, *repeated = msgpack.unpackb(sys.stdin.buffer.read())
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 0
        socket.rcvtimeo = REPLY_TIMEOUT_MS
        socket.connect(endpoint)
        frames = [first]
        while True:
            for frame in frames:
                socket.send(frame, copy=False)
            for _ in frames:
                print(len(socket.recv(copy=False)), flush=True)
            frames = repeated


if __name__ == "__main__":
    send(*sys.argv[1:])
