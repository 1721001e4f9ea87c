"""The corpus task and its one model, as data."""

from typing import TYPE_CHECKING

from core.tasks.corpus.options import ContextOptions, ReadingSettings
from core.tasks.spec import ModelSpec, TaskSpec

if TYPE_CHECKING:
    from core.tasks.corpus.model import ContextModel

CORPUS: "TaskSpec[ReadingSettings, ContextOptions, ContextModel]" = TaskSpec(
    key="corpus",
    title="Corpus",
    summary="See what sets groups of texts apart and how words change, with every use to cite.",
    files_help="Give documents: files, a folder, a ZIP, or a table with columns such as year.",
    scores_help="Nothing is held out, since the tables describe the texts themselves.",
    settings=ReadingSettings,
    metrics=(),
    ranked_by=(),
    implementation="core.tasks.corpus.task:CorpusTask",
    results="core.tasks.corpus.results:CorpusResults",
    bytes_per_unit=90,
    models=(
        ModelSpec(
            key="contexts",
            title="Counts and contexts",
            summary="Counts every word and phrase, and learns a vector for any few uses of one.",
            paper="Khodak et al. 2018",
            how_it_works=r"""
**What sets a side apart.** A term with $y_i$ uses in the $n_i$ words of side $i$ gets $\alpha_i$
more, as if a tenth of that side's length were added in the manner of both (Monroe et al. 2008):

$$\delta = \log \frac{y_1 + \alpha_1}{1.1\, n_1 - y_1 - \alpha_1}
- \log \frac{y_2 + \alpha_2}{1.1\, n_2 - y_2 - \alpha_2}, \qquad
z = \delta \Big/ \sqrt{\frac{1}{y_1 + \alpha_1} + \frac{1}{y_2 + \alpha_2}}$$

That ranks the terms. One is beyond chance only if dealing whole documents to the two sides at
random would seldom give it such a lead, allowing for the thousands of terms that were tried.

**A word in one period.** The whole corpus gives each word a vector $v$. One matrix $A$ is fitted so
that a word's mean context predicts its own vector. The same sum over one period's uses $U$ then
gives its vector there, however few they are:

$$v_U = A\, \frac{1}{|U|} \sum_{u \in U}\ \sum_{w \text{ near } u} v_w$$

**Words that moved.** Each document gives a word its mean context. With $W$ the mean product of two
documents of one side, and $B$ that of two from different sides, the word has moved by
$(W - B) / W$.
""",
            options=ContextOptions,
            implementation="core.tasks.corpus.model:ContextModel",
            units_per_second=3e5,
        ),
    ),
)
