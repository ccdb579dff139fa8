import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from digitnet import parallel


def test_results_come_in_order_even_when_nested():
    def row(i):
        return parallel.run(lambda j: i * j, range(5))

    assert parallel.run(row, range(30)) == [[i * j for j in range(5)] for i in range(30)]


def test_an_error_in_any_thread_reaches_the_caller():
    for bad in range(8):
        with pytest.raises(ZeroDivisionError):
            parallel.run(lambda i, bad=bad: 1 / (i - bad), range(8))


def test_omp_num_threads_caps_the_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert parallel.cores() == 1


def test_blas_gets_its_threads_back():
    def threads():
        return [library["num_threads"] for library in threadpool_info()]

    with threadpool_limits(2):
        before = threads()
        with parallel.one_blas_thread(), parallel.one_blas_thread():
            assert not before or min(threads()) == 1
        assert threads() == before
