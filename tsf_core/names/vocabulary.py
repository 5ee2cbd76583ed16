"""Find the target or indication that a name stands for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import pandas as pd
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from tsf_core.names.dates import DATE, symbols_behind
from tsf_core.names.spelling import indication_key, target_key

MAX_CANDIDATES = 8
MAX_NAME_LENGTH = 300


@dataclass(frozen=True)
class Match:
    """What a text was taken to mean, or what it might mean."""

    text: str
    entity: int | None = None
    candidates: tuple[int, ...] = ()
    inexact: bool = False  # found by completing or correcting the text, so say what was read

    @property
    def likely(self) -> tuple[int, ...]:
        return self.candidates if self.entity is None else (self.entity,)


class Vocabulary:
    """Names of one kind of thing.

    `aliases` has an `entity`, an `alias` and a `rank`. Where entities share an alias the lowest
    rank wins, and a tie is ambiguous.
    """

    def __init__(self, aliases: pd.DataFrame, key: Callable[[pd.Series], pd.Series]) -> None:
        self._key = key
        keyed = aliases.assign(key=key(aliases["alias"]))
        self._aliases = keyed[keyed["key"] != ""]
        self._remembered = lru_cache(maxsize=1024)(self._match)  # a page asks again on every run

    def resolve(self, texts: pd.Series) -> pd.Series:
        """The entity for each text; missing where it is unknown or ambiguous. Never guesses."""
        if self._aliases.empty or texts.eq("").all():
            return pd.Series(pd.NA, texts.index, dtype="Int64")
        meanings = self._meanings(texts).drop_duplicates("text", keep=False)
        return texts.astype("str").map(meanings.set_index("text")["entity"]).astype("Int64")

    def knows(self, texts: pd.Series) -> pd.Series:
        """Whether each text is a name of anything, be it of one thing or of several."""
        keys, known = self._key(texts), self._aliases["key"]
        return keys.isin(known[known.isin(keys)])  # `isin` is slow for a long list of values

    def match(self, text: str) -> Match:
        """One text's entity or, failing that, the likeliest candidates."""
        return self._remembered(text)

    def _match(self, text: str) -> Match:
        meanings = self._meanings(pd.Series([text]))["entity"].tolist()
        if len(meanings) == 1:
            return Match(text, meanings[0])
        if meanings:
            return Match(text, candidates=tuple(meanings))
        key = self._key(pd.Series([text[:MAX_NAME_LENGTH]])).iloc[0]
        if not key:
            return Match(text)
        if len(guesses := self._safe_guesses(key)) == 1:
            return Match(text, guesses[0], inexact=True)
        candidates = dict.fromkeys([*guesses, *self._containing(key), *self._similar(key)])
        return Match(text, candidates=tuple(candidates)[:MAX_CANDIDATES])

    def _meanings(self, texts: pd.Series) -> pd.DataFrame:
        typed = pd.DataFrame({"text": texts.dropna().astype("str").unique()}, dtype="str")
        typed["key"] = self._key(typed["text"])
        hits = typed.merge(self._aliases[self._aliases["key"].isin(typed["key"])], on="key")
        if hits["text"].is_unique:  # as most are, and then there is nothing to choose
            return hits[["text", "entity"]]
        literal = hits["text"].str.strip().str.lower() == hits["alias"].str.lower()
        # Punctuation tells official names apart (KRT1-1, KRT11), but never synonyms (COX-2, COX2).
        hits["order"] = hits["rank"] - (literal & hits["rank"].eq(0))
        # Letter for letter one gene's synonym, but another's symbol without its hyphen: ask.
        literal &= hits["text"].isin(hits.loc[hits["rank"].eq(0), "text"])
        best = [
            rows[rows["order"] == rows.groupby("text")["order"].transform("min")]
            for rows in (hits, hits[literal])
        ]
        return pd.concat(best)[["text", "entity"]].drop_duplicates()

    def _safe_guesses(self, key: str) -> list[int]:
        """Entities that may stand in for an unknown key without asking."""
        return []

    def _containing(self, key: str) -> list[int]:
        hits = self._aliases
        for word in key.split():
            hits = hits[hits["key"].str.contains(rf"\b{word}")]
        return self._entities(hits.assign(length=hits["key"].str.len()).sort_values("length"))

    def _similar(self, key: str) -> list[int]:
        hits = process.extract(key, self._keys, scorer=fuzz.ratio, limit=30, score_cutoff=65)
        return self._aliases["entity"].iloc[[position for _, _, position in hits]].tolist()

    @cached_property
    def _keys(self) -> list[str]:
        return self._aliases["key"].tolist()

    @staticmethod
    def _entities(hits: pd.DataFrame) -> list[int]:
        return hits.sort_values("rank", kind="stable")["entity"].unique().tolist()


class TargetNames(Vocabulary):
    """Gene symbols one letter apart are different genes, so near misses are only ever offered."""

    def __init__(self, aliases: pd.DataFrame) -> None:
        super().__init__(aliases, target_key)

    def _match(self, text: str) -> Match:
        if not re.fullmatch(DATE, text):
            return super()._match(text)
        hits = pd.DataFrame({"key": symbols_behind(text)}, dtype="str").merge(self._aliases)
        return Match(text, candidates=tuple(self._entities(hits))[:MAX_CANDIDATES])

    def _meanings(self, texts: pd.Series) -> pd.DataFrame:
        # `Sep-2` was SEPT2 before a spreadsheet saw it, though it spells another gene's synonym.
        meanings = super()._meanings(texts)
        return meanings[~meanings["text"].str.fullmatch(DATE)]


class IndicationNames(Vocabulary):
    """Also reads `Crohn's` as Crohn disease, and forgives one slip in a long word."""

    def __init__(self, aliases: pd.DataFrame) -> None:
        super().__init__(aliases, indication_key)

    def _safe_guesses(self, key: str) -> list[int]:
        stems = (key, key.removesuffix("s"))
        endings = [f"{stem} {noun}" for stem in stems for noun in ("disease", "syndrome")]
        completed = self._key(pd.Series(endings))
        near = process.extract(key, self._keys, scorer=OSA.distance, limit=None, score_cutoff=1)
        keys = [other for other, _, _ in near if _is_typo(key, other)]
        if self._aliases["key"].isin(completed).any():
            keys = completed.tolist()
        return self._entities(self._aliases[self._aliases["key"].isin(keys)])


def _is_typo(key: str, other: str) -> bool:
    """Short words, numbers and first letters tell diseases apart: hepatitis B, type 2, aphasia."""
    changed = set(key.split()) ^ set(other.split())
    return len({word[0] for word in changed}) == 1 and all(
        word.isalpha() and len(word) >= 5 for word in changed
    )
