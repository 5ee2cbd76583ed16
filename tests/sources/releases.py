"""A tiny Open Targets release in either layout, built to the documented schemas."""

import pyarrow as pa
import pyarrow.parquet as pq

IL6, TNF, OTHER = "ENSG00000136244", "ENSG00000232810", "ENSG00000999999"
TARGETS = [
    {
        "id": IL6,
        "approvedSymbol": "IL6",
        "approvedName": "interleukin 6",
        "biotype": "protein_coding",
        "obsoleteSymbols": [{"label": "IFNB2", "source": "HGNC"}],
        "targetClass": [{"id": 3, "label": "Secreted protein", "level": "l1"}],
        "subcellularLocations": [{"location": "Secreted", "source": "uniprot"}],
        "constraint": [{"constraintType": "lof", "score": 0.25, "oeUpper": 0.5}],
        "tractability": [{"modality": "AB", "id": "Approved Drug", "value": True}],
        "pathways": [{"pathwayId": "R-1", "pathway": "Interleukin signalling"}],
    },
    {"id": TNF, "approvedSymbol": "TNF", "biotype": "protein_coding"},
    {"id": OTHER, "approvedSymbol": "BSF2", "biotype": "lncRNA"},  # a synonym of IL6 in the base
]
DISEASES = [
    {
        "id": "EFO_1",
        "name": "adiposity",
        "dbXRefs": ["MeSH:D009765"],
        "obsoleteTerms": ["EFO_OLD"],
        "parents": ["EFO_5"],
        "ancestors": ["EFO_5"],
        "therapeuticAreas": ["EFO_5"],
        "synonyms": {"hasExactSynonym": ["corpulence"]},
    },
    {"id": "HP_2", "name": "Adiposity"},
    {"id": "EFO_3", "name": "asthma"},
    {
        "id": "EFO_4",
        "name": "skin growth",
        "dbXRefs": ["MESH:D008545"],
        "ancestors": ["MONDO_0045024"],
    },
    {"id": "EFO_5", "name": "body measurement"},
]
# Target, disease, datasource, score, and the year of the first evidence.
ASSOCIATIONS = [
    (IL6, "EFO_1", "eva", 0.5, 2010),
    (IL6, "EFO_OLD", "eva", 0.2, 2011),
    (TNF, "EFO_OLD", "eva", 0.2, 2020),
    (TNF, "EFO_3", "europepmc", 0.1, None),
    (TNF, "EFO_4", "eva", 0.0, 2001),
    (IL6, "EFO_5", "eva", 0.9, 2001),
    (IL6, "EFO_GONE", "eva", 0.9, 2001),
    (OTHER, "EFO_3", "eva", 0.9, 2001),
    (IL6, "EFO_3", "clinical", 1.0, 2001),
]


def older(target, disease, source, score, year):
    source, datatype = ("chembl", "known_drug") if source == "clinical" else (source, "any")
    ids = {"targetId": target, "diseaseId": disease}
    return {**ids, "datasourceId": source, "datatypeId": datatype, "score": score}


def newer(target, disease, source, score, year):
    steps = [(None, score)] + ([(year - 8, 0.0), (year, score)] if year else [])
    return {
        "targetId": target,
        "diseaseId": disease,
        "aggregationType": "datasourceId",
        "aggregationValue": "clinical_precedence" if source == "clinical" else source,
        "associationScore": score,
        "timeseries": [{"year": year, "associationScore": score} for year, score in steps],
    }


def write_release(root, layout=newer):
    rows = [layout(*row) for row in ASSOCIATIONS]
    for folder, parts in {
        "target": [TARGETS],
        "disease": [DISEASES],
        "association_by_datasource_direct": [rows[:4], rows[4:]],
    }.items():
        (path := root / "output" / folder).mkdir(parents=True)
        (path / "_SUCCESS").touch()
        (path / "._part-0.parquet").write_text("left by macOS")
        for number, part in enumerate(parts):
            pq.write_table(pa.Table.from_pylist(part), path / f"part-{number}.parquet")
    return root
