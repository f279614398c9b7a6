"""An instrument."""

import prescreen


class EPDS(prescreen.Instrument):
    """The Edinburgh Postnatal Depression Scale, with items that are scored already."""

    name = "epds"
    title = "EPDS"
    measures = "depression"
    length = 10
    range = (0, 3)
    cutoff = 13
    self_harm = 10
    self_harm_question = "In the past week, how often have you thought of harming yourself?"
