import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.lab.experiment.comparing import reading
from poet_evolve.lab.experiment.export import as_text
from poet_evolve.lab.experiment.intervals import effect, finding


def table(rows):
    return [(f"tune{i}", f"title{j}", value) for i, row in enumerate(rows) for j, value in enumerate(row)]


def test_the_interval_is_students_on_his_own_sleep_data():
    found = effect(table([[1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]]))
    assert found.difference == pytest.approx(1.58)
    assert found.interval == pytest.approx((0.7001142, 2.4598858))
    assert found.p_value == pytest.approx(0.002833, abs=1e-6)
    assert found.crossed_interval is None


@given(st.lists(st.lists(st.integers(-9, 9), min_size=3, max_size=3), min_size=2, max_size=5))
def test_repeating_a_task_adds_no_evidence_and_crossing_never_narrows(rows):
    found = effect(table(rows))
    assert effect(table(rows) * 4) == found
    if found.crossed_interval:
        assert found.crossed_interval[0] <= found.interval[0] + 1e-9
        assert found.crossed_interval[1] >= found.interval[1] - 1e-9


def test_a_gain_on_two_tunes_alone_is_not_claimed_for_others():
    found = effect(table([[2, 2.1, 1.9, 2, 2.2, 1.8]] * 2 + [[0.1, -0.1, 0, 0.1, -0.1, 0]] * 6))
    assert (finding(found.interval), finding(found.crossed_interval)) == ("better", "within_noise")
    assert "on these tunes and titles" in reading("a", "b", found)


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ([], "too_few"),
        ([[3]], "too_few"),
        ([[1, 1]], "too_few"),
        ([[0] * 6], "within_noise"),
        ([[-1] * 6], "worse"),
    ],
)
def test_a_few_equal_differences_prove_nothing(rows, verdict):
    assert finding(effect(table(rows)).interval) == verdict


@pytest.mark.parametrize(
    ("gain", "experiments", "lowest", "highest"), [(0, 1000, 0.02, 0.08), (0.5, 200, 0.8, 1)]
)
def test_the_share_of_simulated_experiments_that_find_a_difference(gain, experiments, lowest, highest):
    rng = np.random.default_rng(0)
    verdicts = [finding(effect(table(rng.normal(gain, 1, (8, 6)))).interval) for _ in range(experiments)]
    assert lowest <= 1 - verdicts.count("within_noise") / experiments <= highest


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@a", "＝1", "\t=1", "007", "1-2", "3月4日", "1e5", "TRUE"]
)
def test_a_spreadsheet_is_given_text(text):
    assert as_text(text) == f"'{text}"


@pytest.mark.parametrize("value", ["春归", "3月的雨", "evolve - frozen", -0.5, None])
def test_words_and_numbers_are_left_alone(value):
    assert as_text(value) == value
