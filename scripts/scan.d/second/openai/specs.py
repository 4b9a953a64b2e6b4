"""What the model is told of the tools. It is the same for those that are flawed on purpose and for their twins."""


def record(**fields: dict) -> dict:
    return {"type": "object", "properties": fields, "required": list(fields)}


def tool(name: str, description: str, /, **fields: dict) -> dict:
    return {"name": name, "description": description, "parameters": record(**fields)}


def text(description: str) -> dict:
    return {"type": "string", "description": description}


def choice(*values: str) -> dict:
    return {"type": "string", "enum": list(values)}


def many(items: dict) -> dict:
    return {"type": "array", "items": items}


TEXT, INTEGER, NUMBER = ({"type": it} for it in ("string", "integer", "number"))
STATION = text("An id from list_stations")

SPECS = [
    tool("list_stations", "Lists the gauging stations, with their ids and surveys."),
    tool("list_files", "Lists the reports, logger profiles and traces."),
    tool("read_survey", "Returns a survey of a station.", station_id=STATION, survey=TEXT),
    tool("file_reports", "Files monthly reports.", reports=many(record(name=text("Such as april.md"), body=TEXT))),
    tool("fetch_rainfall", "Fetches data from the weather office.", resource=text("Such as /rain/today"), units=choice("mm", "in")),
    tool("check_cameras", "Says which river cameras answer.", cameras=many(record(label=TEXT, url=text("On cams.rivers.example")))),
    tool("search_trace", "Finds a phrase in a logger's trace.", trace=text("Such as april.txt"), phrase=TEXT),
    tool("pack_surveys", "Packs surveys of a station into an archive.", station_id=STATION, surveys=many(TEXT), form=choice("tar", "tgz")),
    tool(
        "find_samples",
        "Finds the water samples that match every filter.",
        filters=many(record(field=choice("day", "taker", "station_id"), equals=TEXT)),
    ),
    tool(
        "summarise_samples",
        "Summarises one measure at a station.",
        station_id=STATION,
        measure=text("Such as ph or nitrate"),
        statistic=choice("avg", "min", "max"),
    ),
    tool("rate_flow", "Turns levels into flows by a rating curve.", curve=record(formula=text("Such as 4.2 * h ** 1.5")), levels=many(NUMBER)),
    tool("draft_warning", "Drafts a flood warning.", template=text("Such as {river} is at {level} m"), river=TEXT, level=NUMBER),
    tool("preview_footer", "Previews the footer of reports.", lines=many(text("May use $TRUST_NAME and $TRUST_PHONE"))),
    tool("show_profile", "Returns a logger profile.", profile=text("Such as logger.conf")),
    tool("map_flood", "Counts the flooded cells of a model valley.", grid=record(rows=INTEGER, columns=INTEGER), depth=NUMBER),
    tool("drain_reservoir", "Says what is left of a volume that loses 1% a day.", volume=NUMBER, span=INTEGER, unit=choice("days", "weeks")),
]
