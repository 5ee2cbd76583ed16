"""What each Open Targets datasource is, and which of them give the outcome away."""

import re

from tsf_core.sources.tables import GENETICS, LITERATURE, TISSUE_EXPRESSION

_SOMATIC, _PATHWAY = "Somatic mutation", "Pathway"
_ANIMAL, _EXPRESSION = "Animal model", "Disease expression"
# Id: name, type, and what a finding means.
_DATASOURCES = {
    "gwas_credible_sets": ("GWAS credible sets", GENETICS, "Likely gene of a GWAS signal"),
    "ot_genetics_portal": ("Open Targets Genetics", GENETICS, "Likely gene of a GWAS signal"),
    "gene_burden": ("Gene burden", GENETICS, "Rare variants are associated"),
    "eva": ("ClinVar", GENETICS, "Has a reported germline variant"),
    "orphanet": ("Orphanet", GENETICS, "Causes a rare disease"),
    "uniprot_variants": ("UniProt variants", GENETICS, "Has a curated disease variant"),
    "uniprot_literature": ("UniProt literature", GENETICS, "Curated genetic association"),
    "clingen": ("ClinGen", GENETICS, "Curated gene-disease validity"),
    "gene2phenotype": ("Gene2Phenotype", GENETICS, "On a curated diagnostic panel"),
    "genomics_england": ("Genomics England", GENETICS, "On a curated diagnostic panel"),
    "cancer_gene_census": ("Cancer Gene Census", _SOMATIC, "Mutated in tumours"),
    "intogen": ("IntOGen", _SOMATIC, "Drives tumours"),
    "eva_somatic": ("ClinVar somatic", _SOMATIC, "Has a reported somatic variant"),
    "reactome": ("Reactome", _PATHWAY, "In a reaction that the disease disturbs"),
    "crispr": ("Project Score", _PATHWAY, "Cancer cells depend on it"),
    "crispr_screen": ("CRISPR screens", _PATHWAY, "A hit in a CRISPR screen"),
    "cancer_biomarkers": ("Cancer biomarkers", _PATHWAY, "Marks the response to a drug"),
    "progeny": ("PROGENy", _PATHWAY, "In a pathway active in tumours"),
    "slapenrich": ("SLAPenrich", _PATHWAY, "In a pathway mutated in tumours"),
    "sysbio": ("Gene signatures", _PATHWAY, "A key driver in a published network"),
    "expression_atlas": ("Expression Atlas", _EXPRESSION, "Up or down in patients"),
    "europepmc": ("Europe PMC", LITERATURE, "Named with the disease in papers"),
    "impc": ("IMPC", _ANIMAL, "Knockout mice resemble the disease"),
}
_DATATYPES = {
    "genetic_association": GENETICS,
    "genetic_literature": GENETICS,
    "somatic_mutation": _SOMATIC,
    "affected_pathway": _PATHWAY,
    "rna_expression": _EXPRESSION,
    "literature": LITERATURE,
    "animal_model": _ANIMAL,
}
# These tend to gain evidence once a drug has worked, so undated they flatter a model.
MAY_FOLLOW_OUTCOME = ("europepmc", "reactome", "cancer_biomarkers", "expression_atlas", "impc")
OTHER = "Other"
MARK = "(Open Targets "  # in the description of every source that a release gave
TYPES = (*_DATATYPES.values(), TISSUE_EXPRESSION)


def holds_outcome(datasource: str, datatype: str = "") -> bool:
    """Whether a datasource's score is computed from the clinical stage."""
    key = re.sub(r"[\W_]", "", datasource.lower())
    leaky = ("chembl", "clinicalprecedence", "knowndrug", "knowndrugs")
    overall = ("globalscore", "overallassociationscore")  # as the website exports it
    return key in leaky + overall or datatype in ("known_drug", "clinical")


def name_of(datasource: str) -> str:
    return _DATASOURCES[datasource][0] if datasource in _DATASOURCES else datasource


def type_of(datatype: str) -> str:
    """TSF's name for an Open Targets datatype. Any other text stays as it is."""
    return _DATATYPES.get(datatype, datatype)


def describe(datasource: str, datatype: str, as_of: int | None) -> dict[str, str]:
    """A row of `sources`."""
    unknown = (datasource, type_of(datatype or OTHER), "Has an association")
    name, kind, meaning = _DATASOURCES.get(datasource, unknown)
    when = f", up to {as_of}" if as_of else ""
    return {"name": name, "type": kind, "description": f"{meaning} {MARK}{datasource}{when})"}
