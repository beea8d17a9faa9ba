"""Carries out the edits that a browser asks for: each exactly once, in order, however often it is sent."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.groups import editing
from spsvm_core.groups.editing import History
from spsvm_core.groups.group_set import GroupSet
from spsvm_core.groups.layout import price_of, standing
from spsvm_core.groups.matching import match_names, pasted_names
from spsvm_core.groups.money import amount
from spsvm_core.groups.prices import typed_prices
from spsvm_core.wording import counted, listed, quoted

MAX_REPLIES = 300

# Each edit, and how to describe it: {new} is the group that it made, and the rest are its arguments.
_EDITS: dict[str, tuple[Callable[..., GroupSet], str]] = {
    "create": (editing.create, "Made {new} from {members}"),
    "rename": (editing.rename, "Renamed {group} to {new}"),
    "annotate": (editing.annotate, "Changed the note on {group}"),
    "add": (editing.add_members, "Added {members} to {group}"),
    "move": (editing.move_members, "Moved {members} to {group}"),
    "remove": (editing.remove_members, "Removed {members} from {group}"),
    "ungroup": (editing.ungroup, "Ungrouped {members}"),
    "split": (editing.split, "Split {new} from {group}"),
    "merge": (editing.merge, "Merged {groups}"),
    "dissolve": (editing.dissolve, "Dissolved {groups}"),
    "mark_groups": (editing.mark_groups, "Marked {groups} as {mark}"),
    "mark_columns": (editing.mark_columns, "Marked {members} as {mark}"),
    "forget": (editing.forget, "Forgot {members}"),
    "price": (editing.set_price, "{pricing}"),
    "use_prices": (replace, "Switched prices {enabled}"),
    "switch": (replace, "Switched groups {enabled}"),
    "weigh": (replace, "Changed the weighting by size"),
    "rest": (replace, "Changed the rule for ungrouped columns"),
}


@dataclass(frozen=True)
class Reply:
    text: str
    refused: bool = False
    found: tuple[str, ...] | None = None  # the columns that pasted names matched


@dataclass
class Editor:
    """The groups with their history, and the answers to the requests that made them."""

    history: History
    replies: dict[str, Reply] = field(default_factory=dict)  # by request id, the latest last
    # An edit can be asked for before the browser has seen the rename or merge that came before it.
    successors: dict[str, str] = field(default_factory=dict)

    def serve(
        self, requests: Iterable[Mapping[str, Any]], columns: Sequence[str], offers: Mapping[str, GroupSet]
    ) -> None:
        """A request has an ``id``, an ``action`` and its ``arguments``. "accept" names one of ``offers``."""
        for request in requests:
            if request["id"] not in self.replies:
                before = self.history.present
                try:
                    reply = self._serve(request["action"], dict(request["arguments"]), columns, offers)
                except InputError as error:
                    reply = Reply(str(error), refused=True)
                self._note_successors(before)
                self._reply(request["id"], reply)

    def record(self, description: str, group_set: GroupSet) -> None:
        """An edit that was made elsewhere, such as an import."""
        if group_set != self.history.present:
            self.history.record(description, group_set)
            self._reply(f"{len(self.history.past)}-{id(group_set)}", Reply(f"{description}."))

    def _reply(self, request_id: str, reply: Reply) -> None:
        self.replies.pop(request_id, None)
        self.replies[request_id] = reply
        if len(self.replies) > MAX_REPLIES:
            del self.replies[next(iter(self.replies))]

    def _serve(
        self, action: str, arguments: dict[str, Any], columns: Sequence[str], offers: Mapping[str, GroupSet]
    ) -> Reply:
        history, before = self.history, self.history.present
        if action in ("undo", "redo"):
            edit = history.undo() if action == "undo" else history.redo()
            return Reply(f"{action.title()}ne: {edit}." if edit else f"There is nothing to {action}.")
        if action == "find":
            matches = match_names(pasted_names(arguments["text"], columns), columns, repeats=True)
            found = matches.of(matches.columns)
            text = " ".join([f"Ticked {counted(len(found), 'column')}.", *matches.notes()])
            return Reply(text, refused=bool(matches.unknown), found=found)
        if action == "accept":
            if (offer := offers.get(arguments["offer"])) is None:
                raise InputError("Those groups are no longer on offer, since the table has changed.")
            after = editing.combine(before, offer) if before.groups else editing.combine(offer, before)
            description = f"Added {counted(len(after.groups) - len(before.groups), 'group')}"
        else:
            if "group" in arguments:
                arguments["group"] = self.present_name(arguments["group"])
            if "groups" in arguments:
                arguments["groups"] = [self.present_name(name) for name in arguments["groups"]]
            if action == "price":
                text, first = arguments.pop("text").strip(), _priced_names(arguments)[0]
                arguments["price"] = typed_prices([(first, text)])[0] if text else None
            edit_function, wording = _EDITS[action]
            after = edit_function(before, **arguments)
            description = _described(wording, arguments, set(after.names).difference(before.names))
        history.record(description, after)
        if after == before:
            return Reply("That changed nothing.")
        unmarked = [] if action.startswith("mark_") else _lost_marks(before, after, columns)
        repriced = _price_notes(action, before, arguments.get("groups", ()))
        return Reply(" ".join([f"{description}.", *unmarked, *repriced]))

    def present_name(self, name: str) -> str:
        """What the group that was called ``name`` is called now."""
        names, seen = set(self.history.present.names), set()
        while name not in names and name in self.successors and name not in seen:
            seen.add(name)
            name = self.successors[name]
        return name

    def _note_successors(self, before: GroupSet) -> None:
        present = self.history.present
        remaining, earlier = set(present.names), set(before.names)
        new = [group for group in present.groups if group.name not in earlier]
        for group in before.groups:
            if group.name not in remaining:
                self.successors.pop(group.name, None)
                if len(new) == 1 and set(new[0].members).issuperset(group.members):
                    self.successors[group.name] = new[0].name


def _lost_marks(before: GroupSet, after: GroupSet, columns: Sequence[str]) -> list[str]:
    """Sentences on the columns that an edit freed by taking them out of a marked group."""
    old, new = (standing(replace(group_set, ungrouped="alone"), columns) for group_set in (before, after))
    lost = {"excluded": old.left_out - new.left_out, "always kept": old.kept - new.kept}
    return [
        f"{listed(sorted(names), 3)} {'are' if len(names) > 1 else 'is'} no longer {mark}."
        for mark, names in lost.items()
        if names
    ]


def _price_notes(action: str, before: GroupSet, names: Sequence[str]) -> list[str]:
    """What merging or dissolving did to groups' own prices, if that is not plain."""
    groups = [group for group in before.groups if group.name in names]
    priced = [group.name for group in groups if group.price is not None]
    unpriced = [group.name for group in groups if price_of(before)(group.name, group.members) is None]
    if priced and action == "dissolve":
        return [f"The price of {listed(priced, 3)} went too."]
    if priced and unpriced and action == "merge":
        return [f"Check its price, which holds nothing for {listed(unpriced, 3)}."]
    return []


def _priced_names(arguments: dict[str, Any]) -> list[str]:
    return [*arguments.get("groups", ()), *arguments.get("members", ())] or [""]


def _described(wording: str, arguments: dict[str, Any], new_names: set[str]) -> str:
    def few(key: str, noun: str) -> str:
        names = arguments.get(key, ())
        return listed(names) if len(names) == 1 else counted(len(names), noun)

    priced, price = listed(_priced_names(arguments), 2), arguments.get("price")
    return wording.format(
        pricing=f"Removed the price of {priced}" if price is None else f"Priced {priced} at {amount(price)}",
        new=listed(new_names),
        group=quoted(arguments.get("group")),
        members=few("members", "column"),
        groups=few("groups", "group"),
        mark={"keep": "always kept", "exclude": "excluded"}.get(arguments.get("mark", ""), "free"),
        enabled="on" if arguments.get("enabled") or arguments.get("use_prices") else "off",
    )
