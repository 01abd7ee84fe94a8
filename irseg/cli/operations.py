"""The subcommand of each declared operation."""

import argparse
from collections.abc import Iterable
from functools import partial

from irseg.cli.inputs import STANDARD_INPUT, Source, add_input_kinds, check_decoded, find_sources
from irseg.cli.options import add_corpus_options, add_engine_options, load_engine
from irseg.cli.outputs import standard_output
from irseg.errors import InputError
from irseg_protocol.declaration import Operation
from irseg_protocol.operations import HIGHLIGHT, QUERY, TEXTS
from irseg_protocol.shell.flags import add_operation, chosen_form, given
from irseg_protocol.shell.terminal import show


def add_arguments(parser: argparse.ArgumentParser, operation: Operation) -> None:
    takes_documents = TEXTS.name in operation.parameters
    inputs = "files, or else the text itself" if takes_documents else "never a file"
    inputs += "; none, or -, reads standard input"
    add_operation(parser, operation, inputs, without=["dictionary"])  # Only a daemon names any.
    add_engine_options(parser, has_queries=QUERY.name in operation.parameters)
    if not takes_documents:
        parser.set_defaults(run=_answer_each, text=True)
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


def _answer_each(options: argparse.Namespace) -> None:
    if options.inputs in (None, [STANDARD_INPUT]):
        # A piece is far longer than a query may be, so part of a line is always refused.
        lines = Source(STANDARD_INPUT, encoding=options.encoding, errors=options.errors).pieces()
        queries: Iterable[str] = (line.removesuffix("\n") for line in lines)
    else:
        check_decoded(options.inputs)
        queries = options.inputs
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
