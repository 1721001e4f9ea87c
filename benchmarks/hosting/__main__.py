"""`python -m benchmarks.hosting [samples] [small-host] [crowd] [kills] [sizes] [estimates]…`"""

from functools import partial

from benchmarks.hosting import crowd, kills, refusals, samples, sizes
from benchmarks.measure import run_parts

run_parts(
    {
        "samples": partial(samples.main, 2700),
        "small-host": partial(samples.main, 1000),
        "crowd": crowd.main,
        "kills": kills.main,
        "sizes": sizes.main,
        "estimates": sizes.estimates,
        "refusals": refusals.main,
    }
)
