"""The entry that the sandbox calls. Linux only, unlike the call that it wraps."""

from heldout.grading.inside import call
from heldout.grading.inside.wire import FILENAME
from heldout_sandbox.inside.memory import nearly_exhausted


def serve(inputs: list[memoryview]) -> bytes:
    return call.serve(inputs, FILENAME, nearly_exhausted)
