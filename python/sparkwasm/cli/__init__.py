"""The `sparkwasm` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from .. import Error, __version__
from . import build, doctor, inspect, new, run


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("sparkwasm", description="Write Spark functions in Rust.")
    parser.add_argument("--version", action="version", version=f"sparkwasm {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (new, build, inspect, run, doctor):
        name = command.__name__.rpartition(".")[2]
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(command=command)
        command.add_arguments(subparser)
    first, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    # Only a command's own parser lets options be intermixed with its other arguments.
    parse = commands.choices[first].parse_intermixed_args if first in commands.choices and "--" not in rest else None
    options = parse(rest) if parse else parser.parse_args(arguments)
    try:
        options.command.main(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has closed the pipe. Python would flush again at exit, and fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Error, OSError) as error:
        sys.exit(f"sparkwasm: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
