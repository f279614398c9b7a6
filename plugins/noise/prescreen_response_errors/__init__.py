"""Ways in which people misreport."""

import prescreen
from prescreen_response_errors.desirability import SocialDesirability
from prescreen_response_errors.nonresponse import Nonresponse
from prescreen_response_errors.recall import RecallError
from prescreen_response_errors.response import ResponseError


@prescreen.hookimpl
def prescreen_noise() -> list[type[prescreen.Noise]]:
    return [ResponseError, RecallError, SocialDesirability, Nonresponse]
