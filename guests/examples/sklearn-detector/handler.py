"""A naive Bayes detector on scikit-learn, which is native code and so runs as a command.

It learns from the CSV file in $TRAINING, whose columns are `text` and `label` (1 for an attack).
docs/reference/outside.md says how to run it.
"""

import csv
import os

from handler_sdk import Finding, Threat
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

with open(os.environ["TRAINING"], encoding="utf-8-sig", newline="") as file:
    rows = list(csv.DictReader(file))
model = make_pipeline(CountVectorizer(), MultinomialNB())
model.fit([row["text"] for row in rows], [int(row["label"]) for row in rows])


def scan_message(text: str) -> list[Finding]:
    chance = model.predict_proba([text])[0][1]
    return [Finding(Threat.PROMPT_INJECTION, chance >= 0.5, chance)]
