"""The host's BLAS is left as it was."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy  # noqa: F401  # it loads BLAS
from threadpoolctl import ThreadpoolController

from sail import threads


def test_calls_that_end_in_the_order_that_they_began(request):
    blas = ThreadpoolController().select(user_api="blas")
    second_began, first_ended = threading.Event(), threading.Event()

    def counts():
        return [library["num_threads"] for library in blas.info()]

    def second():
        with threads.using(1):
            second_began.set()
            first_ended.wait()
            return counts()

    def elsewhere(function):  # a thread that lives on would keep the right to set the limit
        thread = threading.Thread(target=function)
        thread.start()
        thread.join()

    limiters = []
    elsewhere(lambda: limiters.append(blas.limit(limits=2)))
    request.addfinalizer(lambda: elsewhere(limiters[0].restore_original_limits))
    with ThreadPoolExecutor(1) as pool:
        before = counts()
        with threads.using(1):
            during = pool.submit(second)
            second_began.wait()
        first_ended.set()
        assert 1 in during.result()
        assert counts() == before
