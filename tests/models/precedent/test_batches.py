from contextlib import ExitStack

from threadpoolctl import threadpool_info, threadpool_limits

from tsf_core.models.precedent.batches import one_blas_thread


def blas_threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_overlapping_viewers_leave_the_thread_count_as_it_was():
    with threadpool_limits(2), ExitStack() as first, ExitStack() as second:
        first.enter_context(one_blas_thread)
        second.enter_context(one_blas_thread)
        first.close()
        assert blas_threads() == 1
        second.close()
        assert blas_threads() == 2
