"""The outcome, the survey design, and each variable's domain. The domains are model-labelled."""

import re

from prescreen import Entry

ID = "SEQN"
WEIGHT = "WTMEC2YR"
CYCLE = "cycle"
MENTAL_HEALTH = "mental_health"

OUTCOMES = {
    "depression": {
        "instrument": "phq9",
        "items": [f"DPQ0{item}0" for item in range(1, 10)],
        "cutoff": 10,
    }
}

COLUMNS = {
    "id": ID,
    "weight": WEIGHT,
    "stratum": "SDMVSTRA",
    "cluster": "SDMVPSU",
    "exclude": ["domain:mental_health", "domain:depression_screener", "domain:administration"],
}

# How the names of a domain's tables begin. Any other table is a domain by its own name.
_TABLES = {
    "demographics": ("DEMO", "ACQ"),
    "income": ("INQ", "HOQ"),
    "occupation": ("OCQ",),
    "food_security": ("FSQ",),
    "diet": ("DBQ", "CBQ", "DR1", "DR2", "DS"),
    "body_weight": ("BMX", "WHQ"),
    "physical_activity": ("PAQ",),
    "sleep": ("SLQ",),
    "smoking": ("SMQ",),
    "alcohol_and_drugs": ("ALQ", "DUQ"),
    "sexual_and_reproductive": ("SXQ", "RHQ"),
    "general_health": ("HSQ",),
    "health_care": ("HUQ", "HIQ", "IMQ", "RXQ"),
    "medical_conditions": ("MCQ", "BPQ", "CDQ", "DIQ", "HEQ", "KIQ", "OSQ", "RDQ", "ECQ"),
    "functioning": ("PFQ", "DLQ", "FNQ"),
    "hearing_and_vision": ("AUQ", "VIQ"),
    "oral_health": ("OHQ",),
    "environment": ("PUQ", "VTQ", "DEQ"),
}

# Each pattern is tried on "NAME label", so that it holds for cycles yet to come.
_ADMINISTRATION = re.compile(
    r"^(SEQN|WT|SDMV|SDDSRVYR|RIDSTATR|RIDEXMON|[SFMA]IA(LANG|PROXY|INTRP)|\w+AQUEX)"
    r"|comment( code)?$|status code|language of .*interview|card.* available"
    r"|label available|see the pack|product code",
    re.IGNORECASE,
)
_MENTAL_HEALTH = re.compile(
    r"depress|anxi(ous|ety)|\bmental (health|hlth)|psychi|psycholog|suicid|\bpanic|these feelings",
    re.IGNORECASE,
)


def domain_of(table: str, name: str, entry: Entry) -> str:
    described = f"{name} {entry.label}"
    if _ADMINISTRATION.search(described):
        return "administration"
    if table == "DPQ":
        return "depression_screener"
    # Answers count too: in PFQ063 a person names depression as the cause of a difficulty.
    if _MENTAL_HEALTH.search(" ".join([described, *entry.answers.values()])):
        return MENTAL_HEALTH
    return next((d for d, starts in _TABLES.items() if table.startswith(starts)), table.lower())
