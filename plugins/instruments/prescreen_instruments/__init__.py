"""The usual questionnaires for depression, anxiety and distress."""

import prescreen

_TWO_WEEKS = {
    "not at all": 0,
    "several days": 1,
    "more than half": 2,
    "over half": 2,
    "nearly every": 3,
}


class _TwoWeeks(prescreen.Instrument):
    range = (0, 3)
    wording = _TWO_WEEKS
    answers = ("Not at all", "Several days", "More than half the days", "Nearly every day")


class PHQ8(_TwoWeeks):
    """The Patient Health Questionnaire without its item on self-harm."""

    name, title, measures = "phq8", "PHQ-8", "depression"
    length, cutoff = 8, 10
    bands = {"Minimal": 0, "Mild": 5, "Moderate": 10, "Moderately severe": 15, "Severe": 20}
    column_pattern = "phq"


class PHQ9(PHQ8):
    """The Patient Health Questionnaire's nine items on depression."""

    name, title = "phq9", "PHQ-9"
    length, self_harm = 9, 9
    self_harm_question = (
        "Over the last two weeks, how often have you been bothered by thoughts that you would be "
        "better off dead, or of hurting yourself in some way?"
    )
    column_pattern, first_item, known_by_shape = "phq|dpq", "little interest", True


class PHQ4(_TwoWeeks):
    """Two items on anxiety, and two on depression."""

    name, title, measures = "phq4", "PHQ-4", "distress"
    length, cutoff = 4, 6
    column_pattern = "phq"


class PHQ2(_TwoWeeks):
    """The first two items of the PHQ-9."""

    name, title, measures = "phq2", "PHQ-2", "depression"
    length, cutoff = 2, 3
    column_pattern = "phq"


class GAD7(_TwoWeeks):
    """The seven-item scale of generalised anxiety disorder."""

    name, title, measures = "gad7", "GAD-7", "anxiety"
    length, cutoff = 7, 10
    bands = {"Minimal": 0, "Mild": 5, "Moderate": 10, "Severe": 15}
    column_pattern, first_item, known_by_shape = "gad", "nervous, anxious", True


class GAD2(_TwoWeeks):
    """The first two items of the GAD-7."""

    name, title, measures = "gad2", "GAD-2", "anxiety"
    length, cutoff = 2, 3
    column_pattern = "gad"


class K6(prescreen.Instrument):
    """Kessler's six items on psychological distress."""

    name, title, measures = "k6", "K6", "distress"
    length, range, cutoff = 6, (0, 4), 13
    wording = {"none": 0, "a little": 1, "little": 1, "some": 2, "most": 3, "all": 4}
    column_pattern, known_by_shape, coded_either_way = "k6|kessler", True, True


class CESD(prescreen.Instrument):
    """The Center for Epidemiologic Studies' depression scale."""

    name, title, measures = "cesd", "CES-D", "depression"
    length, range, cutoff = 20, (0, 3), 16
    reverse = (4, 8, 12, 16)
    wording = {"rarely": 0, "some": 1, "occasionally": 2, "most": 3}
    column_pattern, known_by_shape = "ces.?d", True


@prescreen.hookimpl
def prescreen_instruments() -> list[type[prescreen.Instrument]]:
    # `init` tries them in this order, so a short form comes after the one that holds it.
    return [PHQ9, GAD7, CESD, K6, PHQ8, PHQ4, PHQ2, GAD2]
