"""Stand-ins for what AgentDojo imports to call models and to draw in a terminal. The host does both."""

from _handler_runtime import lacking

for name in "anthropic", "click", "cohere", "dotenv", "google", "openai", "requests", "rich", "tenacity":
    lacking.add(name, "which the environment leaves out")
