"""The installed Python package, against NumPy and SciPy."""

import functools
import importlib
import itertools
import os
import re
import sys
import textwrap
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
from bindings_harness import output_of
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(1)

# Close eigenvalues magnify rounding errors, so that even two builds of LAPACK disagree about them.
# Those of a matrix near this one are far apart, and two of them are complex.
FAR_APART = scipy.linalg.block_diag(-60, -30, [[0, -40], [40, 0]], 40)


@pytest.fixture(scope="module")
def linalg(python_packages, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(python_packages)
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield importlib.import_module("ebbwork.linalg")


@pytest.fixture
def script(python_packages, tmp_path):
    """Runs a program in a new process, and returns what it prints."""
    start = "import os, signal, threading, time\nimport numpy as np\nfrom ebbwork import linalg\n"
    return lambda text, **variables: output_of(
        tmp_path, sys.executable, "-c", start + textwrap.dedent(text),
        PYTHONPATH=python_packages, **variables,
    ).strip()


def random(shape, dtype=float, near=None):
    """By default, square matrices in the last two axes and their triangles are well conditioned."""
    values = RANDOM.uniform(-4, 4, shape) + 1j * RANDOM.uniform(-4, 4, shape)
    if len(shape) > 1 and shape[-1] == shape[-2]:
        values += 40 * np.eye(shape[-1]) if near is None else near
    return (values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def assert_same(ours, theirs):
    assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
    error = 100 * np.finfo(theirs.dtype).eps * np.abs(np.nan_to_num(theirs)).max(initial=0)
    assert_allclose(ours, theirs, rtol=0, atol=error)


def assert_all_functions_agree(linalg, a, **options):
    for name, more in [("inv", []), ("solve", [a]), ("eigvalsh", []), ("eigvalsh", ["U"])]:
        assert_same(getattr(linalg, name)(a, *more, **options), getattr(np.linalg, name)(a, *more))
    values, vectors = linalg.eig(a, **options)
    assert [values.dtype, vectors.dtype] == [result.dtype for result in np.linalg.eig(a)]
    assert_same(linalg.eigvals(a, **options), np.sort(np.linalg.eigvals(a)))
    assert_same(vectors * values[..., None, :], (a @ vectors).astype(vectors.dtype))
    values, vectors = linalg.eigh(a, "U", **options)
    hermitian = np.triu(a, 1) + np.triu(a, 1).conj().swapaxes(-1, -2) + np.real(a) * np.eye(5)
    assert_same(vectors * values[..., None, :], (hermitian @ vectors).astype(vectors.dtype))


def test_numpys_own_tests_pass_with_these_functions_in_place(python_packages, tmp_path):
    # The two that are left out need 16 GB for a matrix product and a QR factorisation.
    output = output_of(
        tmp_path, sys.executable, "-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider",
        "-p", "numpy_with_ebbwork", "-k", "not blas64", Path(np.linalg.__file__).parent / "tests",
        PYTHONPATH=f"{python_packages}:{Path(__file__).parent}",
    )
    print(output.splitlines()[-1])
    assert "called: eig eigh eigvals eigvalsh inv solve\n" in output
    assert int(re.search(r"(\d+) passed", output)[1]) > 400


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", "i2", "i8", ">f8", ">c8"])
def test_types_are_those_of_numpy(linalg, dtype):
    assert_all_functions_agree(linalg, random((3, 7, 5, 5), dtype, near=FAR_APART))
    a, b = random((5, 5), dtype), random((5,), "c8")
    assert_same(linalg.solve(a, b), np.linalg.solve(a, b))


def test_any_layout_gives_the_same_results(linalg):
    a = random((6, 5, 5), near=FAR_APART)
    unaligned = np.frombuffer(b"." + a.tobytes(), offset=1).reshape(a.shape)
    spread = np.repeat(a, 2, axis=-1)[::-1, :, ::2]
    repeated = np.broadcast_to(a[0], a.shape)
    for layout in (a.tolist(), np.asfortranarray(a), unaligned, spread, repeated, a[:0], a[0]):
        assert_all_functions_agree(linalg, layout)


def test_solve_broadcasts_or_refuses_as_numpy_does(linalg):
    batches = [(), (1,), (3,), (4,), (0,), (2, 1), (1, 4), (2, 4), (2, 1, 4), (3, 1, 1)]
    sides = [(3,), (3, 2), (3, 0), (2, 3), ()]
    refusals = 0
    for left, right, last in itertools.product(batches, batches, sides):
        a, b = random(left + (3, 3)), random(right + last)
        try:
            expected = np.linalg.solve(a, b)
        except ValueError:
            refusals += 1
            with pytest.raises(ValueError):
                linalg.solve(a, b)
        else:
            assert_same(linalg.solve(a, b), expected)
    assert 100 < refusals < 400


@pytest.mark.parametrize("dtype", ["f4", "c16", "i2", "i4"])
def test_solve_triangular_agrees_with_scipy(linalg, dtype):
    stack = random((3, 6, 6), dtype)
    for order, trans, lower, unit, columns in itertools.product(
        "CF", [0, "T", 2], [False, True], [False, True], [(), (2,)]
    ):
        b = random((6, *columns), dtype)
        expected = [scipy.linalg.solve_triangular(a, b, trans, lower, unit) for a in stack]
        one = np.asarray(stack[0], order=order)
        assert_same(linalg.solve_triangular(one, b, trans, lower, unit), expected[0])
        many = np.asarray(stack, order=order)
        assert_same(linalg.solve_triangular(many, b, trans, lower, unit), np.array(expected))


def test_errors_are_those_of_numpy_and_scipy(linalg):
    singular, not_finite = np.zeros((2, 2)), np.array([[1, 0], [np.nan, 1]])
    for module, name, arguments in [
        (np.linalg, "inv", [singular]),
        (np.linalg, "inv", [np.ones(3)]),
        (np.linalg, "inv", [np.eye(2, dtype="f2")]),
        (np.linalg, "solve", [singular, [1, 2]]),
        (np.linalg, "eig", [not_finite]),
        (np.linalg, "eigvals", [np.ones((2, 3))]),
        (scipy.linalg, "solve_triangular", [singular, [1, 2]]),
        (scipy.linalg, "solve_triangular", [not_finite, [1, 2]]),
        (scipy.linalg, "solve_triangular", [np.eye(3), [1, 2]]),
    ]:
        with pytest.raises(Exception) as theirs:
            getattr(module, name)(*arguments)
        with pytest.raises(Exception) as ours:
            getattr(linalg, name)(*arguments)
        assert ours.type is theirs.type, name


@pytest.mark.parametrize(
    "option", [{"threads": 0}, {"device": "gpu0"}, {"device": 99}, {"precision": 32}]
)
def test_a_bad_option_is_named(linalg, option):
    with pytest.raises(ValueError, match=str(*option.values())):
        linalg.inv([[1]], **option)


def test_a_nan_spoils_only_what_it_does_in_numpy(linalg):
    a, b = random((4, 4)), random((3, 4, 2))
    b[1, :, 0] = np.nan
    assert_same(linalg.solve(a, b), np.linalg.solve(a, b))
    assert linalg.solve(a, b, return_status=True)[1].tolist() == [0, linalg.Status.NOT_FINITE, 0]
    a[0, 3] = np.inf
    assert_same(linalg.eigvalsh(a), np.linalg.eigvalsh(a))
    assert np.isnan(linalg.inv(a)).all()


def test_systems_that_share_a_matrix_are_independent(linalg):
    a, b = random((2, 1, 3, 3)) / 1e10, random((1, 5003, 3, 1))
    assert_same(linalg.solve(a, b), np.linalg.solve(a, b))
    b[0, 7], b[0, 4000] = 1e305, np.nan
    x, statuses = linalg.solve(a, b, return_status=True)
    assert [np.flatnonzero(row).tolist() for row in statuses] == [[7, 4000]] * 2
    assert_same(x[statuses == 0], np.linalg.solve(a, b)[statuses == 0])


def test_statuses_replace_the_exception(linalg):
    a = np.array([[np.eye(2), np.zeros((2, 2))], [np.full((2, 2), np.nan), np.eye(2)]])
    b = np.ones((2, 2, 2, 1))
    for name, more, singular in [
        ("inv", [], 1), ("solve", [b], 1), ("solve_triangular", [b], 1),
        ("eig", [], 0), ("eigvals", [], 0), ("eigh", [], 0), ("eigvalsh", [], 0),
    ]:
        *results, statuses = getattr(linalg, name)(a, *more, return_status=True)
        assert statuses.tolist() == [[0, singular], [2, 0]]
        assert len(results) == (2 if name in ("eig", "eigh") else 1)
        for result in results:
            assert result.dtype == float
            assert np.isnan(result[statuses != 0]).all()
            assert np.isfinite(result[statuses == 0]).all()


def test_single_precision_is_used_only_on_request(linalg):
    a = random((100, 8, 8), "f4")
    exact = np.linalg.inv(a)
    assert np.mean(linalg.inv(a) == exact) > 0.999
    assert np.mean(linalg.inv(a, precision="single") == exact) < 0.9
    assert_same(linalg.inv(a, precision="single"), exact)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_an_input_that_is_laid_out_well_is_not_copied(linalg, dtype):
    a, b = random((2000, 16, 16), dtype), random((2000, 16, 1), dtype)
    transposed = functools.partial(linalg.solve_triangular, trans="T", check_finite=False)
    for function, *arguments in [
        (linalg.solve, a, b), (linalg.solve, a[0], b), (transposed, a, b), (linalg.eigvalsh, a)
    ]:
        tracemalloc.start()
        function(*arguments)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert b.nbytes / 2 <= peak < a.nbytes / 4


def test_opencl_gives_the_same_results(linalg):
    device = sys.modules["ebbwork"].devices()[0]
    a, b = random((37, 5, 5)), random((37, 5, 2), "f4")
    assert_same(linalg.solve(a, b, device=device), np.linalg.solve(a, b))
    assert_same(linalg.eigvalsh(a, device=device.number), np.linalg.eigvalsh(a))
    a[20] = 0
    statuses = linalg.solve(a, b, device=device, return_status=True)[1]
    assert_array_equal(statuses, np.arange(37) == 20)
    assert Path(os.environ["XDG_STATE_HOME"], "ebbwork/wisdom.json").exists()


@pytest.mark.parametrize(
    "keyword, variables, expected",
    [("None", {}, None), ("None", {"OMP_NUM_THREADS": 1}, 1), ("3", {"OMP_NUM_THREADS": 1}, 3)],
)
def test_other_threads_run_during_a_call_and_ctrl_c_ends_it(script, keyword, variables, expected):
    """The call would take minutes. Another thread waits until it has been at work for a while."""
    output = script(
        f"""
        def interrupt():
            while time.process_time() < start + 0.5:
                time.sleep(0.01)
            print(len(os.listdir("/proc/self/task")) - others)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        a = np.random.rand(32, 1000, 1000)
        start, others = time.process_time(), len(os.listdir("/proc/self/task"))
        threading.Thread(target=interrupt).start()
        try:
            linalg.eig(a, threads={keyword})
        except KeyboardInterrupt:
            print(time.process_time() - start < 10, linalg.inv([[2]]))
        """,
        **variables,
    )
    threads, rest = output.splitlines()
    assert rest == "True [[0.5]]"
    cores = len(os.sched_getaffinity(0))
    assert int(threads) == expected if expected else min(2, cores) <= int(threads) <= cores


def test_a_forked_child_can_use_the_cpu_and_is_told_about_opencl(script):
    output = script(
        """
        import ebbwork, multiprocessing
        a = np.random.rand(5000, 20, 20)
        expected = linalg.inv(a, threads=2)
        device = ebbwork.devices()[0]

        def child():
            print(np.array_equal(linalg.inv(a, threads=2), expected))
            try:
                linalg.inv(a, device=device)
            except RuntimeError as error:
                print(error)

        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        """
    )
    assert output.startswith("True\nOpenCL cannot be used in a process that was forked")


@pytest.mark.parametrize("count", [10, 100_000])
def test_python_can_exit_while_a_daemon_thread_is_in_a_call(script, count):
    output = script(
        f"""
        def work(a=np.random.rand({count}, 8, 8)):
            while True:
                started.set()
                linalg.eig(a)

        started = threading.Event()
        threading.Thread(target=work, daemon=True).start()
        print(started.wait())
        """
    )
    assert output == "True"


def test_a_first_call_plans_nothing_and_starts_no_process(script, tmp_path):
    output = script(
        """
        linalg.eig(np.random.rand(1000, 20, 20))
        try:
            os.wait()
        except ChildProcessError:
            print("no child", "pocl" in open("/proc/self/maps").read())
        """
    )
    assert output == "no child False"
    assert list(tmp_path.iterdir()) == []
