"""The outcome, the survey design, and each variable's domain. The domains are model-labelled."""

import re

AGE = "C008"
INTERVIEW = "V0015"
IGNORED = 9
# PNS asks the items in an order of its own; this is the PHQ-9's.
ITEMS = ["N012", "N016", "N010", "N011", "N014", "N017", "N013", "N015", "N018"]

OUTCOMES = {
    "depression": {
        "instrument": "phq9",
        "items": ITEMS,
        "scores": {1: 0, 2: 1, 3: 2, 4: 3},
        "cutoff": 10,
    }
}

COLUMNS = {
    "weight": "V00291",
    "stratum": "V0024",
    "cluster": "UPA_PNS",
    "exclude": [
        "domain:mental_health",
        "domain:depression_screener",
        "domain:administration",
        "domain:copies",
    ],
}

_SCREENER = {*ITEMS, "phq9", "phq9_total", "depr_phq9", "depression_severity", "ideacao_suicida"}
_ADMINISTRATION = re.compile(
    r"UPA(_PNS)?|V0006_PNS|V0015|V0020|V0024|V0025[AB]?|V00(28|29|30)[1-3]?|VDDATAM?"
    r"|C00301|C0070[1-3]|C010010|E01501|M001|M002|M00203|V001|W001"
)
_MENTAL_HEALTH = re.compile(r"depress|\bmental\b|ansiedade|suic[ií]d")

# The first pattern that a name begins with counts. Most are the questionnaire's modules.
_MODULES = {
    r"V00(01|22|26|31)$|A": "household",
    r"B|H|I|J": "health_care",
    r"(VD)?C": "demographics",
    r"(VD)?D": "education",
    r"(VD)?[EF]": "work_and_income",
    r"G|K": "functioning",
    r"(VD)?L": "children",
    r"(VD)?M": "work_and_social_support",
    r"N": "general_health",
    r"O": "accidents",
    r"(VD)?P": "lifestyle",
    r"Q|T": "medical_conditions",
    r"(VD)?R|S|X|Y|Z": "sexual_and_reproductive",
    r"U": "oral_health",
    r"V": "violence",
    r"W": "body_measures",
}


def domain_of(name: str, origin: str, label: str, *, is_copy: bool) -> str | None:
    """`origin` is IBGE's name; a copy is made from a column that is also in the table."""
    if name in _SCREENER:
        return "depression_screener"
    if not re.match(r"UPA|(VD)?[A-Z]\d|VDDATA", origin):
        return None
    if _ADMINISTRATION.fullmatch(origin) or "informante" in label.lower():
        return "administration"
    if "Q092" <= origin[:4] <= "Q115" or _MENTAL_HEALTH.search(label.lower()):
        return "mental_health"
    if is_copy:
        return "copies"
    return next((domain for start, domain in _MODULES.items() if re.match(start, origin)), None)
