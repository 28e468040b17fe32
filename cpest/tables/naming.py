"""What a column's name says of it. The patterns match a name as words in lower case: "customer id" for CustomerID."""

import re

from cpest.common.arrays import Floats

PERSON = (
    "user|customer|client|member|employee|student|pupil|patient|subject|subj|participant|respondent|person|driver"
    "|household|hh|family"
)
THING = "cust|emp|pat|child|case|record|row|order|invoice|ticket|account|acct|policy|item|product|phone"
PLACE = "branch|store|shop|region|district|site|clinic|hospital|department|dept|county|country|team|village"
NUMBERED = "id|no|nr|num|number|code|#"

ID_NAME = re.compile(
    rf"id .*|(.* )?(id|[up]id|[ug]uid|identifier|zip ?code|post(al)? ?code|barcode|sku|ssn|mrn)( \d+)?|zip"
    rf"|(?!family|household|hh)({PERSON})|u?({PERSON}|id) ?({NUMBERED})|({THING}|{PLACE}|school|class|town|city)id"
)
NUMBERED_NAME = re.compile(rf"({THING}) ?(no|nr|num|number|#)")  # A low "child number" is a place in the family.
CODE_NAME = re.compile(rf"(.* )?(code|cd)|({PLACE})( ?({NUMBERED}))?")
VERSION_NAME = re.compile(rf"(.* )?(version|release|build|firmware)( ({NUMBERED}|name))?")
SERIAL_NAME = re.compile(
    rf"{THING}|household|hh|index|idx|rownames|obs|serial|seqn|sample|ref|reference"
    r"|(.* )?(no|nr|num|number|code|key|#)|\w+nummer|\w+(?<![abclopru])id"  # Not paid, acid or humid.
)
MEASURE_NAME = re.compile(
    r".*\b(age|rank|ranking|position|percentile|score|point|level|count|n|t|time|date|period|second|minute|hour|day"
    r"|week|month|year|tenure|experience|dose|size|dist|distance|depth|height|weight|speed|temperature|price"
    r"|yield|cost|income|salary|length|width|thickness|duration|rating|rate)s?\b.*"
)
# The same places and goods will be met again, so they describe a row. The same people will not.
FIXTURE_NAME = re.compile(
    rf"(.* )?({PLACE}|school|town|city|state|office|outlet|location|zip|post(al)? ?code|product|item|sku|brand|model)"
    rf" ?({NUMBERED}|name)?"
)
MAY_BE_OWNER_NAME = re.compile("name|subject|family")  # Or that of a dish, a school's subject or a family of plants.
OWNER_NAME = re.compile(
    rf"({PERSON}|cust|emp|pat|child|worker|player|animal|full) ?({NUMBERED}|name|key)|(id )?({PERSON})|[up]?id|mrn|ssn"
    r"|e ?mail"
)
TRAIT_NAME = re.compile(r"(.* )?(age|born|birth\w*|dob|height|bmi|alter)( .*)?")  # What tells of one person.
NEVER_ZERO_NAME = re.compile(r"(.* )?(age|height|bmi|blood pressure|glucose|cholesterol)( .*)?")


def name_words(name: str) -> str:
    """A name as words in lower case."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def names_a_measure(name: str) -> bool:
    """Whether the name is that of a quantity, such as "age" or "yearID"."""
    words = name_words(name)
    return bool(MEASURE_NAME.fullmatch(words)) and (not words.endswith(" id") or words == "year id")


def names_codes(name: str, numbers: Floats) -> bool:
    """Whether whole numbers under this name are labels, as those of "DeptID" and "zip" are."""
    words = name_words(name)
    if names_a_measure(name):
        return False
    if NUMBERED_NAME.fullmatch(words):
        return bool(numbers.max() >= 1000)
    return bool(ID_NAME.fullmatch(words) or CODE_NAME.fullmatch(words))
