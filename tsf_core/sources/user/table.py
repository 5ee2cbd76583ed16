"""A user's table as text, with an account of the rows that could not be used."""

from dataclasses import dataclass, field

import pandas as pd

from tsf_core.errors import UserError
from tsf_core.sources.user.columns import Layout

SURPLUS = "The row has more cells than the header. Put quotes around text that holds a comma."
_NO_VALUE = {
    *("", "-", "–", "—", ".", "?"),
    *("na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "nd", "no data"),
}


@dataclass
class Table:
    """A file's rows as text. Readers record here what they could not use, and why."""

    name: str
    cells: pd.DataFrame  # under the file's own headers
    row_numbers: pd.Series  # where each row stands in the file
    columns: dict[str, str]  # field -> header
    surplus: pd.DataFrame = field(default_factory=pd.DataFrame)  # cells beyond the last header
    used: set[str] = field(default_factory=set)  # the other columns that a reader accounted for
    notes: list[str] = field(default_factory=list)
    _reasons: list[pd.Series] = field(default_factory=list)
    _rejected: pd.Index = field(default_factory=lambda: pd.Index([], dtype=int))

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> pd.Series:
        """A field's text in the rows not yet rejected; empty if the file has no such column."""
        if name not in self:
            return pd.Series("", self.kept, dtype="str")
        return self.cells[self.columns[name]].drop(self._rejected)

    def known(self, name: str) -> pd.Series:
        """A field's text, missing where a cell is blank."""
        texts = self[name]
        return texts.mask(is_blank(texts))

    @property
    def kept(self) -> pd.Index:
        return self.cells.index.drop(self._rejected)

    @property
    def others(self) -> pd.DataFrame:
        """The columns that are no field's."""
        return self.cells.drop(index=self._rejected, columns=list(self.columns.values()))

    def reject(self, rows: pd.Series, reason: str | pd.Series) -> None:
        """Leave out the `rows` that are true. A row keeps the first reason that it is given."""
        index = rows.index[rows].difference(self._rejected)
        self.flag(pd.Series(reason, index, dtype="str"))
        self._rejected = self._rejected.union(index)

    def reject_blank(self, name: str) -> None:
        self.reject(is_blank(self[name]), f"The row has no {name.replace('_', ' ')}.")

    def flag(self, reasons: pd.Series) -> None:
        """Report rows of which only a part was left out."""
        self._reasons.append(reasons)

    def rejections(self) -> pd.DataFrame:
        """The rows left out in whole or part, as the file has them, with `row` and `reason`."""
        reasons = pd.concat([pd.Series(dtype="str"), *self._reasons]).sort_index(kind="stable")
        index = reasons.index.astype(int)
        where = pd.DataFrame({"row": self.row_numbers[index], "reason": reasons.array})
        ours = {name: f"{name}.1" for name in ("input", "row", "reason")}
        cells = self.cells.loc[index].rename(columns=ours)
        return pd.concat([part.reset_index(drop=True) for part in (where, cells)], axis=1)

    def split(self, name: str, separators: str) -> None:
        """Give each item of a field's lists a row of its own. Do this before rejecting any."""
        header = self.columns[name]
        items = self.cells[header].str.strip(f"{separators} ").str.split(f"[{separators}]")
        cells = self.cells.assign(**{header: items}).explode(header).astype("str")
        if more := len(cells) - len(self.cells):
            self.notes.append(f"Rows added by splitting lists under {header}: {more:,}.")
        self.row_numbers = self.row_numbers[cells.index].reset_index(drop=True)
        self.surplus = self.surplus.reindex(cells.index).reset_index(drop=True).dropna(how="all")
        self.cells = cells.assign(**{header: cells[header].str.strip()}).reset_index(drop=True)

    def where(self, row: int) -> str:
        return f"{self.name}, row {self.row_numbers[row]}"

    def require(self, layout: Layout) -> None:
        if missing := layout.missing(self.columns):
            headers = ", ".join(header[:40] for header in self.cells.columns[:12])
            raise UserError(
                f"{self.name} has no {' or '.join(missing)} column. Its columns are: {headers}."
                f" Rename the one that holds the {missing[0]}."
            )
        if self.cells.empty:
            raise UserError(f"{self.name} has a header but no rows.")


def is_blank(texts: pd.Series) -> pd.Series:
    """Whether each cell is empty or says that it has no value."""
    return texts.str.lower().isin(_NO_VALUE)
