"""Make targets and indications of the names in a user's file."""

from collections.abc import Callable

import pandas as pd

from tsf_core.names.spelling import indication_key, target_key
from tsf_core.sources.tables import CANCER, NON_CANCER, alias_rows
from tsf_core.sources.user.columns import ABOUT_INDICATION, ENSEMBL_ID, one_spelling
from tsf_core.sources.user.table import Table
from tsf_core.store.importing.draft import Draft

_SAYS_CANCER = r"(?i)(?:cancer|oncology|true|yes|y|1|1\.0)$"
_SAYS_NOT_CANCER = r"(?i)non?\b|noncancer|false|n$|0$|0\.0$"
_CANCER_AREA = r"(?i)(?:immuno-?|ha?emato-?)?oncology|cancer|neoplas"
_CANCER_NAME = (
    r"(?i)\b(?:cancers?|neoplasms?|tumou?rs?)\b|leuka?emia|mesothelioma"
    r"|(?:carcin|lymph|melan|sarc|myel|gli|blast)omas?\b"
)
_ONLY_SOUNDS_LIKE_IT = r"(?i)non.?cancer|necrosis factor|\bpain\b|cachexia|\blysis\b"


def add_targets(draft: Draft, spelled: pd.DataFrame) -> None:
    """`spelled` has a `name`, an `id` and a count of `rows`. Two Ensembl ids are two genes."""
    spelled = _with_identity(spelled, target_key)
    ids = spelled["id"].mask(spelled["id"] == "", spelled["name"])
    spelled["ensembl_id"] = ids.str.upper().str.extract(f"^({ENSEMBL_ID})", expand=False)
    shared = spelled.groupby("identity")["ensembl_id"].transform("nunique") > 1
    spelled["identity"] = spelled["identity"].mask(
        shared, spelled["identity"] + spelled["ensembl_id"]
    )
    spelled, table = _numbered(draft, "target", spelled.dropna(subset="identity"))
    taken = table["label"].duplicated(keep=False) | table["label"].isin(draft.labels("target"))
    qualified = table["label"] + " (" + table["ensembl_id"] + ")"
    symbols = qualified.where(taken).fillna(table["label"])
    draft.append("targets", table[["ensembl_id"]].assign(symbol=symbols).reset_index())
    _add_aliases(draft, "target", spelled, symbols)


def add_indications(draft: Draft, spelled: pd.DataFrame, file: Table) -> None:
    """`spelled` is indexed by a row of `file` that has the spelling."""
    said = pd.DataFrame({name: file.known(name) for name in ABOUT_INDICATION})
    said = said.groupby([file["indication"], file["indication_id"]]).transform("first")
    spelled, table = _numbered(
        draft, "indication", _with_identity(spelled.join(said), indication_key)
    )
    stated, denied = (table["scope"].str.match(words) for words in (_SAYS_CANCER, _SAYS_NOT_CANCER))
    names = table["label"]
    implied = names.str.contains(_CANCER_NAME) & ~names.str.contains(_ONLY_SOUNDS_LIKE_IT)
    implied |= table["area"].str.match(_CANCER_AREA)
    cancer = stated | (implied & ~denied)
    if len(guessed := names[cancer & ~stated]):
        file.notes.append(
            f"Indications taken for cancers by their name or area: {len(guessed):,}, such as "
            f"{guessed.iloc[0]}. A column 'scope' (cancer or non-cancer) overrules this."
        )
    ids = table["id"].mask(table["id"] == "", names)
    rows = pd.DataFrame(
        {
            "name": names,
            "scope": cancer.map({True: CANCER, False: NON_CANCER}),
            "area": one_spelling(table["area"]),
            "mesh_id": ids.str.extract(r"^(?i:me?sh[:_])?([CD][0-9]{6,9})$", expand=False),
        }
    )
    draft.append("indications", rows.reset_index())
    _add_aliases(draft, "indication", spelled, names)


def _with_identity(spelled: pd.DataFrame, key: Callable[[pd.Series], pd.Series]) -> pd.DataFrame:
    """Spellings with one id or one key are one thing, whose `label` is the commonest."""
    spelled = spelled.sort_values(["rows", "name", "id"], ascending=[False, True, True])
    names = spelled["name"].mask(spelled["name"] == "")
    of_id = names.groupby(spelled["id"].mask(spelled["id"] == "")).transform("first")
    label = of_id.fillna(names).fillna(spelled["id"]).astype("str")
    return spelled.assign(label=label, identity=key(label)).query("identity != ''")


def _numbered(draft: Draft, axis: str, spelled: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The spellings by new key, and a row for each key. Keys do not depend on the order of rows."""
    keys = pd.factorize(spelled["identity"], sort=True)[0] + len(draft[f"{axis}s"])
    spelled = spelled.set_axis(pd.Index(keys, name=axis))
    return spelled, spelled.groupby(axis).first()


def _add_aliases(draft: Draft, axis: str, spelled: pd.DataFrame, labels: pd.Series) -> None:
    names = pd.concat([labels, spelled["name"], spelled["id"]])
    draft.append("aliases", alias_rows(axis, names[names != ""]))
