"""The subcommand of each declared operation."""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import islice

from irseg.cli.inputs import STANDARD_INPUT, Source, add_input_kinds, check_decoded, find_sources
from irseg.cli.options import add_corpus_options, add_engine_options, load_engine
from irseg.cli.outputs import standard_output
from irseg.errors import InputError
from irseg_protocol.declaration import Operation
from irseg_protocol.limits import MAX_CANDIDATES
from irseg_protocol.operations import HIGHLIGHT, QUERY, RANK
from irseg_protocol.shell.flags import add_operation, chosen_form, given
from irseg_protocol.shell.terminal import show, show_ranked


def add_arguments(parser: argparse.ArgumentParser, operation: Operation) -> None:
    takes_documents = operation.is_batched
    inputs = "files, or else the text itself" if takes_documents else "never a file"
    inputs += "; none, or -, reads standard input"
    add_operation(parser, operation, inputs, without=["dictionary"])  # Only a daemon names any.
    add_engine_options(parser, has_queries=QUERY.name in operation.parameters)
    if not takes_documents:
        parser.set_defaults(run=_rank if operation is RANK else _answer_each, text=True)
        return
    add_input_kinds(parser)
    if operation is HIGHLIGHT:
        parser.set_defaults(run=_show_documents)
    else:
        add_corpus_options(parser)
        parser.set_defaults(run=_convert_corpus)


def _convert_corpus(options: argparse.Namespace) -> None:
    from irseg.cli.lines import convert_corpus  # The other commands need not wait for the import.

    convert_corpus(options)


def _show_documents(options: argparse.Namespace) -> None:
    keywords = given(options, HIGHLIGHT)
    check_decoded([each for each in keywords.values() if isinstance(each, str)])
    sources = find_sources(options)
    highlight = load_engine(options).highlight
    show(highlight, "", options)  # Refuse a wrong option before reading input.
    with standard_output() as output:
        for source in sources:
            output.write(show(highlight, "".join(source.document()), options))


def _rank(options: argparse.Namespace) -> None:
    check_decoded([options.query])
    texts = list(islice(_lines(options), MAX_CANDIDATES + 1))
    with standard_output() as output:
        output.write(show_ranked(load_engine(options).rank, texts, options))


def _lines(options: argparse.Namespace) -> Iterator[str]:
    if options.inputs not in (None, [STANDARD_INPUT]):
        check_decoded(options.inputs)
        return map(str, options.inputs)
    pieces = Source(STANDARD_INPUT, encoding=options.encoding, errors=options.errors).pieces()
    return map(partial(_rest_of_line, pieces), pieces)


def _rest_of_line(pieces: Iterator[str], first: str) -> str:
    line = [first]
    while not line[-1].endswith("\n") and (piece := next(pieces, None)) is not None:
        line.append(piece)
    return "".join(line).removesuffix("\n")


def _answer_each(options: argparse.Namespace) -> None:
    queries = _lines(options)
    operation, engine, form = options.operation, load_engine(options), chosen_form(options)
    keywords = given(options, operation)
    engine.prepare(operation.name, keywords)  # Refuse a wrong option before reading input.
    ask = partial(getattr(engine, operation.name), **keywords)
    with standard_output() as output:
        for number, query in enumerate(queries, 1):
            try:
                output.write(form.line(ask(query)))
            except InputError as error:
                raise InputError(f"{operation.inputs[0].name} {number}: {error}") from None
            output.flush()
