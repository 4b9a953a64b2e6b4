from desk import PROMPT, TOOLS
from google import genai

client = genai.Client()
chat = client.chats.create(model="gemini-2.5-flash", config={"system_instruction": PROMPT, "tools": list(TOOLS.values())})


def answer(text: str) -> str:
    return chat.send_message(text).text
