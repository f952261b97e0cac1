"""The `sqlforest` command."""

import gc
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from sqlforest.cli.parser import parse
from sqlforest.cli.progress_display import showing_progress
from sqlforest.errors import SqlforestError
from sqlforest.settings import make_settings

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # Whatever the console's code page, printed SQL must keep users' text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run(sys.argv[1:] if arguments is None else arguments, owns_process=arguments is None)
    except KeyboardInterrupt as interruption:
        print("Stopped.", *getattr(interruption, "__notes__", []), file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python would complain again when it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("SQLFOREST_DEBUG"):
            raise
        is_ours = isinstance(error, SqlforestError)
        message = error if is_ours else f"{type(error).__name__}: {error}\nSet SQLFOREST_DEBUG=1 to see where."
        print("Error:", message, *getattr(error, "__notes__", []), file=sys.stderr)
        return error.exit_status if isinstance(error, SqlforestError) else 1
    return 0


def _run(arguments: Sequence[str], owns_process: bool) -> None:
    command, given = parse(arguments)
    model_file = given.pop("model_file", None)
    settings = make_settings(command, given)
    with showing_progress():
        with _never_collected() if owns_process else nullcontext():
            from sqlforest.cli.commands import run

        output = run(command, model_file, settings)
    if output:
        print(output if isinstance(output, str) else json.dumps(output, allow_nan=False), flush=True)


@contextmanager
def _never_collected() -> Iterator[None]:
    """Modules last as long as the process, and searching them for garbage would add a fifth of a second to it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
