import numpy as np
import pytest

from martensia.errors import MartensiaError
from martensia.validation.folds import ALWAYS_TRAINING, assign_folds


def fold_of(groups, **options):
    folds = assign_folds(groups, np.ones(len(groups), bool), count=5, **options)
    return set(zip(groups.tolist(), folds.tolist(), strict=True))


def test_equal_groups_get_the_same_folds_in_any_row_order():
    groups = np.repeat([f"system {number}" for number in range(41)], 5)
    expected = fold_of(groups)
    for seed in range(5):
        assert fold_of(np.random.default_rng(seed).permutation(groups)) == expected
    assert len(expected) == 41
    assert fold_of(groups, repeat=1) != expected


def test_folds_are_the_same_on_every_machine():
    # `printf 0:a | sha256sum` and so on put the names in this order.
    order = "dacbe"
    assert fold_of(np.array(list("abcde"))) == set(zip(order, range(5), strict=True))


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_groups_whole_and_differ_by_at_most_one_group(seed):
    sizes = np.random.default_rng(seed).integers(1, 30, 20)
    groups = np.repeat(np.arange(20).astype(str), sizes)
    loads = np.bincount(assign_folds(groups, np.ones(len(groups), bool), count=5), minlength=5)
    assert len(fold_of(groups)) == 20
    assert loads.min() > 0 and np.ptp(loads) <= sizes.max()


def test_unscored_rows_follow_their_group_or_always_train():
    scored = np.array([True, False, True, False])
    folds = assign_folds(np.array(list("aabc")), scored, count=2)
    assert folds[0] == folds[1] != folds[2]
    assert folds[3] == ALWAYS_TRAINING


def test_too_few_groups_are_refused():
    with pytest.raises(MartensiaError, match="5 folds need 5 groups"):
        fold_of(np.array(list("abcd")))
