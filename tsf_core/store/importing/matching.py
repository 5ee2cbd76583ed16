"""Turn the names in a user's table into keys, and say why where that fails. Nothing is guessed."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from tsf_core.names.dates import DATE
from tsf_core.names.spelling import indication_key, target_key
from tsf_core.names.vocabulary import MAX_NAME_LENGTH
from tsf_core.sources.user.columns import ENSEMBL_ID, header_key
from tsf_core.sources.user.table import Table, is_blank
from tsf_core.store.importing.draft import Draft
from tsf_core.store.importing.new_names import add_indications, add_targets
from tsf_core.store.importing.report import Report, Unmatched

Corrections = Mapping[tuple[str, str], str]  # (target or indication, text) -> the name meant

UNKNOWN = "is not in the dataset"
AMBIGUOUS = "has more than one meaning"
A_DATE = "is a date: a spreadsheet may have changed a gene symbol"
CONFLICT = "does not agree with the id beside it"
MAX_SUGGESTED = 25  # names of one column; a search takes a twentieth of a second
MAX_NEAR_MISSES = 3

_AN_ID = r"(?i)[a-z_]*[:_]?[a-z]?[0-9]{4,}(?:\.[0-9]+)?|[0-9]+|hgnc:[0-9]+|https?://.*"
_PUBLIC_ID = r"(?i)ensg[0-9]|[cd][0-9]{6}|[a-z]+_[a-z]?[0-9]{4,}$|\w+:"


@dataclass(frozen=True)
class Matcher:
    draft: Draft
    corrections: Corrections
    add_names: bool  # whether an unknown name becomes a new target or indication

    def keys(self, table: Table, axis: str, report: Report) -> pd.DataFrame:
        """Each row's `key` and whether it matched `by_id`, or else the `reason` it has none."""
        ids = table[f"{axis}_id"]
        rows = pd.DataFrame(
            {
                "name": table[axis].mask(is_blank(table[axis]), ""),
                "id": ids.mask(is_blank(ids) | ids.str.startswith("-"), ""),  # -666: Harmonizome
            }
        )
        spelling = rows.groupby(["name", "id"], sort=False).ngroup()
        spelled = rows[~spelling.duplicated()].assign(
            rows=spelling.value_counts().sort_index().array
        )
        spelled = self._without_own_ids(axis, self._corrected(axis, spelled), table)

        found = self._resolve(axis, spelled)
        new = found["why"].eq(UNKNOWN) & (found["text"].str.len() <= MAX_NAME_LENGTH)
        if self.add_names and new.any():
            if axis == "target":
                add_targets(self.draft, spelled[new])
            else:
                add_indications(self.draft, spelled[new], table)
            found = self._resolve(axis, spelled)

        reasons = self._explain(axis, found.join(spelled[["id", "rows"]]), report)
        by_row = found[["key", "by_id"]].assign(reason=reasons).iloc[spelling]
        return by_row.set_axis(rows.index)

    def _corrected(self, axis: str, spelled: pd.DataFrame) -> pd.DataFrame:
        meant = {text: name for (kind, text), name in self.corrections.items() if kind == axis}
        names = _text(spelled).map(meant).astype("str")
        return spelled.assign(
            name=names.fillna(spelled["name"]), id=spelled["id"].mask(names.notna(), "")
        )

    def _without_own_ids(self, axis: str, spelled: pd.DataFrame, table: Table) -> pd.DataFrame:
        """A team's ids, such as `2` or `T4`, mean other things in the dataset: A2M and CD4."""
        names, given = self.draft.names(axis), spelled[_is_local(spelled["id"])]
        by_name, by_id = names.resolve(given["name"]), names.resolve(given["id"])
        agrees = by_name.eq(by_id).fillna(False)[by_name.notna()]
        header = table.columns.get(f"{axis}_id", "")
        # Where no name can vouch for the ids, a header such as `Entrez` still can.
        unvouched = given["name"].ne("").any() and header_key(header) == f"{axis}id"
        if by_id.isna().all() or not (unvouched if agrees.empty else agrees.mean() < 0.5):
            return spelled
        table.notes.append(
            f"The ids under {header} mostly disagree with the names beside them, so rows are "
            "matched by name."
        )
        misleading = spelled.index.isin(by_id.dropna().index)
        return spelled.assign(id=spelled["id"].mask(misleading, ""))

    def _resolve(self, axis: str, spelled: pd.DataFrame) -> pd.DataFrame:
        """Each spelling's `text` and `key`, or else `why` it has none."""
        names, text = self.draft.names(axis), _text(spelled)
        by_name, by_id = names.resolve(spelled["name"]), names.resolve(spelled["id"])
        why = pd.Series(UNKNOWN, spelled.index).mask(names.knows(text), AMBIGUOUS)
        if axis == "target":
            why = why.mask(text.str.fullmatch(DATE), A_DATE)
            another_gene = self._is_another_gene(spelled, by_name)
            by_name = by_name.mask(another_gene)
            why = why.mask(spelled["id"].str.match(ENSEMBL_ID) & why.eq(AMBIGUOUS), UNKNOWN)
        conflict = (by_name != by_id).fillna(False) & _is_local(spelled["id"])
        key = by_id.fillna(by_name).mask(conflict)
        why = why.mask(conflict, CONFLICT).where(key.isna())
        return pd.DataFrame({"text": text, "key": key, "why": why, "by_id": by_id.notna()})

    def _is_another_gene(self, spelled: pd.DataFrame, by_name: pd.Series) -> pd.Series:
        """Genes with an Ensembl id of their own, whose symbol is only a known one's synonym."""
        known = self.draft["targets"].set_index("target")
        known = known.reindex(by_name.fillna(-1)).set_axis(by_name.index)
        is_symbol = known["symbol"].astype("str").str.upper() == spelled["name"].str.upper()
        return spelled["id"].str.match(ENSEMBL_ID) & known["ensembl_id"].notna() & ~is_symbol

    def _explain(self, axis: str, found: pd.DataFrame, report: Report) -> pd.Series:
        """Record what did not match or was a synonym, and give each failure a sentence."""
        labels, key = self.draft.labels(axis), target_key if axis == "target" else indication_key
        is_id = found["text"].str.fullmatch(_AN_ID)
        named = found[found["key"].notna() & ~is_id]
        shown = named["key"].map(labels).astype("str")
        other = key(named["text"]) != key(shown)
        report.read_as |= dict(zip(named["text"][other], shown[other], strict=True))

        lost = found[found["key"].isna()].assign(
            plain=found["why"].eq(UNKNOWN), is_id=is_id | found["id"].str.match(ENSEMBL_ID)
        )
        lost = (
            lost.loc[lost["why"].notna()].groupby(["plain", "is_id", "text", "why"])["rows"].sum()
        )
        lost = lost.reset_index().sort_values(
            ["plain", "is_id", "rows"], ascending=[True, True, False]
        )
        sentences = {}
        for place, name in enumerate(lost.itertuples()):
            candidates: tuple[str, ...] = ()
            if place < MAX_SUGGESTED and not (name.is_id and name.plain):
                keys = self.draft.names(axis).match(name.text).likely
                candidates = tuple(labels[list(keys[:MAX_NEAR_MISSES] if name.plain else keys)])
            report.unmatched.append(Unmatched(axis, name.text, name.rows, name.why, candidates))
            offer = f" Did you mean {' or '.join(candidates)}?" if candidates else ""
            sentences[name.text] = f"The {axis} '{name.text[:80]}' {name.why}.{offer}"
        return found["text"].map(sentences).astype("str")


def _is_local(ids: pd.Series) -> pd.Series:
    """Whether each id could be a team's own. A public one outranks the name beside it."""
    return ids.ne("") & ~ids.str.match(_PUBLIC_ID)


def _text(spelled: pd.DataFrame) -> pd.Series:
    return spelled["name"].mask(spelled["name"] == "", spelled["id"])
