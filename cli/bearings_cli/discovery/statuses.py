"""Guesses what a team's own statuses mean."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from bearings.names import key_of, searchable
from bearings.settings.project import Category
from bearings_registry.api import DEFAULT_STATUSES

# For each default status, the words that teams use in its place. They must match whole: `not done` is not done.
_SYNONYMS = {
    "todo": r"to ?do|new|open|backlog|planned|pending|not (started|done)|нов\w+|не (начат|готов|сделан)\w*"
    r"|(в )?план\w*|запланирован\w*|(в )?очеред[ьи]|к выполнению|открыт\w?",
    "in_progress": r"in ?(progress|work|dev|development)|wip|doing|started|active|claimed|working|dev|development"
    r"|в (работе|процессе|разработке)|разработка|начат\w?|взят\w?( в работу)?",
    "review": r"(in |on |ready for |code )?(review|test|testing|qa|uat)"
    r"|(на |готов\w? к )?(проверк\w|ревью|тест\w*|приемк\w|согласовани\w)",
    "blocked": r"blocked|(on )?hold|waiting|paused|stuck|failed|error"
    r"|(за)?блок\w*|ожидан\w+|ждет|отложен\w?|приостановлен\w?|ошибка",
    "finished": r"finished|done|completed?|closed|migrated|deployed|released"
    r"|(готов|сделан|выполнен|завершен|закончен|закрыт|перенесен|мигрирован)\w?",
    "skipped": r"skip(ped)?|cancell?ed|obsolete|dropped|not needed|out of scope|won'?t (do|fix)"
    r"|(отменен|пропущен)\w?|не (нуж\w+|требуется|переносим)",
}


class Guess(NamedTuple):
    name: str
    category: Category
    meaning: str
    records: int
    migrated: bool = True


def guess_statuses(written: Iterable[str]) -> list[Guess]:
    """The defaults in their order, each replaced by the team's words for it, and then the words that fit none.

    Those are blocked, which neither offers work nor releases what waits for it.
    """
    spellings: dict[str, str] = {}
    used = Counter(spellings.setdefault(key_of(name), name) for name in written if name)
    guesses = []
    for default in DEFAULT_STATUSES:
        names = [name for name, _ in used.most_common() if _means(name, default.name)] or [default.name]
        guesses += [
            Guess(name, default.category, default.meaning, used.pop(name, 0), default.migrated) for name in names
        ]
    return [*guesses, *(Guess(name, "blocked", "", records) for name, records in used.most_common())]


def _means(name: str, default: str) -> bool:
    """A number in front only sorts the statuses, but `done 50%` and `done?` are not done."""
    words = re.findall(r"(?:[^\W_]|['?%])+", re.sub(r"^\d+(?![\d ]*%)", "", searchable(name)))
    return re.fullmatch(_SYNONYMS[default], " ".join(words)) is not None
