"""Add an Open Targets release to a draft."""

from pathlib import Path

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.progress import Progress
from tsf_core.sources.open_targets import associations, datasources
from tsf_core.sources.open_targets.release import Release, opened
from tsf_core.store.importing.draft import Draft
from tsf_core.store.importing.open_targets_names import NO_IDS, match_diseases, match_targets
from tsf_core.store.importing.report import Report


def add_release(draft: Draft, folder: Path, as_of: int | None, progress: Progress) -> Report:
    with opened(folder) as release:
        report = Report(f"Open Targets {release.version or ''}".strip(), "Associations")
        _check_folders(draft, release, report)
        by_target = by_disease = NO_IDS
        if "association" in release:
            progress(0, "Counting associations")
            release.score_associations(as_of)
            sources = _usable_sources(release, as_of, report)
            by_target, by_disease = associations.rows_by_id(release, sources)
        progress(0.3, "Reading targets")
        target_keys = match_targets(draft, release, by_target, report)
        progress(0.45, "Reading diseases")
        disease_keys = match_diseases(draft, release, by_disease, report)
        if "association" in release:
            progress(0.6, "Reading associations")
            sources = _add_sources(draft, sources, as_of, report)
            cells, report.used = associations.cells(release, sources, target_keys, disease_keys)
            draft.append("evidence", cells)
    draft.credit(
        report.name,
        "Evidence, targets and diseases",
        citation="Open Targets Platform",
        date=release.version,
        licence="CC0 1.0",
        url="https://platform.opentargets.org/downloads",
    )
    return report


def _check_folders(draft: Draft, release: Release, report: Report) -> None:
    no_base = draft["targets"].empty
    for view, needed in (("target", no_base), ("disease", no_base or "association" in release)):
        if needed and view not in release:
            raise UserError(f"The release has no {view} folder. Download it beside the others.")
    if "target" not in release:
        report.notes.append("There is no target folder, so no attributes were read.")
    if "association" not in release:
        report.notes.append(
            "There is no association_by_datasource_direct folder, so no evidence was read."
        )
    elif "indirect" in release.folders["association"].name.lower():
        report.notes.append("These are indirect associations: a disease has its subtypes' too.")


def _usable_sources(release: Release, as_of: int | None, report: Report) -> pd.DataFrame:
    sources = associations.datasources(release)
    sources["datatype"] = sources["datatype"].astype("str").fillna("")
    report.rows = int(sources["rows"].sum())
    leaks = sources["datasource"].combine(sources["datatype"], datasources.holds_outcome)
    leaks = leaks.astype(bool)
    left_out = [f"{row.datasource} ({row.rows:,} rows), " for row in sources[leaks].itertuples()]
    report.notes.append(
        f"Left out, as they contain the clinical outcome: {''.join(left_out)}overall and datatype "
        "scores, tractability, prioritisation and the clinical tables."
    )
    sources = sources[~leaks]
    if unscored := int((sources["rows"] - sources["scored"]).sum()):
        why = f"no evidence dated {as_of} or earlier" if as_of else "no score"
        report.notes.append(f"Rows left out for having {why}: {unscored:,}.")
    sources = sources[sources["scored"] > 0]
    late = [each for each in sources["datasource"] if each in datasources.MAY_FOLLOW_OUTCOME]
    if late and not as_of:
        report.notes.append(
            f"Kept, but apt to gain evidence after a drug has worked: "
            f"{', '.join(map(datasources.name_of, late))}. Freeze the release at a year, or "
            "switch them off, to see how much that flatters a model."
        )
    return sources


def _add_sources(
    draft: Draft, sources: pd.DataFrame, as_of: int | None, report: Report
) -> pd.DataFrame:
    """A release replaces whatever an earlier one gave, or later evidence would outlive a freeze."""
    rows = [
        datasources.describe(row.datasource, row.datatype, as_of) for row in sources.itertuples()
    ]
    known = draft["sources"]
    earlier = known["description"].astype("str").str.contains(datasources.MARK, regex=False)
    same_name = [row["name"] for row in rows if draft.source_key(row["name"]) is not None]
    if replaced := draft.drop_sources([*known.loc[earlier, "name"], *same_name]):
        report.notes.append(f"Sources of the base that this replaces: {', '.join(replaced)}.")
    if as_of and len(draft["sources"]):
        report.notes.append(
            f"The base's {len(draft['sources'])} sources are not frozen at {as_of}. For a clean "
            "backtest, replace the base's evidence."
        )
    report.notes.append(f"Sources: {', '.join(row['name'] for row in rows) or 'none'}.")
    return sources.assign(source=pd.array([draft.add_source(**row) for row in rows], dtype=int))
