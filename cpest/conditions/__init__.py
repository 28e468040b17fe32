"""One language for rules, questions and evidence: parsing, wording, and the rows that meet it."""
