"""What a job gets and gives back."""

import array
import random
import sys
import zlib

import pytest

from heldout_sandbox.inputs import shareable
from heldout_sandbox.job import Job, SandboxError
from sandbox.snippets import evaluate, job, start_python


def test_inputs_arrive_whole_writable_and_aligned(bare):
    noise = random.Random(0).randbytes(3 << 20)
    numbers = memoryview(array.array("d", range(9)))
    inputs = [b"", b"abc", noise, shareable(noise), numbers, numbers[::2], *[shareable(noise)] * 70]
    code = """
        import zlib
        addresses = [ctypes.addressof(ctypes.c_char.from_buffer(each)) for each in inputs[1:]]
        result = [zlib.crc32(each) for each in inputs], {each % 64 for each in addresses}
    """
    assert evaluate(bare, code, *inputs) == ([zlib.crc32(bytes(each)) for each in inputs], {0})


def test_a_result_of_many_megabytes_arrives_whole(bare):
    outcome = bare.run(job("result = 'x' * (20 << 20)", max_result_bytes=21 << 20))
    assert outcome.result == b"'" + b"x" * (20 << 20) + b"'"


def test_output_keeps_its_order_and_survives_a_crash(bare):
    code = r"""
        print("é", end=""); print("\ud800", file=sys.stderr); sys.stdout.buffer.write(b"\xff")
        os.write(1, b"raw")
        os.abort()
    """
    assert bare.run(job(code)).output == "é".encode() + b"\\ud800\n\xffraw"


def test_what_c_code_prints_is_captured(bare):
    assert bare.run(job("libc.printf(b'from C')")).output == b"from C"


def test_standard_input_is_empty(bare):
    assert evaluate(bare, "result = sys.stdin.read(), os.read(0, 1)") == ("", b"")
    assert b"EOFError" in bare.run(job("input()")).output


def test_strings_hash_alike_in_every_template(bare, own):
    assert evaluate(bare, "result = hash('a')") == evaluate(own, "result = hash('a')")


def test_threads_alarms_and_late_imports_work(capped):
    code = """
        import concurrent.futures, decimal, sqlite3, uuid, platform
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            result = [sum(pool.map(abs, range(-50, 0)))]
        signal.signal(signal.SIGALRM, lambda *_: result.append("rang"))
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        while len(result) < 2:
            time.sleep(0.001)
        result += sqlite3.connect(":memory:").execute("select 2").fetchone()
        platform.platform(), uuid.uuid4(), os.cpu_count(), time.process_time()
    """
    assert evaluate(capped, code) == [1275, "rang", 2]


def test_a_thread_of_a_c_library_can_be_joined(bare):
    code = """
        thread = ctypes.c_ulong()
        libc.pthread_create(ctypes.byref(thread), None, libc.usleep, 20_000)
        result = libc.pthread_join(thread, None)
    """
    assert evaluate(bare, code) == 0


def test_an_entry_that_was_not_preloaded_is_our_fault(bare):
    with pytest.raises(SandboxError, match="absent:run was not preloaded"):
        bare.run(Job("absent:run", ()))


def test_the_supervisor_imports_only_the_standard_library():
    code = """
        import sys
        before = set(sys.modules)
        import heldout_sandbox.supervisor
        print(*{name.partition(".")[0] for name in set(sys.modules) - before})
    """
    imported = set(start_python(code).communicate()[0].split())
    assert imported - sys.stdlib_module_names == {"heldout_sandbox"}
