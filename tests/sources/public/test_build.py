import pandas as pd
import pytest

from tsf_core.review.naming import find
from tsf_core.review.status import with_status
from tsf_core.sources.public.evidence import SOURCES
from tsf_core.sources.tables import SCOPES
from tsf_core.store import inventory
from tsf_core.validation.base_rates import PUBLIC_COUNTS, forward_counts


def test_outcomes_are_of_the_papers_size(public):
    outcomes = public.outcomes()
    assert len(outcomes) == pytest.approx(6350, abs=30)
    assert outcomes["launched"].sum() == pytest.approx(1730, abs=10)
    assert public.targets["target_class"].nunique() == 10
    assert not inventory.unmapped_summary(public).empty


def test_every_source_has_its_own_name_and_some_findings(public):
    assert public.sources["name"].tolist() == [source.name for source in SOURCES]
    assert public.sources["name"].is_unique
    assert public.evidence()["source"].nunique() == len(SOURCES) >= 12


@pytest.mark.parametrize(
    ("target", "indication", "standing"),
    [
        ("CHRM3", "xerostomia", "Launched"),  # before 2000
        ("TNF", "rheumatoid arthritis", "Launched"),
        ("IL6", "psoriatic arthritis", "Failed in phase II"),
        ("OR1A1", "asthma", "Untried"),
    ],
)
def test_known_pairs_stand_where_they_should(public, target, indication, standing):
    pair = {
        "target": find(public, "target", target),
        "indication": find(public, "indication", indication),
    }
    assert with_status(public, pd.DataFrame([pair]))["standing"].item() == standing


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("PD-L1", "CD274"),
        ("PD-1", "PDCD1"),
        ("TMEM173", "STING1"),
        ("COX-2", "PTGS2"),
        ("3569", "IL6"),
        ("SOS1", "SOS1"),
    ],
)
def test_targets_are_found_as_people_name_them(public, text, symbol):
    assert public.targets.at[find(public, "target", text), "symbol"] == symbol


@pytest.mark.parametrize(
    ("text", "name", "scope"),
    [
        ("Crohn's", "Crohn Disease", "non-cancer"),
        ("type 2 diabetes", "Diabetes Mellitus, Type 2", "non-cancer"),
        ("MESH:D003093", "Colitis, Ulcerative", "non-cancer"),
        ("breast cancer", "Breast Neoplasms", "cancer"),
    ],
)
def test_indications_are_found_as_people_name_them(public, text, name, scope):
    found = public.indications.loc[find(public, "indication", text)]
    assert (found["name"], found["scope"]) == (name, scope)


def test_every_name_that_a_link_carries_leads_back_to_its_owner(public):
    for names, vocabulary in [
        (public.targets["symbol"], public.target_names),
        (public.indications["name"], public.indication_names),
    ]:
        assert names[vocabulary.resolve(names).fillna(-1) != names.index].tolist() == []


@pytest.mark.parametrize("scope", SCOPES)
def test_the_rates_lent_to_other_datasets_are_the_measured_ones(public, scope):
    counts = forward_counts(public, scope)[["launched", "settled"]]
    assert tuple(counts.itertuples(index=False)) == PUBLIC_COUNTS[scope]
