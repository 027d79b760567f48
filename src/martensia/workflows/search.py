"""The nested search: one Optuna study inside each outer fold, and one on all training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import optuna
from optuna.trial import TrialState

from martensia.errors import MartensiaError
from martensia.surrogates.model import averaged
from martensia.surrogates.predictors import Array
from martensia.surrogates.recipe import Family, Range, Recipe
from martensia.workflows.crossval import CrossValidation, Test
from martensia.workflows.parallel import progress_bar

# Another member joins the winner only if it takes this share off the loss.
_WORTH_A_MEMBER = 0.005


@dataclass(frozen=True)
class Trial:
    number: int
    recipe: Recipe
    predictions: Array
    scores: dict[str, float]
    kilobytes: float
    failure: str | None


@dataclass(frozen=True)
class Choice:
    """The recipes chosen on all training rows, and those chosen without each outer fold."""

    final: list[Recipe]
    by_fold: dict[Test, list[Recipe]]


def search(validation: CrossValidation, on_trial: Callable[[Trial], None]) -> Choice:
    """`on_trial` hears of the final study's trials.

    The studies step together. They share a seed, so their opening trials share their fits.
    """
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    settings = validation.settings
    count = settings.target.trials if settings.search.trials is None else settings.search.trials
    if count < 1:
        raise MartensiaError("a search needs at least one trial")
    final = _Study(validation, validation.outer_tests(), count)
    inner = {
        test: _Study(validation, validation.tests(test.split.partition, test.fold), count)
        for test in validation.outer_tests()
    }
    studies = [final, *inner.values()]
    with progress_bar(f"{settings.target.name} search", count) as bar:
        for _ in range(count):
            asked = [study.ask() for study in studies]
            validation.compute(
                (recipe, study.tests) for study, (_, recipe) in zip(studies, asked, strict=True)
            )
            for study, (handle, recipe) in zip(studies, asked, strict=True):
                study.tell(handle, recipe)
            on_trial(final.trials[-1])
            bar.update()
    return Choice(final.winner(), {test: study.winner() for test, study in inner.items()})


@dataclass
class _Study:
    """Sees the predictions of `tests` and nothing else."""

    validation: CrossValidation
    tests: Sequence[Test]
    count: int
    trials: list[Trial] = field(default_factory=list)

    def __post_init__(self) -> None:
        settings = self.validation.settings
        self._starts = [settings.target.recipe(name) for name in settings.target.starts]
        opening = max(len(self._starts), math.ceil(settings.search.random_share * self.count))
        sampler = optuna.samplers.TPESampler(seed=settings.seed, n_startup_trials=opening)
        self._study = optuna.create_study(sampler=sampler)

    def ask(self) -> tuple[optuna.Trial, Recipe]:
        settings = self.validation.settings
        candidates = {str(recipe): recipe for recipe in settings.target.candidates}
        start = self._starts[len(self.trials)] if len(self.trials) < len(self._starts) else None
        if start and str(start) not in candidates:
            return self._study.ask(), start
        if start:
            self._study.enqueue_trial({"candidate": str(start)})
        handle = self._study.ask()
        candidate = candidates[handle.suggest_categorical("candidate", list(candidates))]
        return handle, start or _completed(handle, candidate, settings.families)

    def tell(self, handle: optuna.Trial, recipe: Recipe) -> None:
        validation, limit = self.validation, self.validation.target.kilobytes
        predictions = validation.raw(recipe, self.tests)
        size = validation.kilobytes(recipe, self.tests)
        failure = validation.failure(recipe, self.tests)
        if size > limit:
            failure = f"it takes {size:.0f} kB, and the limit is {limit}"
        scores = self._scores([predictions])
        self.trials.append(Trial(handle.number, recipe, predictions, scores, size, failure))
        if failure:
            self._study.tell(handle, state=TrialState.FAIL)
        else:
            self._study.tell(handle, _loss(scores))

    def winner(self) -> list[Recipe]:
        """The best trial, then whichever trials most improve the average while it fits."""
        settings = self.validation.settings
        left = [trial for trial in self.trials if not trial.failure]
        if not left:
            cause = self.trials[0].failure
            raise MartensiaError(f"every trial for {settings.target.name} failed: {cause}")
        chosen: list[Trial] = []
        best = math.inf
        while left and len(chosen) < settings.search.members:
            losses = [_loss(self._scores([t.predictions for t in [*chosen, new]])) for new in left]
            if min(losses) >= best * (1 - _WORTH_A_MEMBER):
                break
            best = min(losses)
            chosen.append(left.pop(losses.index(best)))
            room = settings.target.kilobytes - sum(trial.kilobytes for trial in chosen)
            left = [trial for trial in left if trial.kilobytes <= room]
        return [trial.recipe for trial in chosen]

    def _scores(self, members: list[Array]) -> dict[str, float]:
        return self.validation.scores(averaged(members, self.validation.target.bounds), self.tests)


def _loss(scores: dict[str, float]) -> float:
    """Accuracy moves in steps, so classes are searched by their class-balanced Brier score."""
    return scores["brier"] if "brier" in scores else scores["mae"]


def _completed(handle: optuna.Trial, candidate: Recipe, families: dict[str, Family]) -> Recipe:
    drawn = {
        name: _draw(handle, f"{candidate.family}.{name}", span)
        for name, span in candidate.family_in(families).space.items()
        if name not in candidate.params
    }
    return replace(candidate, params=drawn | candidate.params)


def _draw(handle: optuna.Trial, name: str, span: Range) -> Any:
    if span.choices:
        return handle.suggest_categorical(name, span.choices)
    if isinstance(span.low, int) and isinstance(span.high, int):
        return handle.suggest_int(name, span.low, span.high, log=span.log)
    return float(f"{handle.suggest_float(name, span.low, span.high, log=span.log):.3g}")
