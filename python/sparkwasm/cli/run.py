"""Call a function once, or on each row of a file."""

import argparse
import codecs
import sys
from pathlib import Path

from ..errors import Error
from ..local import LocalModule, load_with_options
from ..module import Variant
from ..options import parse_options
from ..references import parse_reference


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("module", help="a path, or builtin:NAME")
    parser.add_argument("function")
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="ARGUMENT",
        help="a value, as plain text or for arrays and structs as JSON; with --input, a column, a number or 'text'",
    )
    parser.add_argument("-i", "--input", metavar="PATH", help="a .parquet, .csv or .jsonl file, or a directory of them")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="one file of those formats (default: JSON Lines, printed)"
    )
    text = parser.add_argument_group("CSV and JSON Lines input")
    text.add_argument("--encoding", type=parse_encoding, default="utf-8", help="such as utf-16 or cp1252")
    text.add_argument("--skip-lines", type=parse_count, default=0, metavar="COUNT", help="at the start of each file")
    csv = parser.add_argument_group("CSV input")
    csv.add_argument("--delimiter", type=parse_delimiter, help="such as ';' or '\\t' (default: chosen by the header)")
    csv.add_argument(
        "--escape", choices=["\\", '"'], metavar="CHARACTER", help="of a quote in a field: '\"', or Spark's '\\'"
    )
    csv.add_argument("--no-header", action="store_true", help="name the columns _c0, _c1 and so on")
    csv.add_argument("--keep-empty-rows", action="store_true", help="read a row of bare separators as NULLs")
    parser.add_argument("--config", type=parse_pair, action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--file", type=parse_pair, action="append", default=[], metavar="NAME=PATH")
    parser.add_argument("--sha256", help="reject a module with another hash")
    parser.add_argument("--memory", help="the module's memory limit, such as 256m")
    parser.add_argument("--timeout", help="the limit on one call into the module, such as 60s")
    parser.add_argument(
        "--limit", type=parse_pair, action="append", default=[], metavar="NAME=VALUE", help="any other limit"
    )


def parse_pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write NAME=VALUE")
    return name.strip(), value


def parse_delimiter(text: str) -> str:
    text = text.replace("\\t", "\t")
    if len(text) != 1 or not text.isascii() or text in '"\r\n':
        raise argparse.ArgumentTypeError("write one ASCII character, other than a quote or a line terminator")
    return text


def parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) > sys.maxsize:
        raise argparse.ArgumentTypeError("write a non-negative 64-bit integer")
    return int(text)


def parse_encoding(name: str) -> str:
    try:
        # Unlike `lookup`, this rejects codecs such as base64.
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def main(options: argparse.Namespace) -> None:
    # These import pyarrow, which the other commands need not wait for.
    import pyarrow as pa

    from . import calls

    limits = {"memory": options.memory, "timeout": options.timeout, **dict(options.limit)}
    load_options = parse_options(
        "", None, dict(options.config), dict(options.file), **limits | {"sha256": options.sha256}
    )
    module = load_with_options(parse_reference(options.module), load_options)
    variant = next((it for it in module._variants if it.name.lower() == options.function.lower()), None)
    if variant is None:
        raise Error(f"there is no function `{options.function}`, only: {', '.join(it.name for it in module)}")
    if options.output and not options.input:
        raise Error("--output needs --input")
    try:
        if options.input:
            run_on_input(module, variant, options)
        else:
            calls.call_once(module, variant, options.arguments)
    except (pa.ArrowException, UnicodeError) as error:
        raise Error(f"{options.input or 'an argument'}: {error}") from None


def run_on_input(module: LocalModule, variant: Variant, options: argparse.Namespace) -> None:
    from . import calls
    from .tables.output import get_output_format, write_batches
    from .tables.reader import TextOptions
    from .tables.source import Source

    text_options = TextOptions(
        encoding=options.encoding,
        delimiter=options.delimiter,
        escape=options.escape,
        has_header=not options.no_header,
        skipped_line_count=options.skip_lines,
        keeps_empty_rows=options.keep_empty_rows,
    )
    output_format = get_output_format(options.output)
    is_aggregate = variant.function.kind == "aggregate"
    source = Source(options.input, text_options, options.arguments, None if is_aggregate else output_format)
    write_batches(calls.call_on_source(module, variant, options.arguments, source), options.output)
    for warning in source.list_warnings():
        print(f"sparkwasm: warning: {warning}", file=sys.stderr)
