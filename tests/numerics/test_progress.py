"""The progress bar."""

import pytest

from rlbounds.numerics import progress


@pytest.mark.parametrize("widgets", [True, False])
def test_a_notebook_gets_a_bar_only_if_it_can_show_one(monkeypatch, widgets):
    disabled, real = [], progress._Bar
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setattr(progress, "find_spec", lambda _: widgets)
    monkeypatch.setattr(progress, "_Bar", lambda disable, **_: disabled.append(disable) or real(disable=True))
    with progress.progress_bar("Working", 1) as update:
        update(advance=1)
    assert disabled == [not widgets]
