"""The model file: a header, a JSON index, and arrays that are mapped where they lie.

    magic (8 bytes) | format version (u32) | index size (u32) | file size (u64)
    SHA-256 of all that follows (32 bytes) | index | arrays, each aligned to 64 bytes

Integers are little-endian. The index gives each array's offset from the first, and its size.
"""

import hashlib
import json
import mmap
import os
import struct
import sys
from collections.abc import Mapping
from pathlib import Path

from irseg.errors import ModelError
from irseg.files import StrPath, replacing

MAGIC = b"IRSEG\r\n\0"
FORMAT_VERSION = 2
_HEADER = struct.Struct("<8sIIQ32s")
_ALIGNMENT = 64  # a cache line


def write_sections(path: StrPath, sections: Mapping[str, bytes]) -> None:
    index, arrays = {}, bytearray()
    for name, content in sections.items():
        arrays += bytes(-len(arrays) % _ALIGNMENT)
        index[name] = len(arrays), len(content)
        arrays += content
    listing = json.dumps(index).encode()
    listing += b" " * (-(_HEADER.size + len(listing)) % _ALIGNMENT)
    body = listing + arrays
    size, checksum = _HEADER.size + len(body), hashlib.sha256(body).digest()
    with replacing(path) as file:
        file.write(_HEADER.pack(MAGIC, FORMAT_VERSION, len(listing), size, checksum))
        file.write(body)


def map_sections(path: StrPath, in_place: bool = False) -> tuple[dict[str, memoryview], str]:
    """Map a model read-only and verify it. Return its sections and its fingerprint.

    Kernels check no bounds, so the checksum is what stands between a damaged file and a crash. It
    says nothing of later writes, so what is mapped is a copy, unless the file is never written to.
    """

    def refusal(fault: str) -> ModelError:
        return ModelError(f"the model {path} {fault}", path=path)

    try:
        with Path(path).open("rb") as file:
            header = file.read(_HEADER.size)
            if not MAGIC.startswith(header[: len(MAGIC)]):
                raise ModelError(
                    f"{path} is not an irseg model. `irseg train` makes one", path=path
                )
            if len(header) < _HEADER.size:
                raise refusal(f"is truncated: it has {len(header)} bytes")
            if in_place:
                mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            else:
                mapping = mmap.mmap(-1, max(file.seek(0, os.SEEK_END), _HEADER.size))
                file.seek(0)
                file.readinto(mapping)
    except OSError as error:
        raise ModelError(f"cannot open the model {path}: {error.strerror}", path=path) from None
    content = memoryview(mapping).toreadonly()
    _, version, index_size, size, checksum = _HEADER.unpack(header)
    if version > FORMAT_VERSION:
        raise refusal(
            f"has format version {version}, newer than the {FORMAT_VERSION} "
            "that this irseg reads. Upgrade irseg"
        )
    if len(content) < size:
        raise refusal(f"is truncated: it has {len(content)} of {size} bytes")
    body = content[_HEADER.size :]
    damaged = refusal("is damaged. Copy or train it again")
    if version < 1 or len(content) != size or hashlib.sha256(body).digest() != checksum:
        raise damaged
    try:
        index = json.loads(bytes(body[:index_size]))
    except ValueError:
        raise damaged from None
    if (_HEADER.size + index_size) % _ALIGNMENT:
        raise damaged
    if in_place and sys.platform != "win32":
        # Checking touched every page. Only those in use need count towards resident memory.
        mapping.madvise(mmap.MADV_DONTNEED)
    arrays = body[index_size:]
    sections = {name: arrays[start : start + length] for name, (start, length) in index.items()}
    return sections, checksum.hex()[:16]
