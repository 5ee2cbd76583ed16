"""From the outcomes of drugs to those of target-indication pairs."""

import pandas as pd

from tsf_core.sources.tables import FAILED, LAUNCHED, PAIR, PRECLINICAL, best_outcomes


def roll_up(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of `outcomes` from keyed rows for drugs."""
    by_drug = rows.groupby("drug")
    one_target = by_drug["target"].transform("nunique").eq(1)
    one_target &= by_drug["listed_targets"].transform("max").eq(1)  # some may not have matched
    clinical = rows[rows["phase"] != PRECLINICAL]
    drugs = clinical.dropna(subset="drug").groupby(PAIR)["drug"].nunique().rename("drugs")
    selective = by_paper_rule(rows[one_target]).set_index(PAIR).add_prefix("selective_")
    first_launch = rows.groupby(PAIR)["launch_year"].min()
    pairs = by_paper_rule(rows)
    return pairs.join(drugs, on=PAIR).join(first_launch, on=PAIR).join(selective, on=PAIR)


def by_paper_rule(rows: pd.DataFrame) -> pd.DataFrame:
    """Yao et al. 2019: a pair succeeded if any drug did, else failed if any failed in a trial."""
    failed_in_clinic = (rows["status"] == FAILED) & (rows["phase"] != PRECLINICAL)
    settled = failed_in_clinic | (rows["status"] == LAUNCHED)
    pair_settled = settled.groupby([rows[key] for key in PAIR]).transform("any")
    return best_outcomes(rows.loc[settled | ~pair_settled, [*PAIR, "status", "phase"]])
