"""Keys under which the different spellings of one name meet."""

import pandas as pd

_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa"}  # noqa: RUF001
_BRITISH = {"ae": "e", "oe": "e", "our ": "or ", "ours ": "ors "}
# Patterns name Unicode classes, since pandas runs any with \s, \d or \b one text at a time.
_SPACE, _SEPARATOR = r"[\p{Z}\p{C}]", r"[^\p{L}\p{N}]"  # a team's names may be in any script
# Ontologies go by more than one prefix, and their ids are often given as links.
_ID_PREFIXES = {
    r"^https?://[^ ]*/": "",
    r"^omim[:_]": "mim:",
    r"^orpha(?:net)?[:_]": "ordo:",
    r"^umls_cui:": "umls:",
    rf"^{_SPACE}*me?sh[:_]": "",
}


def _plain(texts: pd.Series) -> pd.Series:
    """Lower case, with no accents and with Greek letters spelled out."""
    texts = texts.astype("str").str.lower()
    foreign = ~texts.str.isascii().to_numpy() & texts.notna().to_numpy()  # few, and slow to mend
    mended = texts[foreign].str.normalize("NFKD").str.lower()
    for letter, word in _GREEK.items():
        mended = mended.str.replace(letter, word)
    texts[foreign] = mended.str.replace(r"\p{Mn}", "", regex=True).array
    return texts


def target_key(texts: pd.Series) -> pd.Series:
    """`IL-6`, `il 6` and `IL6` share a key, as do an Ensembl id's versions."""
    versioned = rf"^{_SPACE}*(ensg[0-9]+)\.[0-9]+{_SPACE}*$"
    texts = _plain(texts).str.replace(versioned, r"\1", regex=True)
    return texts.str.replace(f"{_SEPARATOR}+", "", regex=True)


def indication_key(texts: pd.Series) -> pd.Series:
    """`Psoriatic arthritis` and `Arthritis, Psoriatic` share a key."""
    texts = _plain(texts).fillna("") + " "
    for spelling, usual in _ID_PREFIXES.items():
        texts = texts.str.replace(spelling, usual, regex=True)
    texts = texts.str.replace(f"(?:['’]s)?{_SEPARATOR}+", " ", regex=True)
    for british, american in _BRITISH.items():
        texts = texts.str.replace(british, american)
    return pd.Series(
        [" ".join(sorted(text.split())) for text in texts.tolist()], texts.index, dtype="str"
    )
