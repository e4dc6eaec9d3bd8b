import pytest

from poet_evolve.tools.originality import near_copy, variety
from support.poems import HUANXISHA, NALAN, OWN_LINES, own


@pytest.mark.parametrize(
    ("other", "near"),
    [
        (own(), True),
        ("，".join(reversed(OWN_LINES)), True),
        ("，".join(f"{line[:3]}砚{line[4:]}" for line in OWN_LINES), True),
        ("雪壓溪橋夜氣清 孤舟載酒趁微明 隔林犬吠兩三聲 竹屋燈昏人未睡", True),
        (OWN_LINES[0] + NALAN[7:], False),
        (HUANXISHA, False),
        ("", False),
    ],
)
def test_near_copy(other, near):
    assert near_copy(own(), other) is near
    assert near_copy(other, own()) is near


def test_variety_falls_as_poems_grow_alike():
    assert variety([]) == variety([own()]) == 1
    assert variety([own(), NALAN, HUANXISHA]) > 0.95
    assert variety([own(), own(), NALAN]) == pytest.approx(2 / 3, abs=0.02)
    assert variety([own()] * 3) == 0
