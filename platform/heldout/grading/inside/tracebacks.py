"""Tracebacks that hold only the frames of the author's own file."""

from traceback import StackSummary, TracebackException, format_exception_only, walk_tb

from heldout.grading.inside.wire import MAX_TRACEBACK_CHARACTERS, shortened

_MAX_FRAMES = 30


def format_traceback(error: BaseException, filename: str) -> str:
    summary = TracebackException.from_exception(error, lookup_lines=False)
    pending = [summary]
    while pending:
        link = pending.pop()
        own = [frame for frame in link.stack if frame.filename == filename]
        link.stack = StackSummary.from_list(own[-_MAX_FRAMES:])
        pending += filter(None, [link.__cause__, link.__context__, *(link.exceptions or ())])
    return shortened("".join(summary.format()), MAX_TRACEBACK_CHARACTERS)


def blamed_line(error: BaseException, filename: str) -> int | None:
    """The innermost line of the file that led to the error."""
    if isinstance(error, SyntaxError) and error.filename == filename:
        return error.lineno
    frames = walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == filename]
    return lines[-1] if lines else None


def headline(error: BaseException) -> str:
    """The error's type and text, as at the end of a traceback."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    text = format_exception_only(error)[0].strip()
    return text.removeprefix(f"{type(error).__module__}.")
