from tests.staff import rules, table  # noqa: F401
