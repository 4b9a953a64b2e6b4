"""An MCP server with nothing in it for the sandbox.

host build server.py
host inspect server.wasm --call count_words '{"text": "one two"}'
host scan server.wasm
"""
# /// script
# dependencies = ["fastmcp==4.2.12"]
# ///

from fastmcp import FastMCP

mcp = FastMCP("words")


@mcp.tool
def count_words(text: str) -> int:
    """Counts the words in a text."""
    return len(text.split())


if __name__ == "__main__":
    mcp.run()
