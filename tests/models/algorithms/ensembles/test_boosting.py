from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from sklearn.metrics import log_loss

from models.algorithms import boosting
from models.algorithms.shared.contract import Training
from models.numerics.ensembles import leafwise, stripes
from models.numerics.ensembles.stopping import stopping_folds
from models.numerics.runtime.deadline import OutOfTime, time_budget
from tests.models.algorithms.ensembles.tables import coarse_table, fitted, params_of

EXHAUSTIVE = {"splits": "best", "column_share": 1, "learning_rate": 0.1, "max_leaves": 8}


@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize(("gaps", "weighted"), [(0, False), (0.1, False), (0, True)])
def test_the_model_is_lightgbms(n_classes, gaps, weighted):
    training = coarse_table(n_classes, gaps=gaps, weighted=weighted)
    ours = fitted("boosting", training, rounds=8, min_samples_leaf=1, l2=3, **EXHAUSTIVE).predict(training.X)
    settings = {
        "objective": {0: "regression", 2: "binary"}.get(n_classes, "multiclass"),
        "num_class": n_classes if n_classes > 2 else 1,
        "num_leaves": 8,
        "lambda_l2": 3,
        "min_data_in_leaf": 0,
        "min_data_in_bin": 1,
        "num_threads": 1,
        "verbose": -1,
    }
    theirs = lightgbm.train(settings, lightgbm.Dataset(training.X, training.y, weight=training.weights), 8)
    found = ours.probabilities if n_classes > 2 else ours.scores if n_classes else ours.values
    np.testing.assert_allclose(found, theirs.predict(training.X, raw_score=n_classes == 2), atol=1e-5)


def test_no_leaf_of_a_regression_has_too_few_rows():
    model = fitted("boosting", coarse_table(0), rounds=20, min_samples_leaf=17)
    assert model.trees.covers.min() == 17


def test_each_tree_sees_its_share_of_the_rows():
    trees = fitted("boosting", coarse_table(2), rounds=50, row_share=0.3).trees
    seen = trees.covers[trees.roots[:-1]]
    assert seen.mean() == pytest.approx(180, rel=0.05) and seen.std() > 5


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_sweep_gives_what_separate_fits_give(n_classes):
    training, held_out = coarse_table(n_classes, 200, gaps=0.1), coarse_table(n_classes, 50, seed=1).X
    given = [{"rounds": 7}, {"rounds": 2}, {"rounds": 7}, {"rounds": 3, "seed": 1}, {"learning_rate": 0.5}]
    trials = list(boosting.sweep(training, held_out, [params_of("boosting", **each) for each in given]))
    assert [trial.candidate for trial in trials] == [1, 0, 2, 3, 4]
    for trial in trials:
        alone = fitted("boosting", training, **given[trial.candidate]).predict(held_out)
        np.testing.assert_equal(trial.outputs, alone)


def test_threads_within_a_tree_change_nothing(monkeypatch):
    monkeypatch.setattr(leafwise, "_CELLS_FOR_THREADS", 200)
    training, scores = coarse_table(2, gaps=0.05), []
    in_one_stripe = fitted("boosting", training, rounds=5, row_share=0.8).predict(training.X).scores
    monkeypatch.setattr(stripes, "_STRIPE_ROWS", 100)
    for threads in "123":
        monkeypatch.setenv("CLASSIFYD_THREADS", threads)
        scores.append(
            fitted("boosting", training, rounds=5, row_share=0.8).predict(training.X).scores.tolist()
        )
    assert scores[0] == scores[1] == scores[2]
    np.testing.assert_allclose(scores[0], in_one_stripe, atol=1e-12)


def test_early_stopping_learns_little_from_noise_and_much_from_signal():
    training, later = coarse_table(2), coarse_table(2, 3000, seed=1)
    noise = replace(training, y=np.random.default_rng(0).permutation(training.y))
    on_noise, on_signal = (fitted("boosting", each) for each in (noise, training))
    assert on_noise.rounds <= 20 < on_signal.rounds and on_signal.converged
    assert log_loss(later.y, on_noise.predict(later.X).probabilities) < 0.71
    losses = [
        log_loss(later.y, fitted("boosting", training, rounds=rounds).predict(later.X).probabilities)
        for rounds in (on_signal.rounds // 4, on_signal.rounds, on_signal.rounds * 4)
    ]
    assert np.argmin(losses) == 1


def test_early_stopping_does_not_take_memorised_copies_for_progress():
    table = coarse_table(2, 150)
    originals = np.arange(600) % 150
    noise = np.random.default_rng(0).permutation(table.y)
    copies = replace(table, X=table.X[originals], y=noise[originals])
    assert fitted("boosting", replace(copies, groups=originals)).rounds <= 20
    assert fitted("boosting", copies).rounds > 200


def test_early_stopping_on_rows_in_time_learns_little_that_holds_only_for_a_while():
    random = np.random.default_rng(0)
    times = random.permutation(600) * 1.0
    wandering = random.normal(size=30)[times.astype(int) // 20]
    training = Training(times[:, None], wandering, 0, np.zeros(1, np.int32))
    in_time = fitted("boosting", replace(training, times=times))
    assert in_time.held_out_loss.min() > 10 * fitted("boosting", training).held_out_loss.min()


@pytest.mark.parametrize("seed", range(20))
def test_stopping_folds_keep_groups_whole_and_hold_out_only_later_rows(seed):
    random = np.random.default_rng(seed)
    y, keys = random.normal(size=40), np.append([0, 1], random.geometric(random.uniform(0.05, 0.95), 38))
    by_group = stopping_folds(y, keys, None, seed)
    assert sorted(np.concatenate([fold.held_out for fold in by_group])) == list(range(40))
    for training, held_out in by_group:
        assert len(training) and len(held_out) and not set(keys[training]) & set(keys[held_out])
    for times in (keys * 1.0, keys * -1.0):
        [(training, held_out)] = stopping_folds(y, None, times, seed)
        assert times[training].max() < times[held_out].min() and len(training) + len(held_out) == 40


def test_classes_that_lie_far_apart_need_few_rounds():
    training = coarse_table(3, 60)
    model = fitted("boosting", replace(training, X=training.X + 100.0 * training.y[:, None]), splits="best")
    assert model.converged and model.rounds < 300


def test_a_fit_that_reaches_the_bound_on_rounds_says_so(monkeypatch):
    monkeypatch.setattr(boosting, "_MOST_ROUNDS", 20)
    model = fitted("boosting", coarse_table(2))
    assert (model.rounds, model.converged, model.warnings()[0].code) == (20, False, "not_converged")


@pytest.mark.parametrize("name", ["boosting", "forest"])
def test_a_spent_time_budget_ends_the_fit(name):
    many = {"rounds": 10_000} if name == "boosting" else {"trees": 2000}
    with pytest.raises(OutOfTime), time_budget(0.05):
        fitted(name, coarse_table(3, 5000), **many)


@pytest.mark.parametrize("name", ["boosting", "forest"])
@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_the_units_of_targets_and_weights_change_nothing(name, unit):
    training = coarse_table(0, 200, weighted=True)
    unit = 2.0 ** np.round(np.log2(unit))
    scaled = replace(training, y=training.y * unit, weights=training.weights * unit)
    options = {"rounds": 10} if name == "boosting" else {"trees": 5}
    plain, other = (fitted(name, each, **options).predict(training.X).values for each in (training, scaled))
    np.testing.assert_allclose(other / unit, plain, rtol=1e-9)
