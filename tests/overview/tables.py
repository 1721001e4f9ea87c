"""Small tables whose figures can be worked out by hand."""

import datetime
from pathlib import Path

import pandas as pd

SAMPLES = Path(__file__).parents[2] / "core/samples/data"


def tickets():
    """These are 600 tickets, five a day from 1 January 2024, with two possible labels."""
    frame = pd.read_csv(SAMPLES / "tickets.csv").rename(columns={"text": "message"})
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(n // 5) for n in range(len(frame))]
    return frame.assign(
        channel=["phone" if n % 3 else "email" for n in range(len(frame))],
        opened=days,
        refund=[n / 4 if n % 2 else None for n in range(len(frame))],
    )


def saved(folder, name, frame):
    path = folder / name
    (frame.to_excel if path.suffix == ".xlsx" else frame.to_csv)(path, index=False)
    return path
