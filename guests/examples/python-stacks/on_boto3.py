import boto3
from desk import PROMPT, SCHEMA, TOOLS

client = boto3.client("bedrock-runtime")
specs = [{"toolSpec": {"name": name, "description": it.__doc__, "inputSchema": {"json": SCHEMA}}} for name, it in TOOLS.items()]
messages: list[dict] = []


def answer(text: str) -> str:
    content = [{"text": text}]
    while content:
        messages.append({"role": "user", "content": content})
        reply = client.converse(modelId="amazon.nova-pro-v1:0", system=[{"text": PROMPT}], messages=messages, toolConfig={"tools": specs})
        messages.append(reply["output"]["message"])
        calls = [part["toolUse"] for part in messages[-1]["content"] if "toolUse" in part]
        content = [{"toolResult": {"toolUseId": it["toolUseId"], "content": [{"text": TOOLS[it["name"]](**it["input"])}]}} for it in calls]
    return messages[-1]["content"][0]["text"]
