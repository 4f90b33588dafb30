import warnings

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure

from rlbounds.plots.scales import set_scale
from rlbounds.report.images import image

PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")


@pytest.mark.parametrize("heights", [(1e-90, 1e140), (0.3, 4), (0, 1e-12, 5), (-300, 1e-3, 2)])
def test_a_tick_is_labelled_with_its_own_height(heights):
    ax = Figure().add_subplot()
    ax.plot(heights)
    set_scale(ax, "y")
    image(ax.figure)
    labels = [label.get_text().replace("10", "1e", 1).translate(PLAIN) for label in ax.get_yticklabels()]
    assert [float(label) for label in labels] == pytest.approx(ax.get_yticks(), rel=1e-12, abs=0)


def test_exponents_are_drawn_when_the_users_font_lacks_them():
    with mpl.rc_context({"font.family": "cmr10", "axes.formatter.use_mathtext": True}):
        ax = Figure().add_subplot()
        ax.semilogy([1e-12, 1])
        with warnings.catch_warnings(record=True, action="always") as caught:
            image(ax.figure)
    assert not [warning for warning in caught if "missing from font" in str(warning.message)]
