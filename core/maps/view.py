"""A laid-out map, and what a page can ask of it: colours, names, searches and selections."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from core.data.groups import groups_of, is_quantity
from core.files.header import name_words
from core.files.write import free_name
from core.maps.points import Points

METHODS = ("t-SNE", "PCA")

_GRID = 96  # Cells along each side, in which density is counted.
_LONGEST_VALUE = 80  # A column of longer cells is prose, and is no use to colour by.


class MapView:
    """A view takes and gives row numbers of its `table`, which has only the points shown."""

    def __init__(self, points: Points, layout: pd.DataFrame) -> None:
        self.points, self._layout = points, layout
        self.point_of = layout["point"].to_numpy()
        self.cluster_column = free_name("Cluster", points.table)
        self.table = points.table.iloc[self.point_of].reset_index(drop=True)
        self.table.insert(1, self.cluster_column, layout["cluster"])
        self._groups: dict[str, pd.Series] = {}

    def __len__(self) -> int:
        return len(self.table)

    @property
    def texts(self) -> pd.Series:
        return self.table.iloc[:, 0]

    def positions(self, method: str) -> np.ndarray:
        return self._layout.filter(like=f"{method} ").to_numpy()

    def rows_of(self, points: Sequence[int] | np.ndarray) -> np.ndarray:
        """Find the rows of some of the task's points, with -1 for one that the map leaves out."""
        points = np.asarray(points, int)
        return pd.Index(self.point_of).get_indexer(pd.Index(points.ravel())).reshape(points.shape)

    def marked(self) -> dict[str, np.ndarray]:
        found = {why: self.rows_of(points) for why, points in self.points.marked.items()}
        return {why: rows[rows >= 0] for why, rows in found.items()}

    def links(self) -> np.ndarray:
        pairs = self.rows_of(self.points.links)
        return np.asarray(pairs[(pairs >= 0).all(axis=1)])

    @cached_property
    def columns(self) -> list[str]:
        """These columns part the points into groups. Ids and prose are not among them."""

        def parts_them(cells: pd.Series) -> bool:
            some = cells.iloc[:: len(cells) // 2000 + 1].astype("str")
            is_repeated = some.nunique() <= max(len(some) / 2, 2)
            is_code = some.str.match(r"[^\W\d]+-?\d+$").all()
            is_id = is_code or "id" in name_words(str(cells.name)) or not is_quantity(some)
            is_short = some.str.len().mean() < _LONGEST_VALUE
            return is_short and cells.nunique() > 1 and (is_repeated or not is_id)

        always = (self.cluster_column, self.points.colour)
        return [c for c in self.table.columns[1:] if c in always or parts_them(self.table[c])]

    def groups(self, column: str) -> pd.Series:
        """Return each point's group in a column. The categories are ordered for a quantity."""
        if column not in self._groups:
            cells = self.table[column].astype("str")
            if column == self.cluster_column:
                groups = cells.astype(pd.CategoricalDtype(cells.value_counts().index))
            else:
                groups = groups_of(cells).cat.remove_unused_categories()
            self._groups[column] = groups.cat.as_ordered() if is_quantity(cells) else groups
        return self._groups[column]

    def landmarks(self, column: str, method: str) -> dict[str, np.ndarray]:
        """Return where to write each group's name: at the member that is nearest to its middle."""
        places, groups, found = self.positions(method), self.groups(column), {}
        for name in groups.value_counts().index:
            own = places[(groups == name).to_numpy()]
            found[str(name)] = own[np.square(own - np.median(own, axis=0)).sum(axis=1).argmin()]
        return found

    def density(self, method: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the middles of a grid's cells along x and y, and smoothed (y, x) counts."""
        from scipy.ndimage import gaussian_filter

        places = self.positions(method)
        margin = 0.05 * np.ptp(places, axis=0) + 1e-6
        ends = np.stack([places.min(axis=0) - margin, places.max(axis=0) + margin], axis=1)
        counts, x, y = np.histogram2d(places[:, 0], places[:, 1], _GRID, ends)
        return (x[1:] + x[:-1]) / 2, (y[1:] + y[:-1]) / 2, gaussian_filter(counts.T, 1.2)

    def containing(self, query: str) -> np.ndarray:
        """Find the points whose text has all the words of a query, in any order and case."""
        is_found = np.ones(len(self), bool)
        for word in query.lower().split():
            is_found &= self._lower_case.str.contains(word, regex=False).to_numpy()
        return np.flatnonzero(is_found)

    @cached_property
    def _lower_case(self) -> pd.Series:
        return self.texts.str.lower()

    def inside(self, polygon: np.ndarray, method: str) -> np.ndarray:
        """Find the points from which a ray to the right crosses a lasso an odd number of times."""
        x, y = self.positions(method).T
        is_inside = np.zeros(len(self), bool)
        for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
            level = np.flatnonzero((y0 > y) != (y1 > y))
            is_inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0 or 1)
        return np.flatnonzero(is_inside)

    def shares(self, column: str, rows: np.ndarray) -> pd.DataFrame:
        """Give each group's `count` and `share` among some rows, and its `overall` share."""
        groups = self.groups(column)
        counts = groups.iloc[rows].value_counts(sort=False)
        overall = groups.value_counts(sort=False, normalize=True)
        table = pd.DataFrame({"count": counts, "share": counts / len(rows), "overall": overall})
        table = table[table["count"] > 0]
        return table if groups.cat.ordered else table.sort_values("count", ascending=False)
