"""Who is who: the names that work comes under, and the rows of the instructor's gradebook."""

from collections import defaultdict
from collections.abc import Sequence

from dp_course.classroom.exports import Learner, Owner
from dp_course.files import words


def name_key(name: str) -> tuple[str, ...]:
    """The same for "Ada Lovelace", "ada_lovelace" and "ADA  LOVELACE"."""
    return tuple(words(name.casefold())) or (name,)


def joined_name(name: str) -> str:
    return "".join(name_key(name))


class Roster:
    """Finds whose row a submission belongs in. It never guesses between two."""

    def __init__(self, platform: str = "", learners: Sequence[Learner] = ()) -> None:
        self.platform, self.learners = platform, learners
        self.by_id: dict[str, list[Learner]] = defaultdict(list)
        self.by_name: dict[tuple[str, ...], list[Learner]] = defaultdict(list)
        for learner in learners:
            self.by_id[learner.owner.id].append(learner)
            last, _, first = learner.owner.name.partition(",")
            users = [login.partition("@")[0] for login in learner.logins]
            names = [learner.owner.name, f"{first} {last}", *learner.logins, *users]
            for key in {name_key(name) for name in names if name.strip()}:
                self.by_name[key].append(learner)

    def named(self, name: str) -> list[Learner]:
        return self.by_name.get(name_key(name), [])

    def find(self, owner: Owner) -> list[Learner]:
        if not owner.platform or owner.platform != self.platform:
            return self.named(owner.name)
        found = self.by_id.get(owner.id, [])
        if self.platform == "canvas":
            return found
        # Moodle puts a group's number in the same place, so the name must agree too.
        name = joined_name(owner.name)
        return [
            learner
            for learner in found
            if name + owner.id == joined_name(learner.logins[0])  # anonymous marking
            or name.endswith(joined_name(learner.owner.name))
        ]

    def listed(self, owner: Owner) -> Owner:
        """As the gradebook has them, if it does. Canvas's download has only "kingada"."""
        return rows[0].owner if len(rows := self.find(owner)) == 1 else owner

    def person(self, owner: Owner) -> tuple[str, tuple[str, ...]]:
        """A key that is the same for all of one learner's submissions."""
        listed = self.listed(owner)
        return listed.id, name_key(listed.name)
