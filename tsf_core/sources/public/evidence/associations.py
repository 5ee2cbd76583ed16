"""Gene-disease associations, from three compilations."""

from functools import partial

from tsf_core.sources.public.evidence.recipe import Findings, Ingredients, Source
from tsf_core.sources.public.reading import read
from tsf_core.sources.tables import GENETICS, LITERATURE


def _nelson(name: str, have: Ingredients, *, omim: bool) -> Findings:
    rows = read(have.files, "nelson_genetics")
    rows = rows[rows["Source"].str.upper().eq("OMIM") == omim]
    return Findings(have.mapper.keyed(name, rows, target=["Gene"], indication=["MSH"]))


def _disgenet(name: str, have: Ingredients, *, databases: str) -> Findings:
    rows = read(have.files, "disgenet")
    therapeutic = rows["associationType"].str.contains("Therapeutic")
    rows = rows[rows["source"].str.contains(databases) & ~therapeutic]
    rows = rows.assign(umls=rows["diseaseId"].str.replace("umls:", "UMLS_CUI:"))
    columns = {"target": ["geneId"], "indication": ["diseaseName", "umls"]}
    return Findings(have.mapper.keyed(name, rows, **columns))


def _jensen_diseases(name: str, have: Ingredients, *, file: str, database: str = "") -> Findings:
    header = ["protein", "symbol", "id", "disease", "database", "text", "confidence"]
    rows = read(have.files, file, names=header)
    if database:
        rows = rows[rows["database"].eq(database) & rows["confidence"].astype(float).ge(1)]
    return Findings(have.mapper.keyed(name, rows, target=["symbol"], indication=["disease", "id"]))


_curated = partial(_jensen_diseases, file="diseases_curated")
_distild = partial(_jensen_diseases, file="diseases_experiments", database="DistiLD")
_cosmic = partial(_jensen_diseases, file="diseases_experiments", database="COSMIC")
_variants = partial(_disgenet, databases="CLINVAR|UNIPROT")
_markers = partial(_disgenet, databases="CTD_human")
_rodents = partial(_disgenet, databases="MGD|RGD")

SOURCES = [
    Source("OMIM", GENETICS, "Causes a Mendelian form", partial(_nelson, omim=True)),
    Source("GWAS (Nelson)", GENETICS, "Near a GWAS signal", partial(_nelson, omim=False)),
    Source("ClinVar and UniProt", GENETICS, "Has a reported disease variant", _variants),
    Source("DISEASES curated", GENETICS, "Curated genetic association", _curated),
    Source("GWAS (DistiLD)", GENETICS, "In a GWAS linkage block", _distild),
    Source("COSMIC", "Somatic mutation", "Mutated in tumours", _cosmic),
    Source("CTD markers", LITERATURE, "Published marker or mechanism", _markers),
    Source("MGD and RGD", "Animal model", "Mouse or rat model", _rodents),
]
