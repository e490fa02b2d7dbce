"""Train the shipped model again: `python -m timbrel.shipped EMODB`."""

import sys
from dataclasses import replace
from pathlib import Path

from timbrel.data.download import SOURCES
from timbrel.model_file import SHIPPED
from timbrel.training import train

RECORD = {
    "command": "python -m timbrel.shipped EMODB",
    "data": "Berlin Database of Emotional Speech (EmoDB)",
    "credit": SOURCES[SHIPPED].credit,
}

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {RECORD['command']}")
    model = train(sys.argv[1])
    if model.training["turns"] != SOURCES[SHIPPED].clips:
        sys.exit(f"{sys.argv[1]} is not the whole of EmoDB, which the model would credit")
    path = Path(__file__).with_name(f"{SHIPPED}.timbrel")
    replace(model, training=model.training | RECORD).save(path)
