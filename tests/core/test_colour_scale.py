"""The scale of values is even, has contrast, and spans what is present."""

import numpy as np
import pytest
from contrast import contrast, linear, luminance

from gridlab.core.formats.display.colour_scale import COLOURS, INK, Scale, scale_colours, scale_for

RAMP = scale_colours(np.linspace(0, 1, 17)).astype(int) @ [1 << 16, 1 << 8, 1]


def test_the_ends_differ_threefold_and_every_value_as_much_from_walls():
    assert contrast(RAMP[0], RAMP[-1]) >= 3
    assert contrast(RAMP, int(COLOURS["wall"][1:], 16)).min() >= 3


def test_ink_is_legible_on_every_value():
    assert contrast(RAMP, int(INK[1:], 16)).min() >= 4.5


def test_lightness_rises_evenly():
    steps = np.diff(116 * luminance(RAMP) ** (1 / 3))  # CIE L*
    assert steps == pytest.approx(steps.mean(), rel=0.25)


@pytest.mark.parametrize("weights", [(0.1, 0.83, 0.07), (0.3, 0.67, 0.03)])
def test_the_order_holds_when_red_counts_for_less_or_for_more(weights):
    """As it does without the long or the middle cones."""
    seen = linear(RAMP) @ weights
    assert (np.diff(seen) > 0).all()
    assert (seen[-1] + 0.05) / (seen[0] + 0.05) >= 3


@pytest.mark.parametrize(
    ("values", "ends"),
    [
        ([0.388, 0.918, np.inf, np.nan], (0.38, 0.92)),
        ([-78, 0.9], (-78, 2)),
        ([-13, -13], (-26, 0)),
        ([-1.0] * 9999 + [0.5] + [-1.0] * 9998, (-1, 0.5)),
        ([*np.linspace(0, 1, 101), -1000], (-0.45, 1)),
    ],
)
def test_the_scale_has_round_ends_that_span_what_is_present(values, ends):
    assert scale_for(np.array(values, float)) == pytest.approx(ends)


def test_a_scale_stays_only_while_the_values_nearly_fill_it():
    old = Scale(0, 1)
    assert scale_for(np.array([0.05, 0.97]), old) is old
    assert scale_for(np.array([0.4, 0.9]), old) == pytest.approx((0.4, 0.9))
