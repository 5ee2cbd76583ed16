"""Key a release's targets and diseases. A draft that has none of its own adopts them.

`rows` counts the associations of each id, so that the report can say how many are lost.
"""

import pandas as pd

from tsf_core.sources.open_targets import targets
from tsf_core.sources.open_targets.diseases import BY_NAME, BY_REFERENCE, Diseases
from tsf_core.sources.open_targets.release import Release
from tsf_core.sources.tables import alias_rows
from tsf_core.sources.user.measures import long_form
from tsf_core.store.importing import merging
from tsf_core.store.importing.draft import Draft
from tsf_core.store.importing.matching import UNKNOWN
from tsf_core.store.importing.report import Report, Unmatched

NO_IDS = pd.Series(index=pd.Index([], dtype="str"), dtype=int)
_LEAST_TRUSTED = 4  # a rank in `aliases`


def match_targets(draft: Draft, release: Release, rows: pd.Series, report: Report) -> pd.Series:
    """Each Ensembl id's key: by that id, else by an official symbol, but never by a synonym."""
    genes = targets.genes(release) if "target" in release else pd.DataFrame(columns=["symbol"])
    if draft["targets"].empty:
        keys = _adopt_targets(draft, release, genes[genes["coding"] | genes.index.isin(rows.index)])
    else:
        ids = genes.index.union(rows.index).to_series().astype("str")
        by_id = draft.names("target").resolve(ids).dropna()
        official = draft["targets"].drop_duplicates("symbol").set_index("symbol")["target"]
        by_symbol = genes["symbol"].drop(by_id.index, errors="ignore").map(official).dropna()
        keys = pd.concat([by_id, by_symbol]).astype(int)
    _report_lost("target", rows, keys, genes["symbol"], report)
    if "target" in release:
        own = keys[keys.index.isin(genes.index)].drop_duplicates()
        values = long_form(targets.attributes(release), "attribute")
        values = values.join(own.rename("target"), how="inner")
        report.notes += merging.attributes(draft, values) if len(values) else []
        _fill_classes(draft, genes["target_class"][own.index].set_axis(own))
        report.notes.append(f"Targets matched: {len(own):,} of {len(genes):,}.")
    return keys


def _fill_classes(draft: Draft, classes: pd.Series) -> None:
    """Only where the draft has none, as its classes and ChEMBL's are drawn differently."""
    table = draft["targets"]
    ours = table["target_class"].mask(table["target_class"] == targets.OTHER_CLASS)
    filled = ours.fillna(table["target"].map(classes)).fillna(table["target_class"])
    draft["targets"] = table.assign(target_class=filled)


def _adopt_targets(draft: Draft, release: Release, genes: pd.DataFrame) -> pd.Series:
    keys = pd.Series(range(len(genes)), genes.index)
    shared = genes["symbol"].duplicated(keep=False)
    symbols = genes["symbol"].mask(shared, genes["symbol"] + " (" + genes.index + ")")
    draft.append("targets", genes.assign(target=keys, symbol=symbols, ensembl_id=genes.index))
    shown = alias_rows("target", symbols[shared].set_axis(keys[shared]))
    draft.append("aliases", pd.concat([targets.aliases(release, genes, keys), shown]))
    members = (
        targets.pathways(release).to_frame("gene_set").join(keys.rename("target"), how="inner")
    )
    draft.append("gene_sets", members.assign(collection="Reactome pathways"))
    return keys


def match_diseases(draft: Draft, release: Release, rows: pd.Series, report: Report) -> pd.Series:
    """The keys of each disease id, retired ones included."""
    if "disease" not in release:
        return NO_IDS
    diseases, is_new = Diseases(release), draft["indications"].empty
    if is_new:
        indications, found = diseases.vocabulary()
        draft.append("indications", indications)
        draft.append("aliases", diseases.aliases(indications, found["indication"]))
        draft.append("tree", diseases.tree(found["indication"]))
    else:
        found = diseases.matched(draft["indications"], draft.names("indication"))
    keys = diseases.ids().to_frame("known_as").join(found, how="inner")
    keys = keys.set_index("known_as")["indication"]
    strays = rows.index.difference(diseases.ids()).to_series()
    keys = pd.concat([keys, draft.names("indication").resolve(strays).dropna()]).astype(int)
    if not is_new:
        ids = pd.Series(keys.index, keys.array)
        ids = ids[~draft.names("indication").knows(ids).to_numpy()]
        draft.append("aliases", alias_rows("indication", ids).assign(rank=_LEAST_TRUSTED))

    how = found["how"].groupby(level=0).first().value_counts()
    rest = "have no MeSH heading and stand alone" if is_new else "are lost"
    report.notes.append(
        f"Of {len(diseases.names):,} diseases, {how.get(BY_REFERENCE, 0):,} match {BY_REFERENCE}, "
        f"{how.get(BY_NAME, 0):,} {BY_NAME}, and {len(diseases.names) - how.sum():,} {rest}."
    )
    _report_lost("indication", rows, keys, diseases.names, report)
    return keys


def _report_lost(
    kind: str, rows: pd.Series, keys: pd.Series, names: pd.Series, report: Report
) -> None:
    lost = rows[rows.index.difference(keys.index)].sort_values(ascending=False, kind="stable")
    named = names[names.index.intersection(lost.index)].to_dict()
    report.unmatched += [
        Unmatched(kind, f"{named[id_]} ({id_})" if id_ in named else id_, count, UNKNOWN)
        for id_, count in lost.items()
    ]
    if len(lost):
        report.notes.append(f"Rows lost with {len(lost):,} unmatched {kind}s: {lost.sum():,}.")
