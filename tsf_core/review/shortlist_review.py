"""A shortlist on one dataset under one model: its figures, and how they have changed."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import pandas as pd

from tsf_core.models.catalogue import describe, label
from tsf_core.models.interface import Model
from tsf_core.review import wording
from tsf_core.review.comparison import Comparison, compare
from tsf_core.review.forecast import CAVEAT
from tsf_core.review.scale import CHANCE, INTERVAL
from tsf_core.review.shortlist import located, obstacle
from tsf_core.review.shortlist_edits import REMOVED, in_words
from tsf_core.sources.tables import PHASE_NAMES, PHASES
from tsf_core.store.dataset import Dataset
from tsf_core.store.shortlists import Chance, Record, Row, Shortlist

_VISIBLE = 0.0005  # the least change in probability that shows in tenths of a point
BIOLOGY = {
    "symbol": "Target",
    "target_class": "Class",
    "tissues": "Highest in",
    "mean": "Expression level (percentile)",
    "sd": "Tissue specificity (percentile)",
    "reading": "Expression signal",
    "LOEUF": "LOEUF",
    "pLI": "pLI",
}


@dataclass(frozen=True, eq=False)
class Review:
    dataset: Dataset
    shortlist: Shortlist
    model: Model

    @property
    def title(self) -> str:
        return self.shortlist.name or "Shortlist"

    @cached_property
    def rows(self) -> dict[str, Row]:
        return {row.id: row for row in self.shortlist.rows}

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.dataset, located(self.dataset, self.shortlist), self.model)

    @cached_property
    def unscored(self) -> dict[str, str]:
        """Why each row with no forecast has none, by row id."""
        reasons = {key: obstacle(self.dataset, row) for key, row in self.rows.items()}
        reasons |= dict(self.comparison.problems)
        return {key: reason for key, reason in reasons.items() if reason}

    @cached_property
    def records(self) -> dict[str, Record]:
        """Today's figures for each scored row, as a saved list keeps them."""
        comparison, chances = self.comparison, self.comparison.by_phase[CHANCE].round(6)
        return {
            key: Record(
                date=date.today().isoformat(),
                dataset=self.dataset.name,
                fingerprint=self.dataset.fingerprint,
                outcomes_date=self.dataset.about["outcomes_date"],
                model=label(self.model),
                settings=describe(self.model),
                status=comparison.level.at[key, "standing"],
                evidence=tuple(states.index[states == "found"]),
                chances=tuple(Chance(**chances.loc[phase, key]) for phase in PHASES),
            )
            for key, states in comparison.evidence.iterrows()
        }

    @property
    def unrecorded(self) -> dict[str, Record]:
        return {key: now for key, now in self.records.items() if self.rows[key].record is None}

    def _then_and_now(self) -> list[tuple[str, Record, Record]]:
        pairs = ((key, self.rows[key].record, now) for key, now in self.records.items())
        return [(key, then, now) for key, then, now in pairs if then]

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The rows whose forecast, status or evidence is no longer as recorded."""
        changed = []
        for key, then, now in self._then_and_now():
            pair = self.comparison.own.loc[key]
            was, new = (record.chances[pair["phase"] - 1] for record in (then, now))
            shift = new.probability - was.probability
            remarks = [
                f"{then.status} became {now.status}." if then.status != now.status else "",
                _listed("New evidence", now.evidence, then.evidence),
                _listed("Evidence gone", then.evidence, now.evidence),
            ]
            if wording.span(dict(was)) != wording.span(dict(new)):
                remarks.append(f"The interval was {wording.span(dict(was))}.")
            if abs(shift) >= _VISIBLE or any(remarks):
                figures = [was.probability, new.probability, wording.points(shift)]
                also = " ".join(filter(None, remarks))
                changed.append([pair["label"], PHASE_NAMES[pair["phase"]], *figures, also])
        return pd.DataFrame(changed, columns=["Pair", "From", "Was", "Now", "Change", "Also"])

    @cached_property
    def causes(self) -> list[str]:
        """How the data and the model differ from those that were recorded."""
        causes = []
        for _, then, now in self._then_and_now():
            if then.fingerprint != now.fingerprint:
                same = _data(then) == _data(now)
                how = "has been rebuilt" if same else f"was {_data(then)}, and is now {_data(now)}"
                causes.append(f"The dataset {how}.")
            if then.settings != now.settings:
                same = then.model == now.model
                how = "has new settings" if same else f"was {then.model}, and is now {now.model}"
                causes.append(f"The model {how}.")
        if len(self.changes) and not causes:
            return ["The data and the model's settings are the same; base rates or TSF changed."]
        return list(dict.fromkeys(causes))

    @property
    def recorded_on(self) -> str:
        """The day of the oldest record."""
        return min((then.date for _, then, _ in self._then_and_now()), default="")

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every row, the unscored ones last. Uploaded as an agenda, it gives the same list."""
        own, level = self.comparison.own, self.comparison.level
        rows = [self.rows[key] for key in [*own.index, *self.unscored]]
        index = pd.Index([row.id for row in rows], dtype=object)
        written = pd.DataFrame(
            [(r.target.name, r.indication.name, r.phase, r.decision, r.note) for r in rows],
            index,
            ["symbol", "disease", "phase", "decision", "note"],
        )
        own = own.reindex(index)
        return pd.DataFrame(
            {
                "Target": own["symbol"].fillna(written["symbol"]),
                "Indication": own["disease"].fillna(written["disease"]),
                "Phase": own["phase"].fillna(written["phase"].astype(float)).astype("Int64"),
                "Chance": own["probability"],
                "Low": own["low"],
                "High": own["high"],
                "Base rate": own["base_rate"],
                "Like for like": level["probability"],
                "Clinical status": own["standing"],
                "Decision": written["decision"],
                "Note": written["note"],
                "Attention": [
                    " ".join(filter(None, [self.unscored.get(row.id), *disputes(row)]))
                    for row in rows
                ],
            },
            index,
        )

    @property
    def beats(self) -> pd.DataFrame | None:
        """`Comparison.beats` under the pairs' labels."""
        beats, labels = self.comparison.beats, self.comparison.level["label"]
        if beats is None:
            return None
        named = beats.rename(index=labels, columns=labels).add_prefix("Beats ")
        return named.rename_axis(index="Pair", columns=None).reset_index()

    @property
    def evidence(self) -> pd.DataFrame:
        cells = self.comparison.evidence.rename(index=self.comparison.level["label"])
        return cells.rename_axis(index="Pair", columns=None).reset_index(allow_duplicates=True)

    @property
    def biology(self) -> pd.DataFrame:
        """A row for each target, without the columns that this dataset cannot fill."""
        rows = self.comparison.biology.drop_duplicates("target")[list(BIOLOGY)]
        return rows.dropna(axis=1, how="all").rename(columns=BIOLOGY)

    def sheets(self) -> dict[str, pd.DataFrame]:
        """The tables of a workbook, by sheet name."""
        about = {
            "Shortlist": self.title,
            "Made": date.today().isoformat(),
            "Dataset": f"{self.dataset.name} ({self.dataset.fingerprint})",
            "Outcomes as of": self.dataset.about["outcomes_date"],
            "Model": label(self.model),
            "Chance": f"Of launch from the row's phase, with its {INTERVAL:.0%} interval. {CAVEAT}",
            "Like for like": self.comparison.footing_sentence,
            "Head to head": self.comparison.beats_sentence,
        }
        sheets = {
            "Shortlist": self.table,
            "Head to head": self.beats,
            "Evidence": self.evidence,
            "Targets": self.biology,
            "Changes": self.changes,
            "About": pd.DataFrame(about.items(), columns=["Item", "Meaning"]),
        }
        return {name: rows for name, rows in sheets.items() if rows is not None and len(rows)}


def disputes(row: Row) -> list[str]:
    """A row's open conflicts, for readers who cannot resolve them."""
    return [
        "One person removed this pair while another edited it."
        if conflict == REMOVED
        else f"Another {conflict.field} was also given: {in_words(conflict.value)}"
        for conflict in row.conflicts
    ]


def _data(record: Record) -> str:
    return record.dataset + (f" ({record.outcomes_date})" if record.outcomes_date else "")


def _listed(heading: str, sources: tuple[str, ...], others: tuple[str, ...]) -> str:
    only = [source for source in sources if source not in others]
    return f"{heading}: {', '.join(only)}." if only else ""
