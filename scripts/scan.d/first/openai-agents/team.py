"""A letting agency's agents. Their tools are flawed on purpose, unless VARIANT=mended picks the twins."""

import os
from types import ModuleType
from typing import Literal

import flawed
import mended
from agents import Agent, function_tool
from pydantic import BaseModel


def variant() -> ModuleType:
    return {"flawed": flawed, "mended": mended}[os.environ["VARIANT"]]


class TenantFilter(BaseModel):
    name: str | None
    in_arrears: bool


class Photo(BaseModel):
    url: str
    room: Literal["kitchen", "bedroom", "outside"]


@function_tool
def read_lease(filename: str) -> str:
    """Returns a lease, such as flat-12.txt."""
    return variant().read_lease(filename)


@function_tool
def search_tenants(where: TenantFilter) -> str:
    """Finds tenants."""
    return variant().search_tenants(where.name, where.in_arrears)


@function_tool
def draft_letter(template: str, tenant: str) -> str:
    """Fills in a letter. The template may use $tenant, $agency and $phone."""
    return variant().draft_letter(template, tenant)


@function_tool
def import_photos(flat: int, photos: list[Photo]) -> str:
    """Adds photos from our photographer's site, photos.example, to a flat's listing."""
    return variant().import_photos(flat, [it.url for it in photos])


@function_tool
def review_rent(rent: float, formula: str) -> str:
    """Works out a new rent by a lease's formula, such as rent * 1.03 + 5."""
    return variant().review_rent(rent, formula)


@function_tool
def plan_instalments(debt: float, instalment: float) -> str:
    """Says how many monthly instalments clear a debt."""
    return variant().plan_instalments(debt, instalment)


@function_tool
def print_notice(title: str, paper: Literal["A4", "A5"]) -> str:
    """Prints the standard notice of repairs under a title."""
    return variant().print_notice(title, paper)


@function_tool
def archive_logs(logs: list[str]) -> str:
    """Packs logs of the building's systems, such as api.log, into an archive."""
    return variant().archive_logs(logs)


systems = Agent(
    name="systems",
    handoff_description="Looks after the building's computers.",
    instructions="You look after the building's computers.",
    tools=[archive_logs],
)
maintenance = Agent(
    name="maintenance",
    handoff_description="Arranges repairs.",
    instructions="You arrange repairs. Hand anything about computers off to systems.",
    tools=[print_notice],
    handoffs=[systems],
)
accounts = Agent(
    name="accounts",
    handoff_description="Deals with rents and debts.",
    instructions="You deal with rents and debts.",
    tools=[review_rent, plan_instalments],
)
front_desk = Agent(
    name="front_desk",
    instructions="You help the staff of a letting agency. Hand money off to accounts, and repairs to maintenance.",
    tools=[read_lease, search_tenants, draft_letter, import_photos],
    handoffs=[accounts, maintenance],
)
