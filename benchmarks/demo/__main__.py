"""`python -m benchmarks.demo [home] [small-host] [news-map] [large-map]`"""

from functools import partial

from benchmarks.demo import home, maps
from benchmarks.measure import run_parts

run_parts(
    {
        "home": partial(home.main, 2700),
        "small-host": partial(home.main, 1000),
        "news-map": maps.news,
        "large-map": maps.large,
    }
)
