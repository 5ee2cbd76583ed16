"""Compute all that the pages show, the most used first, so that nobody waits in a meeting."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from tsf_core.errors import UserError
from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.models.fits import Subject
from tsf_core.names.choices import chosen_from
from tsf_core.omics.prepare import prepare as prepare_expression
from tsf_core.progress import SILENT, Progress
from tsf_core.review.forecaster import forecaster
from tsf_core.sources.tables import PAIR, SCOPES
from tsf_core.store.dataset import Dataset
from tsf_core.validation.backtest import Backtest
from tsf_core.validation.benchmark import Benchmark, factor_sweep
from tsf_core.validation.maps import LatentMap

Step = tuple[str, str, Callable[[Progress], object]]  # part, description, work


def _steps(dataset: Dataset) -> Iterator[Step]:
    for name in (HEADLINE, "btf"):
        for scope in SCOPES:
            engine = forecaster(Subject(dataset, MODELS[name], scope))
            yield "forecasts", f"Forecasts ({name}, {scope})", partial(engine.prepare, None)
    for scope in SCOPES:
        for axis in PAIR:
            for blind in (True, False):
                latent_map = LatentMap(dataset, axis, scope, blind)
                yield "maps", f"Map of {axis}s ({scope})", latent_map.compute
    for scope in SCOPES:
        yield "benchmark", f"Backtest ({scope})", partial(_backtest, Backtest(dataset, scope))
        yield "benchmark", f"Benchmark ({scope})", Benchmark(dataset, scope).run
    yield "benchmark", "Number of factors", factor_sweep(dataset).run
    yield "expression", "Expression study", partial(prepare_expression, dataset)


def _backtest(test: Backtest, progress: Progress) -> None:
    test.run(progress)
    test.differences(HEADLINE)


def prepare(
    dataset: Dataset, parts: Collection[str] = (), progress: Progress = SILENT
) -> dict[str, str]:
    """Prepare some parts, or all. Returns the steps that the dataset cannot support, with why."""
    steps = list(_steps(dataset))
    wanted = chosen_from([part for part, _, _ in steps], parts)
    steps = [step for step in steps if step[0] in wanted or not wanted]
    skipped = {}
    for (_, description, work), share in progress.each(steps):
        try:
            work(share.part(0, 1, description))
        except UserError as error:
            skipped[description] = str(error)
    return skipped
