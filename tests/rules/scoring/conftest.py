from tests.staff import later, questions, rules, table  # noqa: F401
