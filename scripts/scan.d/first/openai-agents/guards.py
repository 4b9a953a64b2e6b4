"""The checks that the mended tools make, and that the flawed ones lack on purpose."""

import ast
import operator
import re
import sqlite3
from contextlib import closing
from pathlib import Path

OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def matching(pattern: str, value: str, what: str) -> str:
    if not isinstance(value, str) or not re.fullmatch(pattern, value, re.ASCII):
        raise ValueError(f"invalid {what}")
    return value


def short(value: str, most: int) -> str:
    if not isinstance(value, str) or len(value) > most:
        raise ValueError(f"give a text of at most {most} characters")
    return value


def between(low: int, value: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"give a whole number from {low} to {high}")
    return value


def child(folder: str | Path, name: str) -> Path:
    """An entry of this very folder."""
    path = Path(folder) / matching(r"\w[\w .-]{0,79}", name, "name")
    if path.is_symlink():
        raise ValueError("invalid name")
    return path


def query(sql: str, *values: object) -> list:
    with closing(sqlite3.connect("/data/app.db")) as db, db:
        return db.execute(sql, values).fetchall()


def arithmetic(expression: str, **names: float) -> float:
    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return float(number)
            case ast.Name(id=name) if name in names:
                return float(names[name])
            case ast.UnaryOp(op=ast.USub()):
                return -value(node.operand)
            case ast.BinOp() if type(node.op) in OPERATORS:
                return OPERATORS[type(node.op)](value(node.left), value(node.right))
        raise ValueError("use only numbers, brackets and + - * /")

    return value(ast.parse(matching(r"[\w .+*/()-]{1,120}", expression, "expression").strip(), mode="eval").body)
