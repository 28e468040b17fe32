import pytest

import cpest
from tests.rules.discovery.tables import LEFT, staff


@pytest.fixture(scope="package")
def table():
    return staff(1000, 0)


@pytest.fixture(scope="package")
def later():
    return staff(600, 1)


@pytest.fixture(scope="package")
def questions(table):
    return cpest.Questions(table, LEFT)


@pytest.fixture(scope="package")
def rules(table):
    return cpest.find_rules(table, LEFT)
