"""The parsers of what untrusted code sends."""

from hypothesis import given, settings
from hypothesis import strategies as st

from heldout_sandbox import wire
from heldout_sandbox.job import Ending

CAP = 64
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
cuts = st.lists(st.integers(0, 120), max_size=8)
pieces = st.one_of(
    st.binary(max_size=40),
    st.sampled_from([wire.RESULT_MARK, wire.RESULT_MARK[:3], wire.OUT_OF_MEMORY]),
    st.builds(wire.result_header, st.integers(0, 2 * CAP) | st.integers(0, 2**64 - 1)),
)


def parse(data, cuts=()):
    parser = wire.ReplyParser(CAP)
    edges = [0, *sorted(cuts)]
    for start, end in zip(edges, [*edges[1:], None], strict=True):
        parser.feed(data[start:end])
    return parser.ending, parser.result


@seeded
@given(st.binary(max_size=CAP), st.binary(), cuts)
def test_a_result_survives_any_split_and_whatever_follows_it(result, after, cuts):
    reply = wire.result_header(len(result)) + result
    assert parse(reply + after, cuts) == (Ending.RETURNED, result)


@seeded
@given(st.binary(max_size=CAP), st.data())
def test_an_unfinished_result_is_no_result(result, data):
    reply = wire.result_header(len(result)) + result
    assert parse(reply[: data.draw(st.integers(0, len(reply) - 1))]) == (None, b"")


@seeded
@given(st.integers(CAP + 1, 2**64 - 1), cuts)
def test_an_oversized_result_is_refused_from_its_header(length, cuts):
    assert parse(wire.result_header(length), cuts) == (Ending.RESULT_TOO_LARGE, b"")


@seeded
@given(st.lists(pieces).map(b"".join), cuts)
def test_any_bytes_end_alike_however_they_are_split(data, cuts):
    ending, result = parse(data, cuts)
    assert (ending, result) == parse(data)
    assert len(result) <= CAP
    if ending is Ending.RETURNED:
        assert data.startswith(wire.result_header(len(result)) + result)
    if len(data) >= len(wire.result_header(0)) + CAP:
        assert ending is not None


names = st.lists(st.binary(max_size=4) | st.sampled_from([b"\\", b"\\x", b"\\ud800", b"\\U"]))


@seeded
@given(names.map(b"".join), st.integers(0, 10**12))
def test_any_stack_gives_frames_that_can_be_stored_as_text(name, line):
    for frame in wire.parse_stack(b'  File "%b", line %d in %b\n' % (name, line, name)):
        assert frame.line == line
        assert frame.function.encode().decode() == frame.filename
