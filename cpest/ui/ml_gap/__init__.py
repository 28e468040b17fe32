"""The ML gap page: right and wrong maximum likelihood on three variables."""
