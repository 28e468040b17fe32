"""The data sets that ship with cpest; CREDITS.md beside them has the full credit."""

from pathlib import Path

__all__ = ["DRUGS", "PROTEINS", "PROTEIN_RULES", "STAFF", "STAFF_NEW"]

PROTEIN_RULES = Path(__file__).with_name("protein-rules.csv")
PROTEINS = Path(__file__).with_name("proteins.csv")
DRUGS = Path(__file__).with_name("drugs.csv")
STAFF = Path(__file__).with_name("staff.csv")
STAFF_NEW = Path(__file__).with_name("staff-new.csv")
DRUG_NON_FEATURES = ("compound", "activity")  # A name, and the number that defines the class.

PROTEIN_CREDIT = "Data: 50 Protein Data Bank chains, with DSSP labels from MDAnalysisTests 2.11.0."
DRUG_CREDIT = "Data: ChEMBL assay CHEMBL2321810 (EMBL-EBI, CC BY-SA 3.0), with descriptors from RDKit."
STAFF_CREDIT = "Data: IBM HR Analytics Employee Attrition, a fictional company made up by IBM (ODbL 1.0)."
