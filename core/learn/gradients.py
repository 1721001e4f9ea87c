"""What the sizes of a stack's gradients say about whether it can learn."""

import pandas as pd

# At a learning rate of 0.1, a gradient under this range needs over 100,000 steps to move weights
# of size 1, and one over it wipes them out in a single step.
USABLE = (1e-4, 1e2)


def verdicts(norms: pd.DataFrame) -> pd.DataFrame:
    """Return each stack's smallest and largest norm, and a verdict, given a column for each stack.

    Their ratio would not do: where the signal dies on its way up, every layer's is equally tiny.
    """
    table = pd.DataFrame({"smallest": norms.min(), "largest": norms.max()})
    faults = zip(table["smallest"] < USABLE[0], table["largest"] > USABLE[1], strict=True)
    words = {
        (False, False): "is usable",
        (True, False): "vanishes",
        (False, True): "explodes",
        (True, True): "vanishes and explodes",
    }
    return table.assign(verdict=[words[fault] for fault in faults])
