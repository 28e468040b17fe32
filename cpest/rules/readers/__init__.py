"""Reading rules: `files` takes a source down to a checked `RuleSet`, and `formats` lists the tools' formats."""
