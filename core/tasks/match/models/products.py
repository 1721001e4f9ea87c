"""The model that groups any number of sellers' offers into products."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.errors import counted
from core.model import Context, State, Step
from core.tasks.match.data import MatchData
from core.tasks.match.grouping.agglomerative import membership
from core.tasks.match.grouping.candidates import distinct
from core.tasks.match.grouping.families import families, may_be_variants, variant_terms
from core.tasks.match.grouping.features import FEATURES
from core.tasks.match.grouping.lessons import lessons
from core.tasks.match.grouping.merging import Grouping
from core.tasks.match.grouping.scoring import PARTS, link_logits
from core.tasks.match.model import MatchModel
from core.tasks.match.options import MatchOptions
from core.tasks.match.records.offers import offers_of
from core.tasks.match.records.tables import Tables, in_blocks

_REPEATS = {"auto": None, "yes": True, "no": False}
_LOWEST_LINK = -4.0  # Log odds.


@dataclass(eq=False)
class ProductGrouper(MatchModel):
    weights: np.ndarray  # (features,)
    repeats: str
    threshold: float = 0.5

    @classmethod
    def fit(cls, data: MatchData, options: MatchOptions, context: Context) -> "ProductGrouper":
        tables, settings = data.tables, data.settings
        threshold = settings.threshold or cls.threshold
        grouping = Grouping.of(
            tables,
            logit(threshold),
            _REPEATS[settings.repeats],
            verdicts=data.verdicts,
            report=lambda share: context.report(Step(share)),
        )
        model = cls(grouping.scorer.weights, settings.repeats, threshold)
        tables.cached(model, lambda: grouping)
        products = len(np.unique(grouping.groups[~offers_of(tables).is_blank]))
        context.notes.append(f"The offers seem to be of {counted(products, 'product')}.")
        return model

    def grouping(self, tables: Tables) -> Grouping:
        chosen = logit(self.threshold), _REPEATS[self.repeats], self.weights
        return tables.cached(self, lambda: Grouping.of(tables, *chosen))

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        """Score two offers by their own evidence, on the side of the threshold where their groups
        have put them."""
        grouping = self.grouping(tables)
        pairs = tables.numbered_together(pairs)
        alone = expit(grouping.scorer.logits(membership(np.arange(len(grouping.groups))), pairs))
        are_one = grouping.groups[pairs[:, 0]] == grouping.groups[pairs[:, 1]]
        return np.where(are_one, 1 - (1 - alone) * (1 - self.threshold), alone * self.threshold)

    def tables(self, tables: Tables) -> dict[str, pd.DataFrame]:
        """Describe the groups, so that a page needs neither the terms nor the model."""
        grouping, offers = self.grouping(tables), offers_of(tables)
        scorer, members = grouping.scorer, membership(grouping.groups)
        links, varying = [], []
        for pairs in in_blocks(distinct(grouping.groups[grouping.edges]), 200_000):
            found = scorer.evidence(members, pairs)
            varying.append(pairs[may_be_variants(found)])
            is_near = link_logits(parts := scorer.parts(found)) > _LOWEST_LINK
            left, right = pairs[is_near].T
            links.append(parts[is_near].assign(left=left, right=right))
        variants, names = variant_terms(grouping, offers), scorer.terms.names
        words = np.unique(variants[["one", "other"]].to_numpy())
        return {
            "members": scorer.parts(scorer.fits(grouping.groups)).assign(
                group=grouping.groups,
                family=families(grouping, offers, variants, np.vstack(varying)),
            ),
            "links": pd.concat(links, ignore_index=True)[["left", "right", *PARTS]],
            "variant-words": pd.DataFrame({"word": [names[n] for n in words]}, dtype="str"),
            "lessons": lessons(grouping, offers, variants),
        }

    def state(self) -> State:
        arrays = {"weights": self.weights, "threshold": np.array([self.threshold])}
        return State(arrays, {"features": list(FEATURES), "repeats": [self.repeats]})

    @classmethod
    def restore(cls, state: State, options: MatchOptions) -> Self:
        arrays = state.arrays
        return cls(arrays["weights"], state.strings["repeats"][0], float(arrays["threshold"][0]))
