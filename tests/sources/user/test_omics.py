import gzip
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest

from tsf_core.errors import UserError

LEVELS = ("expression", "target", "tissue", "value")
MEMBERS = ("gene_sets", "gene_set", "target")
EXPECTED = {("IL6", "liver", 5), ("IL6", "lung", 0), ("PLCXD1", "liver", 2), ("PLCXD1", "lung", 8)}


def tabs(*lines):
    return "".join(line.replace(" ", "\t").replace("~", " ") + "\n" for line in lines)


def zipped(text):
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr("rna_tissue_consensus.tsv", text)
    return packed.getvalue()


GCT = tabs(
    "#1.2",
    "3 2",
    "Name Description liver lung",
    "ENSG00000136244.11 IL6 5 0",
    "ENSG00000182378.14 PLCXD1 2 8",
    "ENSG00000182378.14_PAR_Y PLCXD1 0 0",
)
HPA = tabs(
    "Gene Gene~name Tissue nTPM",
    *(f"ENSG00000136244 IL6 {cell}" for cell in ("liver 5", "lung 0")),
    *(f"ENSG00000182378 PLCXD1 {cell}" for cell in ("liver 2", "lung 8")),
)
OLDER_HEADER = ("# # Tissue liver lung", "# # UBERON na na", "GeneSym na GeneID/NA na na")


@pytest.mark.parametrize("on_base", [True, False])
@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(GCT.encode()),
        zipped(HPA),
        "gene,tissue,tpm\nIL6,LIVER,5\nIL6,lung.,0\nPLCXD1,liver,2\nPLCXD1,lung,8\n",
        tabs(*OLDER_HEADER, "IL6 na -666 5.0 0.0", "PLCXD1 na -666 2.0 8.0"),
        tabs("Gene liver lung", "IL6 5 0", "PLCXD1 2 8"),
        ",liver,lung\nIL6,5,0\nPLCXD1,2,8\n",
    ],
)
def test_every_layout_gives_the_same_atlas(imported, base, on_base, content):
    result = imported(base if on_base else None, expression=("atlas.txt.gz", content))
    assert result.rows(*LEVELS) == EXPECTED
    assert ("IL6", "Expression sd (atlas)") in result.rows("attributes", "target", "attribute")


def test_another_gene_never_takes_a_known_genes_place(imported, base):
    extra = tabs("ENSG00000999991.1 IL6 90 90", "ENSG00000999992.1 TNFA 70 70")
    result = imported(base, expression=GCT.replace("lung\n", f"lung\n{extra}"))
    assert result.rows(*LEVELS) == EXPECTED
    assert list(result.reasons) == [4, 5, 8]


def test_gtex_regions_are_averaged_and_cultured_cells_left_out(imported):
    header = "Name Description Brain_Cortex Brain_Amygdala Whole_Blood Cells_Cultured_fibroblasts"
    result = imported(expression=tabs(header, "ENSG1.1 A 1 7 4 9"))
    levels = {tissue: value for _, tissue, value in result.rows(*LEVELS)}
    assert levels == pytest.approx({"Brain": 3, "Whole Blood": 4})


def test_logged_values_are_unlogged(imported):
    result = imported(expression="gene,a,b\nA,-1,3\n")
    assert result.rows(*LEVELS) == {("A", "a", 0.5), ("A", "b", 8)}
    levels = np.random.default_rng(0).lognormal(2, 2, (1000, 2))
    for values, is_logged in ((levels, False), (np.log2(levels + 1), True)):
        text = "gene,a,b\n" + "".join(f"G{n},{a},{b}\n" for n, (a, b) in enumerate(values))
        assert ("read as log2" in imported(expression=text).notes) == is_logged


@pytest.mark.parametrize(
    "given",
    [
        {"gene_sets": ("a.gmt", tabs("liver https://example.org IL6 TNF", "lung na TNF "))},
        {"gene_sets": ("a.gmt", tabs("liver\x00 na IL6 TNF", "lung\u200b na TNF"))},
        {"gene_sets": ("a.gmt", tabs("liver 2 IL6 TNF", "lung 1 TNF"))},
        {"gene_sets": ("a.gmt", tabs("liver  3569 7124", "lung  7124"))},
        {"gene_sets": ("gene_set_library_crisp.txt", tabs("liver IL6 TNF", "lung TNF"))},
        {"gene_sets": "pathway,gene\nliver,IL6\nliver,TNF\nlung,TNF\n"},
        {"gene_sets": tabs(*OLDER_HEADER, "IL6 na 3569 1.0 0.0", "TNF na 7124 1.0 1.0")},
        {"expression": tabs("Gene liver lung", "IL6 1 0", "TNF 1 1")},
        {
            "gene_sets": tabs(
                "source source_desc source_id target target_desc target_id weight",
                "GeneSym NA GeneID Tissue NA NA weight",
                "IL6 na 3569 liver na -666 1.0",
                *(f"TNF na 7124 {tissue} na -666 1.0" for tissue in ("liver", "lung")),
            )
        },
        {
            "gene_sets": tabs(
                " Gene Gene~ID Tissue Tissue~ID Standardized~Value Threshold~Value",
                "0 IL6 3569 liver U1 2.5 1",
                "1 TNF 7124 liver U1 2.1 1",
                "2 TNF 7124 lung U2 3.0 1",
            )
        },
    ],
)
def test_every_layout_gives_the_same_sets(imported, base, given):
    result = imported(base, **given)
    assert result.rows(*MEMBERS) == {("liver", "IL6"), ("liver", "TNF"), ("lung", "TNF")}
    assert not result.reasons


def test_calls_up_and_down_are_two_sets_and_levels_are_none(imported):
    result = imported(gene_sets="gene,liver\nA,1\nB,-1\nC,0\n")
    assert result.rows(*MEMBERS) == {("liver (up)", "A"), ("liver (down)", "B")}
    with pytest.raises(UserError, match="as expression"):
        imported(gene_sets="gene,liver\nA,3.5\n")
