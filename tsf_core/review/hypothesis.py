"""One target for one indication: all that Lookup shows of it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import quote, urlencode

import numpy as np
import pandas as pd

from tsf_core.errors import UserError
from tsf_core.models.catalogue import HEADLINE, MODELS
from tsf_core.models.fits import Subject
from tsf_core.models.interface import RELATED_EVIDENCE, ExplainedFit, Model
from tsf_core.progress import SILENT, Progress
from tsf_core.review.explanation import Explanation, accuracy_sentence, explain
from tsf_core.review.forecast import forecast, with_phase
from tsf_core.review.forecaster import Forecaster, forecaster
from tsf_core.review.status import on_record, status_sentence
from tsf_core.sources.tables import ACTIVE, FAILED, LAUNCHED, PAIR, PHASES
from tsf_core.store.browse import states
from tsf_core.store.dataset import Dataset


@dataclass(frozen=True)
class Hypothesis:
    """`phase` is the one to forecast from; by default the current one, or else phase I."""

    dataset: Dataset
    target: int
    indication: int
    model: Model
    phase: int | None = None

    @cached_property
    def pair(self) -> pd.DataFrame:
        """One row: keys, names, clinical status and the phase to forecast from."""
        row = {"target": self.target, "indication": self.indication, "phase": self.phase}
        return self.dataset.named(with_phase(self.dataset, pd.DataFrame([row])))

    @cached_property
    def facts(self) -> pd.Series:
        return self.pair.iloc[0]

    @property
    def title(self) -> str:
        return f"{self.facts['symbol']} in {self.facts['disease']}"

    @property
    def description(self) -> list[str]:
        """The target's full name and class, and the disease's area, as far as they are known."""
        known = [
            self.dataset.targets.at[self.target, "name"],
            *self.facts[["target_class", "area"]],
        ]
        return [text for text in known if isinstance(text, str) and text != "Other"]

    @property
    def settled(self) -> bool:
        return self.facts["status"] in (LAUNCHED, FAILED)

    @property
    def status(self) -> str:
        return status_sentence(self.dataset, self.facts)

    @cached_property
    def engine(self) -> Forecaster:
        scope = self.dataset.indications.at[self.indication, "scope"]
        return forecaster(Subject(self.dataset, self.model, scope))

    @property
    def second_opinion(self) -> "Hypothesis":
        """BTF beside the headline model, or the headline model beside any other."""
        return replace(self, model=MODELS["btf" if self.model == MODELS[HEADLINE] else HEADLINE])

    def prepare(self, progress: Progress = SILENT) -> None:
        self.engine.prepare(self.pair, progress)

    @cached_property
    def by_phase(self) -> pd.DataFrame:
        """A row of `forecast` for each phase, indexed by it."""
        pairs = pd.DataFrame(
            {"target": self.target, "indication": self.indication, "phase": PHASES}
        )
        rows = forecast(self.dataset, pairs, self.model)
        if problem := rows["problem"].iloc[0]:
            raise UserError(problem)
        return rows.set_axis(PHASES)

    @property
    def forecast(self) -> pd.Series:
        return self.by_phase.loc[self.facts["phase"]]

    @cached_property
    def explanation(self) -> Explanation | None:
        """None if the model cannot give reasons."""
        self.prepare()
        return explain(self.engine, self.pair, self.evidence["state"].eq("found").sort_index())

    @property
    def accuracy(self) -> str:
        self.prepare()
        return accuracy_sentence(self.engine, self.pair)

    def cautions(self) -> list[str]:
        """What makes this forecast weaker than most."""
        new = [axis for axis in PAIR if self.forecast[f"new_{axis}"]]
        scope = self.engine.subject.scope
        lines = [
            f"The {axis} has no other {scope} launch or failure, so the interval is wider."
            for axis in new
        ]
        if (explanation := self.explanation) and not explanation.supported:
            related = explanation.parts[RELATED_EVIDENCE] != 0
            rest = "and evidence in related diseases" if related else "alone"
            lines.append(
                "No direct evidence or near precedent: loose likenesses apart, this rests on "
                f"track record {rest}."
            )
        return lines

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """Every source with its `state`, findings first."""
        state = states(self.dataset.pair_evidence(self.pair)).iloc[0]
        return self.dataset.sources.assign(state=state).sort_values("state", kind="stable")

    def also_tried(self, axis: str) -> pd.DataFrame:
        """The other pairs on record with the same `target`, or `indication`; launches first."""
        rows = on_record(self.dataset, axis, self.facts[axis])
        return rows[rows["target"].ne(self.target) | rows["indication"].ne(self.indication)]

    def what_if(self, without_sources: Collection[int], supposed: pd.DataFrame) -> pd.Series:
        """The forecast were some evidence unknown and some trials (`launched` or not) settled."""
        self.prepare()
        fit = self.engine.fit
        if not isinstance(fit, ExplainedFit):
            raise UserError("Only the precedent model can answer what-if questions.")
        scores = fit.what_if(self.target, self.indication, without_sources, supposed)
        numbers = self.engine.scale(self.pair, scores).probabilities(scores)
        return pd.Series({**self.forecast, **{k: np.squeeze(v).item() for k, v in numbers.items()}})

    def related_trials(self) -> pd.DataFrame:
        """Unsettled trials of this target or in this indication, the furthest on first."""
        rows = pd.concat(self.also_tried(axis) for axis in PAIR)
        scopes = rows["indication"].map(self.dataset.indications["scope"])
        return rows[rows["status"].eq(ACTIVE) & scopes.eq(self.engine.subject.scope)]

    def searches(self) -> dict[str, str]:
        """Addresses of outside searches, by site. Simulated names would find nothing."""
        if self.dataset.simulated:
            return {}
        symbol, disease = self.facts["symbol"], self.facts["disease"]
        spoken = " ".join(reversed(disease.split(", ")))  # MeSH writes "Colitis, Ulcerative"
        return {
            "Open Targets: target": f"https://platform.opentargets.org/search?q={quote(symbol)}",
            "Open Targets: disease": f"https://platform.opentargets.org/search?q={quote(spoken)}",
            "PubMed": "https://pubmed.ncbi.nlm.nih.gov/?"
            + urlencode({"term": f"{symbol} AND ({spoken})"}),
            "ClinicalTrials.gov": "https://clinicaltrials.gov/search?"
            + urlencode({"cond": spoken, "term": symbol}),
        }
