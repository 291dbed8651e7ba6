"""The words that run over a tuple, as quantities that are brought up to date entry by entry."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial, reduce

from ..argument import announce
from ..errors import Undefined
from ..expressions import extreme, in_increasing_order
from ..formulas import whole_power
from ..scopes import Scope
from ..terms import Term, unwrapped
from ..values import NotKept, Value, as_condition, as_sequence, as_whole, equal
from .network import Node, Polynomial, add, by_order, multiply
from .unrolling import Entries, Entry, Frame, Partial, Rule, Unroller, connected, identity, is_known, quotient

Combine = Callable[[Unroller, "Partial | None", Sequence[Entry]], Partial]
"""From the value on the earlier entries, if there are any, and the later entries."""


class _NotListed(Exception):
    """The collection is one node, so its entries are not known one by one."""


def _members(collection: Partial) -> Entries:
    if isinstance(collection, Entries):
        return collection
    if not is_known(collection):
        raise _NotListed
    return Entries.of(as_sequence(collection))


def _comprehension(unroller: Unroller, frame: Frame, term: Term, members: Sequence[Entry], *, seals: bool) -> Entries:
    """With `seals`, each entry has the faults of its own checks."""
    name, _, condition, body = term.args
    found: list[Entry] = []
    is_ordered = True
    announce(10 * len(members))
    for member in members:
        inner = frame.with_values([(name, member.value)])
        times, passes = member.times, unroller.sealed(inner, condition)
        if not is_known(passes):
            kept = unroller.choice(unroller.condition(passes), unroller.times(member), 0)
            times = unroller.where_present(member, kept, 0)
        elif not as_condition(passes):
            continue
        if body.op != "each":
            unroll = unroller.sealed if seals or times else unroller.unroll
            found.append(Entry(unroll(inner, body), times))
            continue
        collection = _members(unroller.unroll(inner, body.args[1]))
        repeated = [_within(unroller, times, entry) for entry in collection.listed]
        nested = _comprehension(unroller, inner, body, repeated, seals=seals)
        found += nested.listed
        is_ordered = is_ordered and collection.is_ordered and nested.is_ordered and member.times is None
        unroller.checked(times or 0)
    return Entries(found, len(found) if all(entry.times is None for entry in found) else None, is_ordered)


def _within(unroller: Unroller, times: Node | None, entry: Entry) -> Entry:
    if times is None or entry.times is None:
        return Entry(entry.value, times or entry.times)
    return Entry(entry.value, unroller.network.apply(multiply, times, entry.times))


def _checked(unroller: Unroller, entries: Sequence[Entry]) -> None:
    for entry in entries:
        is_plain = entry.times is None
        unroller.checked(entry.value if is_plain else unroller.where_present(entry, entry.value, 0))


def _tuple(unroller: Unroller, frame: Frame, term: Term) -> Entries:
    """The entries of a comprehension, or of any other collection."""
    if term.op != "each":
        return _members(unroller.unroll(frame, term))
    collection = _members(unroller.unroll(frame, term.args[1]))
    found = _comprehension(unroller, frame, term, collection.listed, seals=False)
    _checked(unroller, found.listed)
    keeps_all = unwrapped(term.args[2]).op == "true" and term.args[3].op != "each"
    length = collection.length if keeps_all else found.length
    return replace(found, length=length, is_ordered=found.is_ordered and collection.is_ordered)


def _folded(unroller: Unroller, frame: Frame, source: Term, key: Hashable, combine: Combine) -> Partial:
    """Over a comprehension or a collection. On the draws so far, it goes on from its value before the last draw."""
    is_comprehension = source.op == "each"
    whole = unroller.unroll(frame, source.args[1] if is_comprehension else source)
    collection = _members(whole)
    if is_comprehension:
        key = key, *(unroller.situation(frame, part, source.args[:1]) for part in source.args[2:]), source
    is_lazy = combine in (_all, _any)

    def unroll() -> Partial:
        earlier = _before_last_draw(unroller, key, collection)
        later = replace(collection, listed=collection.listed if earlier is None else collection.listed[-1:])
        if is_comprehension:
            later = _comprehension(unroller, frame, source, later.listed, seals=is_lazy or bool(collection.previous))
        if is_lazy and not (collection.is_ordered and later.is_ordered):
            # Which entries are reached depends on the order, so each must have a value.
            for entry in later.listed:
                unroller.checked(unroller.where_present(entry, unroller.condition(entry.value), 0))
        return combine(unroller, earlier, later.listed)

    outer, unroller.expands = unroller.expands, combine is _total
    try:
        return unroller.remembered((key, identity(whole)), unroll)
    finally:
        unroller.expands = outer


def _before_last_draw(unroller: Unroller, key: Hashable, draws: Entries) -> Partial | None:
    return unroller.recalled((key, draws.previous)) if (key, draws.previous) in unroller.memory else None


def _total(unroller: Unroller, earlier: Partial | None, entries: Sequence[Entry]) -> Partial:
    def summand(entry: Entry) -> Polynomial:
        if entry.times is None:
            return unroller.polynomial(entry.value)
        is_sure = is_known(entry.value) and not isinstance(entry.value, str | tuple)
        value = entry.value if is_sure else unroller.where_present(entry, entry.value, 0)
        return unroller.polynomial(value).times(unroller.polynomial(entry.times))

    found = unroller.node(Polynomial(each for entry in entries for each in summand(entry).terms.items()))
    if earlier is not None:
        found = unroller.network.apply(add, unroller.node(earlier), found)
    return unroller.polynomial(found)


def _in_turn(unroller: Unroller, step: Callable[..., Value], start: Partial, entries: Sequence[Entry]) -> Node:
    """For a function that does not depend on the order. `step` takes the value so far, an entry and its times."""
    pairs = [(unroller.where_present(entry, entry.value, 0), unroller.times(entry)) for entry in entries]
    pairs.sort(key=lambda pair: max(map(by_order, pair)))
    return reduce(lambda found, pair: unroller.network.apply(step, found, *pair), pairs, unroller.node(start))


def _product(unroller: Unroller, earlier: Partial | None, entries: Sequence[Entry]) -> Partial:
    network = unroller.network

    def factor(entry: Entry) -> Node:
        base = network.number(unroller.where_present(entry, entry.value, 1))
        return base if entry.times is None else network.apply(whole_power, base, network.number(entry.times))

    start = unroller.node(1 if earlier is None else earlier)
    return reduce(partial(network.apply, multiply), sorted(map(factor, entries), key=by_order), start)


def _least(found: tuple[Value, ...], entry: Value, times: int) -> Value:
    """A tuple with the least entry so far, which is empty at first."""
    return (extreme([*found, entry], -1),) if times else found


def _greatest(found: tuple[Value, ...], entry: Value, times: int) -> Value:
    return (extreme([*found, entry], 1),) if times else found


def _inserted(found: tuple[Value, ...], entry: Value, times: int) -> Value:
    return in_increasing_order([*found, *[entry] * times])


def _gathered(
    step: Callable[..., Value], unroller: Unroller, earlier: Partial | None, more: Sequence[Entry]
) -> Partial:
    return _in_turn(unroller, step, () if earlier is None else earlier, more)


def _quantified(is_any: bool, unroller: Unroller, earlier: Partial | None, entries: Sequence[Entry]) -> Partial:
    found = unroller.node(not is_any if earlier is None else earlier)
    for entry in entries:
        found = connected(unroller, found, unroller.where_present(entry, entry.value, not is_any), is_any)
    return found


_all, _any = partial(_quantified, False), partial(_quantified, True)


def _extreme(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    combine = partial(_gathered, _least if term.op == "min" else _greatest)
    if len(term.args) > 1:
        found = combine(unroller, None, Entries.of([unroller.unroll(frame, arg) for arg in term.args]).listed)
    else:
        found = _folded(unroller, frame, term.args[0], term.op, combine)
    return unroller.network.apply(_only, unroller.node(found))


def _only(found: tuple[Value, ...]) -> Value:
    return extreme(list(found), 1)


def _length(unroller: Unroller, entries: Entries) -> Partial:
    if entries.length is not None:
        return entries.length
    return _total(unroller, None, [Entry(1, entry.times) for entry in entries.listed])


def _mean(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    total = _folded(unroller, frame, term.args[0], "sum", _total)
    length, _ = unroller.with_checks(lambda: _length(unroller, _tuple(unroller, frame, term.args[0])))
    return quotient(unroller, total, length)


def _matches(unroller: Unroller, value: Partial, entries: Sequence[Entry]) -> list[Entry]:
    def is_equal(entry: Partial) -> Partial:
        if is_known(entry) and is_known(value):
            return equal(entry, value)
        return unroller.network.apply(equal, unroller.node(entry), unroller.node(value))

    return [Entry(is_equal(entry.value), entry.times) for entry in entries]


def _count(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    value = unroller.checked(unroller.unroll(frame, term.args[1]))

    def combine(_: Unroller, earlier: Partial | None, entries: Sequence[Entry]) -> Partial:
        return _total(unroller, earlier, _matches(unroller, value, entries))

    return _folded(unroller, frame, term.args[0], ("count", identity(value)), combine)


def _membership(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    value, collection = (unroller.unroll(frame, arg) for arg in term.args)
    if not isinstance(collection, Entries):
        return unroller.word(frame, term, value, collection)
    matches = _matches(unroller, unroller.checked(value), collection.listed)
    if not collection.is_ordered:
        _checked(unroller, matches)
    return _any(unroller, None, [entry for entry in matches if entry.value is not False])


def _sorted(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    """Known values with their counts are put in order at once."""
    entries = _tuple(unroller, frame, term.args[0])
    values = [entry.value for entry in entries.listed if is_known(entry.value)]
    if len(values) < len(entries.listed):
        return _folded(unroller, frame, term.args[0], "sorted", partial(_gathered, _inserted))
    in_order = dict.fromkeys(map(identity, in_increasing_order(values)))
    listed = [entry for key in in_order for entry in entries.listed if identity(entry.value) == key]
    return Entries(listed, entries.length)


def _index(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    collection, key = (unroller.unroll(frame, arg) for arg in term.args)
    if not isinstance(collection, Entries) or not is_known(key):
        return unroller.word(frame, term, collection, key)
    if not collection.is_ordered:
        raise NotKept("path")
    position = as_whole(key, 1)
    if collection.previous or collection.is_plain:
        if position > len(collection.listed):
            raise Undefined(f"a tuple of length {len(collection.listed)} has no entry {position}")
        return collection.listed[position - 1].value
    found = unroller.network.constant(position)
    for entry in collection.listed:
        value = unroller.where_present(entry, entry.value, 0)
        found = unroller.network.apply(_passed, found, value, unroller.times(entry))
    return unroller.network.apply(_reached, found)


def _passed(found: int | tuple[Value], entry: Value, times: int) -> Value:
    """How many entries there are still to go, or a tuple with the one that has been reached."""
    if isinstance(found, tuple):
        return found
    return (entry,) if found <= times else found - times


def _reached(found: int | tuple[Value]) -> Value:
    if not isinstance(found, tuple):
        raise Undefined("a tuple is too short for an index")
    return found[0]


def state_after(unroller: Unroller, frame: Frame, draws: Entries, start: Partial, update: Term) -> Partial:
    """The state of a process after these draws."""
    key = "state", identity(start), unroller.situation(frame, unwrapped(update))

    def unroll() -> Partial:
        state = _before_last_draw(unroller, key, draws)
        later = draws.listed if state is None else draws.listed[-1:]
        state = unroller.outcome(start) if state is None else state
        for entry in later:
            draw = entry.value if draws.previous else unroller.outcome(entry.value)
            state = unroller.outcome(unroller.unroll(*unroller.call(frame, update, state, draw)))
        return state

    return unroller.remembered((key, draws), unroll)


def _state(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    draws, start = (unroller.unroll(frame, arg) for arg in term.args[:2])
    if not isinstance(draws, Entries) or not draws.is_plain:
        raise _NotListed
    return state_after(unroller, frame, draws, start, term.args[2])


def _stops(unroller: Unroller, frame: Frame, term: Term) -> Partial:
    draws = unroller.unroll(frame, term.args[0])
    return isinstance(draws, Entries) or unroller.word(frame, term, draws)


def _or_opaque(rule: Rule) -> Rule:
    def unroll(unroller: Unroller, frame: Frame, term: Term) -> Partial:
        try:
            return rule(unroller, frame, term)
        except _NotListed:
            return unroller.opaque(frame, term, Scope.value)

    return unroll


def _over_entries(combine: Combine) -> Rule:
    return lambda unroller, frame, term: _folded(unroller, frame, term.args[0], term.op, combine)


_RULES: dict[str, Rule] = {
    "sum": _over_entries(_total),
    "product": _over_entries(_product),
    "all": _over_entries(_all),
    "any": _over_entries(_any),
    "min": _extreme,
    "max": _extreme,
    "mean": _mean,
    "count": _count,
    "in": _membership,
    "sorted": _sorted,
    "index": _index,
    "state": _state,
    "stops": _stops,
    "each": _tuple,
    "tuple": lambda unroller, frame, term: _tuple(unroller, frame, term.args[0]),
    "len": lambda unroller, frame, term: _length(unroller, _tuple(unroller, frame, term.args[0])),
}
RULES = {op: _or_opaque(rule) for op, rule in _RULES.items()}
