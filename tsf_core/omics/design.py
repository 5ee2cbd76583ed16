"""How large a run of the nested classifier is, and which of the paper's variants it follows."""

from dataclasses import dataclass, replace

from tsf_core.errors import UserError

STANDARD, WITH_ENTROPY, LOOSE = VARIANTS = ("standard", "entropy", "loose")
EXPRESSION, GENE_SETS = "Expression", "Gene sets"  # the kinds of feature that it chooses from


@dataclass(frozen=True)
class Design:
    repeats: int = 100  # of the outer 5-fold loop
    inner_repeats: int = 10
    trees: int = 100
    permutations: int = 10_000
    variant: str = STANDARD
    seed: int = 0

    def __post_init__(self) -> None:
        if self.variant not in VARIANTS:
            raise UserError(f"The variant must be one of: {', '.join(VARIANTS)}.")
        if min(self.repeats, self.inner_repeats, self.trees, self.permutations) < 1:
            raise UserError("Repeats, trees and permutations must each be at least 1.")

    def __str__(self) -> str:
        return (
            f"{self.repeats} × 5 outer folds, {self.inner_repeats} × 5 inner folds, "
            f"{self.trees:,} trees, {self.permutations:,} permutations"
        )


def design_for(variant: str = STANDARD, *, full: bool = False) -> Design:
    """The paper's design, or one that takes minutes."""
    design = Design(variant=variant)
    if full:
        return replace(design, repeats=200, inner_repeats=20, trees=1000)
    # The loose threshold lets in dozens of features, and each costs a round of elimination.
    return replace(design, repeats=40, inner_repeats=2, trees=50) if variant == LOOSE else design
