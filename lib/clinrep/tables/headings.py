"""What a column's heading hints at. A hint supports the evidence of the values, and never replaces it."""

import re

import pandas as pd

_PERSON = "(patient|subject|participant|person|client|respondent|individual)"
_NUMBER = "(id|identifier|no|nr|num|number|code|key|#)"
_NAME = r"(\w*name|nom|pr[eé]nom|nombre|apellidos?|\w*nome|\w*naam|\w*navn|имя|фамилия|\w*[姓氏]名)"
PATIENT_NUMBER = rf"(.* )?(mrn|ssn|u?subjid|({_PERSON}|pat|pt|subj) ?{_NUMBER})"
PATIENT_KEY = (  # or perhaps a row's
    rf"{PATIENT_NUMBER}|id( ?{_NUMBER})?|{_PERSON}"
    rf"|((medical )?record|study|case|chart|nhs|hosp(ital)?) ?(no|number|#)|(record|study|case) ?id"
)
PATIENT_NAME = rf"(({_PERSON}( s)?|full) ?)?name"
IDENTIFIER = r"(.* )?(id|pid|uuid|identifier|code|post ?code|zip|(tele)?phone)|id .*"
NUMBERED = rf".* {_NUMBER}|csn|index"
PERSONAL = rf"(.* )?({_NAME}|initials|address|kin)( .*)?"
SOMEONE = (
    r"(.* )?(consultant|doctor|physician|surgeon|clinician|provider|attending|nurse|resident|\w{4,}ist|by)"
)
# What many patients have in common
SHARED = r".*(first|last|given|family|middle|sur|fore) ?name.*|(.* )?(age|time|hour|day|week|year)s?( .*)?"
# What has a name or a code and is no person. Whatever is missing here errs towards hiding and grouping.
THING = (
    r"(.* )?(drug|medication|test|ward|unit|site|hospital|clinic|cent(er|re)|facility|department|service"
    r"|race|ethnic\w*|country|state|county|city|zip|post ?code|insur\w*|payer|type|status|group|arm|event"
    r"|study|form|diag\w*|dx|icd|drg|proc(edure)?s?|speciali?ty|source|destination|disposition|category|class|reason"
    r"|complaint|treatment|regimen|antibiotic|organism|occupation|education|language|religion|region|month)"
    r" ?\d*( ?(name|code|id))?"
)
SEX = r"(.* )?(sex[eo]?|gender|(fe)?male|geschlecht|性别)( .*)?"
AGE = r"((patient|pt) )?(age|edad|idade|alter|年齢)( .*)?"
SITE = r"((study|trial) )?(site|hospital|cent(er|re)|facility|clinic|ward|unit)( (name|code|id))?"
DATE = r"(.* )?(dob|dt|dttm|datetime|timestamp|\w*date)|date .*"
_UNIT = "(days?|weeks?|months?|years?)"
FOLLOW_UP = (
    rf"(.* )?(fu ?time|[sd]time|lenfol|follow ?up|fu|surv(ival)?( ?time)?|os|pfs|dfs"
    r"|überleben\w*|nachbeobachtung\w*|seguim\w*to|supervivencia|sopravvivenza|suivi|survie|(随访|生存)\w*"
    rf"|(time|{_UNIT}) to (death|event))( .*)?|(time|tiempo|tempo|temps|zeit)( (in )?{_UNIT})?"
)
DURATION = rf"(?!.*\bage\b)(.* )?(\w*time|duration|{_UNIT})( .*)?"


def hints(column: pd.Series, pattern: str) -> bool:
    """Whether the heading fits the pattern, once it is cut into lower-case words."""
    words = re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name)).casefold())
    return re.fullmatch(pattern, " ".join(words)) is not None
