"""The one place that guesses from a column's name.

A guess matches whole words. Whoever acts on one looks at the values too, says so in a note, and gives way to
a declared type.
"""

import re
from collections.abc import Hashable

# With one of these, the name describes something else: spend to date, income by zip, calls per user id.
_RELATION = re.compile(
    r"\b(to|by|per|in|on|at|for|from|since|until|till|through|thru|before|after|as of|bis|pro|seit)\b"
)
_NUMBER = r"(number|num|no|nr|nummer)"
_PERSON = (
    r"(person|customer|cust|client|user|member|respondent|employee|emp|staff|patient|student|guest|passenger"
    r"|donor|buyer|author|owner|holder|cardholder|contact|manager|agent|rep|salesperson|doctor|teacher|driver"
    r"|nurse|clerk|cashier|assignee|spouse|partner|parent|guardian|kunden?)"
)
_THING = re.compile(
    r"(.* )?(city|town|county|state|province|region|country|district|airport|station|store|shop|branch"
    r"|product|item|brand|make|model|category|department|occupation|job|job (title|role))( name)?"
)
_DOCUMENT = r"(account|card|passport|licen[cs]e|social security|national|tax|insurance)"
_OWNER = rf"({_PERSON}|{_DOCUMENT}|order|invoice|row|response)"

_IDENTIFIER = re.compile(
    rf"(.* )?(id|uuid|guid|key)|(id|index|unnamed \d+)( .*)?|{_OWNER} ?(id|{_NUMBER})",
)
_PERSONAL = re.compile(
    rf"(.* )?({_PERSON} ?(id|key|name|{_NUMBER})|{_DOCUMENT} ?(id|{_NUMBER})|ssn|iban)"
    r"|(.* )?((first|last|full|given|family|middle|maiden|nick|sur|fore|vor|nach) ?name)|name|id|login"
    r"|(home |street |postal |billing |shipping |ip )?address"
)
_PHONE = re.compile(
    rf"(({_OWNER}|home|work|office|business|mobile|cell|primary) )*"
    rf"(phone|telephone|tel|telefon|fax)( ?{_NUMBER})?( \d)?"
)
_POSTCODE = re.compile(
    rf"(.* )?(zip|zip ?code|post ?code|postal ?code|code postal|plz|postleitzahl)( ({_NUMBER}|prefix|\d))?"
    r"|postal"
)
_ADDRESSEE = re.compile(r"^((ship|bill|sold|mail|deliver) )?(to|from) ")
_DATE = re.compile(
    r"(.* )?(date|datum)|date (of .*|\w+ed)|(birth|order|start|end|hire|join|signup)date"
    r"|(geburts|bestell|kauf|rechnungs|liefer|eintritts)datum"
)
_BIRTH = re.compile(r"birth|\b(dob|d o b|born|bday)\b|geb(urt|oren|oorte)|naissance|nacimiento|nasci")
_LENGTH = re.compile(
    r"\b(duration|length|pace|lap|split|elapsed|(run|wait|talk|hold|handle) ?time|mins?|minutes|dauer)\b"
)
_CODE = re.compile(r"(.* )?(code|sku|ref|fips)")
_ROW_WEIGHT = re.compile(
    r"((survey|sample|sampling|respondent|case|row|person|household|design|final|population|post) )*"
    r"(weights?|weighting|wt|wgt|wght|gewichtung)( (factor|final|\d+))?|[pf]weight|fnlwgt"
)


def words(name: Hashable) -> str:
    """The name in lower case, with one space between its words.

    >>> words("CustomerID"), words("zip_code5"), words("ZIPCode"), words("revenue_iPhone")
    ('customer id', 'zip code 5', 'zip code', 'revenue i phone')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", str(name))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced)).lower()


def names_identifier(name: Hashable) -> bool:
    """Such as `id`, `CustomerID`, `order_no` or `phone`; not `paid` or `minutes_phone`."""
    return _is_named(name, _IDENTIFIER) or names_phone(name)


def names_personal(name: Hashable) -> bool:
    """Such as `surname`, `patient_name`, `CustomerID` or `card_no`; not `product_name` or `store_id`."""
    return _is_named(name, _PERSONAL)


def names_person(name: Hashable) -> bool:
    """Such as `customer` or `mobile`. Only the values tell whether those are people or kinds."""
    return _is_named(name, re.compile(f"(.* )?({_PERSON}|mobile|e ?mail)"))


def names_thing(name: Hashable) -> bool:
    """Such as `city`, `product_name` or `JobRole`: its values are no people, whatever they look like."""
    return _is_named(name, _THING)


def names_phone(name: Hashable) -> bool:
    """Such as `phone` or `Home Phone Number`; not `minutes_phone` or `revenue_iphone`."""
    return _is_named(name, _PHONE)


def names_postcode(name: Hashable) -> bool:
    """Such as `ZIP`, `ship_to_postcode` or `Postleitzahl`; not `zip_population` or `income_by_zip`."""
    return _is_named(_ADDRESSEE.sub("", words(name)), _POSTCODE)


def names_date(name: Hashable) -> bool:
    """Such as `order_date` or `Date of birth`; not `spend_to_date` or `update`."""
    return _is_named(name, _DATE)


def names_birth(name: Hashable) -> bool:
    """Such as `date_of_birth`, `DOB` or `Geburtsdatum`."""
    return bool(_BIRTH.search(words(name)))


def names_length(name: Hashable) -> bool:
    """Such as `call_duration` or `pace`: its times are no times of day."""
    return bool(_LENGTH.search(words(name)))


def names_code(name: Hashable) -> bool:
    """Such as `store_code`, `ZIP` or `CustomerID`: its digits are no amount."""
    return _is_named(name, _CODE) or names_postcode(name) or names_identifier(name)


def names_row_weight(name: Hashable) -> bool:
    """Such as `survey_weight` or `wt`; not `birth_weight`. Only the values tell what a bare `weight` is."""
    return _is_named(name, _ROW_WEIGHT)


def _is_named(name: Hashable, pattern: re.Pattern[str]) -> bool:
    text = words(name)
    return bool(pattern.fullmatch(text)) and not _RELATION.search(text)
