"""The data sets that ship with cpest; CREDITS.md beside them has the full credit."""

from pathlib import Path

__all__ = ["DRUGS", "PROTEINS", "PROTEIN_RULES"]

PROTEIN_RULES = Path(__file__).with_name("protein-rules.csv")
PROTEINS = Path(__file__).with_name("proteins.csv")
DRUGS = Path(__file__).with_name("drugs.csv")
DRUG_NON_FEATURES = ("compound", "activity")  # A name, and the number that defines the class.

PROTEIN_CREDIT = "Data: 50 Protein Data Bank chains, with DSSP labels from MDAnalysisTests 2.11.0."
DRUG_CREDIT = "Data: ChEMBL assay CHEMBL2321810 (EMBL-EBI, CC BY-SA 3.0), with descriptors from RDKit."
