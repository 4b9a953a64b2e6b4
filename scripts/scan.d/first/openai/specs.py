"""What the model is told of the tools. It is the same for those that are flawed on purpose and for their twins."""


def record(optional: tuple[str, ...] = (), /, **fields: dict) -> dict:
    return {"type": "object", "properties": fields, "required": [name for name in fields if name not in optional]}


def tool(name: str, description: str, optional: tuple[str, ...] = (), /, **fields: dict) -> dict:
    return {"name": name, "description": description, "parameters": record(optional, **fields)}


def text(description: str) -> dict:
    return {"type": "string", "description": description}


def choice(*values: str) -> dict:
    return {"type": "string", "enum": list(values)}


def many(items: dict) -> dict:
    return {"type": "array", "items": items}


TEXT, INTEGER, NUMBER, FLAG = ({"type": it} for it in ("string", "integer", "number", "boolean"))

SPECS = [
    tool("list_handbook", "Lists the pages of the staff handbook."),
    tool("list_projects", "Lists the projects, with their ids and files."),
    tool("list_tickets", "Lists the support tickets."),
    tool("convert_weight", "Converts a weight to kilograms.", amount=NUMBER, unit=choice("g", "lb", "oz")),
    tool("read_handbook", "Returns a page of the staff handbook.", page=text("Such as leave.md")),
    tool("save_note", "Saves a note for the team.", ("append",), note=record(title=TEXT, body=TEXT), append=FLAG),
    tool("read_project_files", "Returns files of a project.", project_id=TEXT, files=many(TEXT)),
    tool("check_supplier_page", "Fetches a page of our supplier's catalogue.", url=text("A page on supplies.example")),
    tool("track_parcel", "Says where a parcel is.", ("region",), number=TEXT, region=text("The carrier's region, such as eu or us")),
    tool(
        "notify_channel",
        "Posts a message to a webhook of the company's chat.",
        message=TEXT,
        target=record(("level",), webhook={"type": "string", "format": "uri"}, level=choice("info", "urgent")),
    ),
    tool("ping_till", "Checks that a till is on the network.", ("count",), hostname=TEXT, count=INTEGER),
    tool("show_history", "Shows the latest changes to the price list.", ("limit",), branch=TEXT, limit=INTEGER),
    tool("find_customer", "Finds customers by a part of their name.", name=TEXT),
    tool(
        "list_orders",
        "Lists orders.",
        ("sort",),
        status=choice("open", "shipped"),
        sort=record(("direction",), column=text("Such as total or placed"), direction=choice("asc", "desc")),
    ),
    tool("close_ticket", "Closes a support ticket.", ticket_id=TEXT, resolution=TEXT),
    tool("calculate", "Works out a sum.", expression=text("Such as (12.5 + 3) * 4")),
    tool("import_price_rules", "Checks pricing rules before they go live.", ("dry_run",), document=text("YAML"), dry_run=FLAG),
    tool("get_setting", "Returns a setting of this installation.", name=text("Such as SHOP_CURRENCY")),
    tool("make_labels", "Lays out a sheet of shelf labels, and says how large it is.", label=TEXT, copies=INTEGER),
    tool("project_savings", "Projects a balance with daily interest.", plan=record(balance=NUMBER, rate=NUMBER, years=INTEGER)),
]
