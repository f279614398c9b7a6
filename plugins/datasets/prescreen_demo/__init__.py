"""A synthetic cohort, so that anyone can try prescreen without data."""

from __future__ import annotations

from pydantic import Field

import prescreen


class Demo(prescreen.Dataset):
    """A synthetic primary-care cohort with a PHQ-9. No row is a real person."""

    name = "demo"
    people: int = Field(2000, ge=50, le=5_000_000)
    seed: int = Field(0, ge=0, description="Another seed gives other people.")

    def load(self, request: prescreen.Request) -> prescreen.Data:
        from prescreen_demo.clinic import clinic_cohort

        return clinic_cohort(self.people, self.seed)


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Demo]
