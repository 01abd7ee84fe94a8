"""The arguments of an operation's subcommand, which follow from its declaration."""

import argparse
from collections.abc import Collection, Iterable
from typing import Any

from irseg_protocol.charsets import ERRORS
from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.operations import ANALYZE, HIGHLIGHT, SEGMENT, TEXTS
from irseg_protocol.shell.output import Form

# A command decodes its own input, and chooses the form in which it asks for results.
_NOT_PASSED_ON = {TEXTS.name, "encoding", "errors", "words", "packed"}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_operation(
    parser: argparse.ArgumentParser,
    operation: Operation,
    inputs_help: str,
    without: Collection[str] = (),
) -> None:
    """Required parameters come first, and then any number of `inputs`: the texts or queries."""
    parser.set_defaults(operation=operation, terms=False)
    add_flags(parser, _passed_on(operation), without)
    metavar = operation.inputs[0].name.upper()
    # With nargs="*", argparse would find no inputs after an option that follows a query.
    parser.add_argument("inputs", nargs="+", metavar=metavar, help=inputs_help).required = False
    add_encoding_flags(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON Lines")
    if operation is ANALYZE:
        form.add_argument("--terms", action="store_true", help="write only the terms, spaced")
    if operation is HIGHLIGHT:
        parser.add_argument(
            "--color",
            choices=("auto", "always", "never"),
            default="auto",
            help="colour in place of marks (default: on a terminal, unless NO_COLOR is set)",
        )


def add_flags(
    parser: argparse.ArgumentParser, parameters: Iterable[Parameter], without: Collection[str] = ()
) -> None:
    """A flag that is not given leaves nothing in the namespace, so the declared default holds."""
    for each in parameters:
        if each.name in _NOT_PASSED_ON or each.name in without:
            continue
        name, text = flag(each.name), each.help.replace("%", "%%")
        settings: dict[str, Any] = {"dest": each.name, "default": argparse.SUPPRESS}
        if each.is_required:
            name, settings = each.name, {"metavar": each.name.upper()}
        if each.kind is bool:
            settings["action"] = "store_false" if each.default else "store_true"
            if each.default:
                name, text = flag(f"no_{each.name}"), f"Turn this off: {text}"
        elif each.kind in (list, dict):
            settings["action"], text = "append", f"{text} Can be repeated."
            if each.kind is dict:
                settings |= {"type": weight, "metavar": "NAME=WEIGHT"}
            else:
                settings["type"] = each.items
        else:
            settings["type"] = each.kind
            if each.name == "method":  # Left to the engine, since a daemon's may know more.
                text += f" One of {', '.join(each.choices)}."
            elif each.choices:
                settings["choices"] = each.choices
            if each.default is not None:
                text += f" (default: {each.default})".replace("%", "%%")
        parser.add_argument(name, help=text, **settings)


def add_encoding_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        default="utf-8",
        help="of the input, such as gb18030, big5 or utf-16 (default: %(default)s)",
    )
    parser.add_argument(
        "--errors",
        choices=ERRORS,
        default="strict",
        help="refuse input that does not decode, or read U+FFFD in its place (default: strict)",
    )


def given(options: argparse.Namespace, operation: Operation) -> dict[str, Any]:
    """The keywords for a call of `operation` that were given on the command line."""
    present = (each for each in _passed_on(operation) if each.name in options)
    return {each.name: each.kind(getattr(options, each.name)) for each in present}


def weight(argument: str) -> tuple[str, float]:
    """argparse shows this function's name in its error."""
    name, _, number = argument.partition("=")
    return name, float(number or 1)


def chosen_form(options: argparse.Namespace) -> Form:
    if options.terms:
        return Form(is_plain=True, only="terms")
    return Form(is_plain=options.operation is SEGMENT and not options.json)


def _passed_on(operation: Operation) -> list[Parameter]:
    _, *others = operation.parameters.values()
    return [each for each in others if each.name not in _NOT_PASSED_ON]
