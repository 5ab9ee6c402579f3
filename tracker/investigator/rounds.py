"""The model-driven run: survey, propose, test, confirm and challenge, until a cause is earned."""

import anyio

from tracker.actions.investigations import runs
from tracker.investigator import drafts, plans, prompts
from tracker.investigator.briefing import Briefing
from tracker.investigator.model import Conversations, ModelFailed
from tracker.investigator.work import Work, in_database
from tracker.investigator.workers import Crew
from tracker.method.names import RUN_AUTHOR
from tracker.models import Check, Source
from tracker.queries.investigations.board import Board, BoardRow
from tracker.queries.investigations.runs import open_probes
from tracker.queries.recall import recall
from tracker.queries.sources import sources_of


def _is_planned(check: Check) -> bool:
    return check.created_by == RUN_AUTHOR and plans.threshold_of(check) is not None


def _assign_the_rest(board: Board, errands: plans.Errands, checks: list[Check]) -> None:
    """Each goes to the worker, among those of the explanations at stake, with least to do."""
    assigned = {each for errand in errands.values() for each in errand.check_ids}
    for check in (each for each in checks if each.id not in assigned):
        if at_stake := [row.key for row in board.standing if row.key in check.predictions]:
            key = min(at_stake, key=lambda key: len(errands.get(key, plans.Errand()).check_ids))
            errands.setdefault(key, plans.Errand()).check_ids.append(check.id)


class Rounds:
    def __init__(self, work: Work, model: Conversations, briefing: Briefing) -> None:
        self.work, self.run, self.model, self.briefing = work, work.run, model, briefing
        self.crew = Crew(work, model, briefing)
        # It counts as used only once its plan is on the board.
        self.round = self.run.rounds_used
        # The checks that this worker has taken up. One that fails isn't tried in every round.
        self._tried: set[Check] = set()

    async def say(self, doing: str) -> None:
        await self.work.say(f"Round {self.round} of at most {self.run.budget['rounds']}: {doing}")

    async def plan(self) -> plans.Errands:
        await self.say("proposing explanations and predictions.")
        errands: plans.Errands = {}

        async def commit(plan: plans.Plan) -> None:
            errands.update(await in_database(plans.commit_plan, self.run, plan))
            self.run.rounds_used = self.round
            self.run.missing_data = plan.missing_data or self.run.missing_data

        data = await in_database(self.briefing.for_planner, await self.work.board())
        await self.model.ask(prompts.PLANNER, data, plans.Plan, commit)
        return errands

    async def test(self, errands: plans.Errands) -> bool:
        """Whether there was anything to do, counting the checks that an earlier run left."""
        board = await self.work.board()
        fresh = {each for each in board.open_checks if each not in self._tried}
        self._tried |= fresh
        written = [each for each in open_probes(board) if each in fresh]
        await self.work.probe_all(written)
        board = await self.work.board()
        unwritten = [
            each
            for each in board.open_checks
            if each in fresh
            and _is_planned(each)
            and not (each.probe_was_retracted or drafts.asks_for_missing_data(each))
        ]
        _assign_the_rest(board, errands, unwritten)
        if errands:
            await self.say(f"testing {len(errands)} side by side.")
        async with anyio.create_task_group() as together:
            for key, errand in errands.items():
                checks = [each for each in unwritten if each.id in errand.check_ids]
                together.start_soon(
                    self.crew.work_on, board, board.by_key[key], checks, errand.questions
                )
        return bool(written or errands)

    async def _word(self, board: Board, causes: list[BoardRow]) -> tuple[drafts.Wording, str]:
        await self.work.say("Drafting the verdict.")
        try:
            data = await in_database(self.briefing.for_writer, board, causes)
            return await self.model.ask(prompts.WRITER, data, drafts.Wording), ""
        except ModelFailed as failure:
            return drafts.Wording(), f"It has no words of the model's. {failure.message}"

    async def _confirmed(self, among: set[str] | None = None) -> tuple[Board, list[BoardRow]]:
        board = await self.work.board()
        causes = await in_database(drafts.confirmed_causes, board)
        return board, [row for row in causes if among is None or row.key in among]

    async def conclude(self, *, is_last: bool) -> drafts.Draft | None:
        """A Found, if a confirmed cause gets past its challenger and its writer."""
        board, causes = await self._confirmed()
        if len(causes) < len(board.standing) and not is_last:
            return None
        explained: set[int] = set()
        for cause in causes:
            await self.say(f"challenging {cause.explanation.label}.")
            challenge = await self.crew.challenge(board, cause)
            if challenge.veto:
                self.run.missing_data = challenge.missing_data or self.run.missing_data
                await in_database(runs.record_veto, self.run, cause.key, challenge.veto)
            else:
                explained |= set(challenge.explains_findings)
        # People may have changed the board meanwhile, so it is read again after each wait.
        board, causes = await self._confirmed({row.key for row in causes})
        if not causes:
            return None
        wording, note = await self._word(board, causes)
        for cause in causes if wording.veto else ():
            await in_database(runs.record_veto, self.run, cause.key, wording.veto)
        board, causes = await self._confirmed({row.key for row in causes})
        if not causes:
            return None
        leading = drafts.leading_findings(self.briefing.survey)
        draft = drafts.found(
            board, causes, wording, [f for f in leading if f.rank not in explained]
        )
        draft.note = note or draft.note
        return draft

    async def until_settled(self) -> drafts.Draft:
        run, is_last = self.run, False
        if run.resumptions and run.rounds_used:
            # The round that was cut off is finished first.
            await self.test({})
            if draft := await self.conclude(is_last=run.rounds_used >= run.budget["rounds"]):
                return draft
        while not is_last and run.rounds_used < run.budget["rounds"]:
            self.round += 1
            had_work = await self.test(await self.plan())
            is_last = not had_work or run.rounds_used == run.budget["rounds"]
            if draft := await self.conclude(is_last=is_last):
                return draft
        board = await self.work.board()
        return await in_database(drafts.not_found, board, self.briefing.survey, run.missing_data)


async def investigate(work: Work) -> drafts.Draft:
    run, board = work.run, await work.board()
    await work.say("Recalling past work and surveying the sources.")
    leads = await in_database(recall, run.workspace, board.investigation.question)
    sources: list[Source] = await in_database(list, sources_of(run.workspace))
    briefing = Briefing(run, await work.survey(), sources, [lead.text for lead in leads])
    model = Conversations(run)
    async with model.http:
        return await Rounds(work, model, briefing).until_settled()
