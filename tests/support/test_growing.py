import numpy as np
import pytest

from zermelo.support.growing import enlarged


@pytest.mark.parametrize("moved_at_once", [1, 10, 1 << 22])
def test_an_enlarged_array_has_the_used_rows_and_zeros(moved_at_once, monkeypatch):
    monkeypatch.setattr("zermelo.support.growing._MOVED_AT_ONCE", moved_at_once)
    old = np.arange(1, 31, dtype=np.uint8).reshape(10, 3).copy()
    expected = np.pad(old[:7], ((0, 13), (0, 2)))
    assert (enlarged(old, 7, 20, 5) == expected).all()
    assert not len(old)
