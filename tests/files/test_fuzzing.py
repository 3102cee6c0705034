import sys

import pytest

from benchmarks.fuzzing import fuzz


@pytest.mark.skipif(sys.platform != "linux", reason="It limits a process as Linux does.")
def test_mangled_input_gives_a_result_or_a_clear_error():
    counts, faults = fuzz(40)
    assert faults == []
    assert all(found["Read"] + found["Refused"] == 40 for found in counts.values())
