"""Fitting and storing the members of a ranker that is built from others, by their keys."""

from collections.abc import Mapping

from core.model import Context, State
from core.tasks.search.catalogue import SEARCH
from core.tasks.search.data import SearchData
from core.tasks.search.model import Ranker
from core.tasks.search.options import SearchOptions


def fit_member(
    key: str, data: SearchData, options: SearchOptions, context: Context, **more: object
) -> Ranker:
    """Fit a ranker of the catalogue, with those of the given options that it has too."""
    spec, given = SEARCH.model(key), dict(options) | more
    shared = {name: value for name, value in given.items() if name in spec.options.model_fields}
    return data.ranker_cache.fit(spec, data, spec.options.parse(shared), context)


def state_of(members: Mapping[str, Ranker]) -> State:
    whole = State({}, {"members": list(members)})
    for key, member in members.items():
        state = member.state() | State({}, {"options": [member.options.model_dump_json()]})
        whole.arrays.update({f"{key}/{name}": array for name, array in state.arrays.items()})
        whole.strings.update({f"{key}/{name}": texts for name, texts in state.strings.items()})
    return whole


def restore_members(whole: State) -> dict[str, Ranker]:
    members = {}
    for key in whole.strings["members"]:
        spec, start = SEARCH.model(key), f"{key}/"
        arrays = {n.removeprefix(start): a for n, a in whole.arrays.items() if n.startswith(start)}
        texts = {n.removeprefix(start): t for n, t in whole.strings.items() if n.startswith(start)}
        options = spec.options.model_validate_json(texts["options"][0])
        members[key] = spec.load().restore(State(arrays, texts), options)
    return members
