import subprocess
import sys

SCRIPT = """
import numpy
from threadpoolctl import threadpool_info, threadpool_limits
from spsvm_core.runtime.worker import one_thread

def threads():
    return {library["num_threads"] for library in threadpool_info()}

with one_thread():
    before = len(threadpool_info())
import sklearn.svm
assert len(threadpool_info()) > before
with threadpool_limits(2):
    with one_thread():
        assert threads() == {1}
    assert threads() == {2}
"""


def test_a_library_that_is_loaded_later_is_limited_too_and_the_limit_is_lifted():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
