"""A group does not name a word whose rows an earlier group has taken."""

from cpest.conditions.parser import Parser
from cpest.conditions.terms import Terms
from cpest.conditions.wording import readable
from cpest.rules.search.pruning import without_taken_words
from cpest.tables.data import read_data_table


def test_only_words_that_are_taken_whole_go():
    data = read_data_table("shop,age\nnorth,20\nsouth,30\neast,40\nwest,50\nhill,60")
    parser = Parser(Terms(data), allow_absent=False)

    def shops(*words):
        return readable(parser, "shop", "in" if words[1:] else "=", words)

    groups = [[shops("north")], [shops("east"), readable(parser, "age", ">", ["30"])]]
    groups += [[shops("east", "north", "south")], [shops("south", "west")]]
    texts = [group[0].text for group in without_taken_words(data, groups)]
    assert texts == ["shop = north", "shop = east", "shop in {east, south}", "shop = west"]
