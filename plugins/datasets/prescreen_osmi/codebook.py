"""The survey's questions, in short. The labels and domains are model-labelled."""

from prescreen import Entry

OUTCOMES = {"treatment": {"column": "treatment", "positive": "Yes"}}

COLUMNS = {
    "time": "Timestamp",
    "exclude": ["Timestamp", "comments"],
    "valid": {"Age": [15, 100]},
}

_LABELS = {
    "demographics": {
        "Age": "Age",
        "Gender": "Gender",
        "Country": "Country",
        "state": "US state or territory",
    },
    "history": {
        "family_history": "Family history of mental illness",
        "treatment": "Has sought treatment for a mental health condition",
        "work_interfere": "A mental health condition, if any, interferes with work",
    },
    "job": {
        "self_employed": "Self-employed",
        "no_employees": "Number of employees",
        "remote_work": "Works remotely at least half the time",
        "tech_company": "Employer is mainly a tech company",
    },
    "employer_support": {
        "benefits": "Employer provides mental health benefits",
        "care_options": "Knows the employer's options for mental health care",
        "wellness_program": "Employer has discussed mental health in a wellness program",
        "seek_help": "Employer provides resources on seeking help",
        "anonymity": "Anonymity is protected when using treatment resources",
        "leave": "Ease of taking leave for a mental health condition",
    },
    "openness": {
        "mental_health_consequence": "Expects harm from raising mental health with the employer",
        "phys_health_consequence": "Expects harm from raising physical health with the employer",
        "coworkers": "Would discuss mental health with coworkers",
        "supervisor": "Would discuss mental health with a supervisor",
        "mental_health_interview": "Would raise mental health in a job interview",
        "phys_health_interview": "Would raise physical health in a job interview",
        "mental_vs_physical": "Employer takes mental health as seriously as physical health",
        "obs_consequence": "Has seen coworkers suffer for a mental health condition",
    },
}

_MAYBE = ["No", "Maybe", "Yes"]
_SOME = ["No", "Some of them", "Yes"]
_ORDERS = {
    "work_interfere": ["Never", "Rarely", "Sometimes", "Often"],
    "no_employees": ["1-5", "6-25", "26-100", "100-500", "500-1000", "More than 1000"],
    "leave": ["Very easy", "Somewhat easy", "Don't know", "Somewhat difficult", "Very difficult"],
    "mental_health_consequence": _MAYBE,
    "phys_health_consequence": _MAYBE,
    "coworkers": _SOME,
    "supervisor": _SOME,
    "mental_health_interview": _MAYBE,
    "phys_health_interview": _MAYBE,
}


def _entry(name: str, label: str, domain: str) -> Entry:
    return Entry(
        label=label,
        type="ordinal" if name in _ORDERS else "number" if name == "Age" else "category",
        answers={answer: answer for answer in _ORDERS.get(name, ())},
        missing=["NA"],
        domain=domain,
    )


CODEBOOK = {
    name: _entry(name, label, domain)
    for domain, labels in _LABELS.items()
    for name, label in labels.items()
} | {
    "Timestamp": Entry(label="Time of the response", type="date"),
    "comments": Entry(label="Comments", type="text", missing=["NA"]),
}
