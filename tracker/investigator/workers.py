"""The roles that may look: one worker for each explanation, and the challenger."""

from tracker.actions.investigations import runs
from tracker.investigator import plans, prompts, reports
from tracker.investigator.briefing import Briefing
from tracker.investigator.drafts import NO_DATA
from tracker.investigator.model import AskedLook, Conversations, UnusableAnswer, is_mendable
from tracker.investigator.work import Work, in_database
from tracker.method.errors import Refusal
from tracker.method.probes import NewLook
from tracker.models import Check, Look
from tracker.queries.investigations.board import Board, BoardRow

# Turns in which a model may go on asking for looks that it doesn't have.
_PATIENCE = 3


class Looks:
    """One conversation's only tool, and its budget."""

    def __init__(self, work: Work) -> None:
        self.work, self.asked = work, 0
        self.taken: dict[int, Look] = {}

    async def take(self, asked: AskedLook, turn: int) -> str:
        self.asked += 1
        if turn > prompts.TURNS + _PATIENCE:
            raise UnusableAnswer("The model went on looking, and gave no answer.")
        if self.asked > prompts.LOOKS or turn > prompts.TURNS:
            return "You have no looks left. Give your answer."
        look = await self.work.look(asked.source, NewLook.model_validate(dict(asked)))
        self.taken[look.number] = look
        return f"Look {look.number}:\n{look.answer}"


class Crew:
    def __init__(self, work: Work, model: Conversations, briefing: Briefing) -> None:
        self.work, self.run, self.model, self.briefing = work, work.run, model, briefing

    async def _measure(self, check: Check, answer: reports.CheckProbe) -> str | None:
        """Why it gave no number, if it didn't."""
        if not answer.probe:
            reason = f"{NO_DATA}{answer.cannot or 'its worker found nothing to measure.'}"
            current = next((c for c in (await self.work.board()).checks if c.id == check.id), check)
            await in_database(runs.record_probe, self.run, current, reason)
            return None
        return await self.work.probe(
            await in_database(plans.commit_probe, self.run, check, answer.probe)
        )

    async def work_on(
        self, board: Board, row: BoardRow, checks: list[Check], questions: list[str]
    ) -> None:
        """It may mend a probe that gave no number, and no other."""
        looks, waiting = Looks(self.work), {check.number: check for check in checks}
        tried: set[int] = set()

        async def accept(report: reports.Report) -> None:
            reports.check_surprises(report.surprises, looks.taken)
            await in_database(reports.record_surprises, self.run, report.surprises, looks.taken)
            failures = dict.fromkeys(waiting, "It needs a probe, or a reason.")
            for answer in (each for each in report.probes if each.check in waiting):
                try:
                    failure = await self._measure(waiting[answer.check], answer)
                    tried.add(answer.check)
                except Refusal as refusal:
                    if not is_mendable(refusal):
                        raise
                    failure = refusal.message
                if failure:
                    failures[answer.check] = failure
                else:
                    del waiting[answer.check], failures[answer.check]
            if failures:
                told = " ".join(f"Check {number}: {why}" for number, why in failures.items())
                raise Refusal(f"{told} All else is recorded, so send only these again.")

        data = self.briefing.for_worker(board, row, checks, questions)
        try:
            await self.model.ask(prompts.WORKER, data, reports.Report, accept, looks.take)
        except UnusableAnswer:
            for check in (each for number, each in waiting.items() if number not in tried):
                await in_database(
                    runs.record_probe, self.run, check, "The model wrote no usable probe."
                )

    async def challenge(self, board: Board, cause: BoardRow) -> reports.Challenge:
        looks = Looks(self.work)

        async def accept(challenge: reports.Challenge) -> None:
            reports.check_surprises(challenge.surprises, looks.taken)

        data = await in_database(self.briefing.for_challenger, board, cause)
        challenge = await self.model.ask(
            prompts.CHALLENGER, data, reports.Challenge, accept, looks.take
        )
        await in_database(reports.record_surprises, self.run, challenge.surprises, looks.taken)
        return challenge
