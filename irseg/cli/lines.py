"""One output line for each input line or web page, in constant memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from irseg.cli.inputs import Source
from irseg.cli.outputs import JsonWriter, Part, TextWriter, standard_output
from irseg.stream import Stream


def convert_lines(
    sources: Iterable[Source],
    convert: Callable[[str], Part],
    open_stream: Callable[[], Stream],
    fields: Sequence[str],
    as_json: bool,
    as_pages: bool,
) -> None:
    """Pass a short line to `convert` and a long one to a stream. Text shows the first field.

    With `as_pages`, each source is streamed as if it were one line.
    """
    with standard_output() as output:
        writer = JsonWriter(output, fields) if as_json else TextWriter(output, fields[0])
        for source in sources:
            if as_pages:
                page = ((piece, False) for piece in source.document())
                writer.write_long_line(_stream_line(open_stream(), page))
                continue
            pieces = source.pieces()
            for piece, ends_line in pieces:
                if ends_line:
                    writer.write_line(convert(piece))
                else:
                    line = chain([(piece, False)], pieces)
                    writer.write_long_line(_stream_line(open_stream(), line))
                if source.is_standard_input:
                    output.flush()  # The sender may be waiting for this line before it sends more.


def _stream_line(stream: Stream, pieces: Iterable[tuple[str, bool]]) -> Iterator[Part]:
    """Take pieces up to the end of their line, and leave the rest unread."""
    for piece, ends_line in pieces:
        yield stream.write(piece)
        if ends_line:
            break
    yield stream.close()
