"""The model-driven run: recall, propose, test, and again until one explanation has earned it."""

from typing import Any

import anyio

from tracker.actions.investigations import runs
from tracker.investigator import plans, prompts, sources
from tracker.investigator.drafts import Draft, Wording, by_the_rules, in_words
from tracker.investigator.model import Conversations, ModelFailed, UnusableAnswer
from tracker.investigator.sources.base import CouldNotCheck
from tracker.investigator.work import Work, at_source, on_record
from tracker.method.probes import Probe
from tracker.models import Check, Source
from tracker.queries.investigations.board import Board
from tracker.queries.investigations.runs import earned_causes, open_probes
from tracker.queries.recall import recall
from tracker.queries.sources import sources_of


async def _survey(work: Work) -> list[dict[str, Any]]:
    granted: list[Source] = await on_record(list, sources_of(work.run.workspace))
    contents = {}

    async def look(source: Source) -> None:
        try:
            contents[source] = await at_source(sources.describe, source)
        except CouldNotCheck as failure:
            contents[source] = failure.reason

    async with anyio.create_task_group() as together:
        for source in granted:
            together.start_soon(look, source)
    shown = ("name", "kind", "description", "query_help")
    return [{**{n: getattr(each, n) for n in shown}, "holds": contents[each]} for each in granted]


class Rounds:
    def __init__(self, work: Work, model: Conversations, survey: list[dict[str, Any]]) -> None:
        self.work, self.run, self.model, self.survey = work, work.run, model, survey

    async def plan(self, board: Board, leads: list[str]) -> list[Check]:
        checks = []

        async def commit(plan: plans.Plan) -> None:
            checks.extend(await on_record(plans.commit_plan, self.run, plan))

        data = prompts.for_planner(board, leads, self.survey)
        await self.model.ask(prompts.PLANNER, data, plans.Plan, commit)
        return checks

    async def test(self, board: Board, check: Check) -> None:
        """One explanation's worker. It may mend a probe that gave no number, and no other."""
        failures = []

        async def try_it(probe: Probe) -> None:
            committed = await on_record(plans.commit_probe, self.run, check, probe)
            if reason := await self.work.probe(committed):
                failures.append(reason)
                raise CouldNotCheck(reason)

        data = prompts.for_worker(board, check, self.survey)
        try:
            await self.model.ask(prompts.WORKER, data, Probe, try_it)
        except UnusableAnswer:
            if not failures:
                await on_record(
                    runs.record_probe, self.run, check, "The model wrote no usable probe."
                )

    async def test_all(self, checks: list[Check]) -> None:
        board = await self.work.board()
        # One that already failed is left for a person to run again.
        written = [check for check in open_probes(board) if not check.note]
        async with anyio.create_task_group() as together:
            together.start_soon(self.work.probe_all, written)
            for check in checks:
                together.start_soon(self.test, board, check)

    async def draft(self, board: Board) -> Draft:
        """For Not found the model is given no say, since any word of its could name a cause."""
        draft = by_the_rules(board)
        if labels := [f"E{row.explanation.number}" for row in earned_causes(board)]:
            await self.work.say("Drafting the verdict.")
            try:
                data = prompts.for_writer(board, labels)
                return in_words(board, await self.model.ask(prompts.WRITER, data, Wording))
            except ModelFailed as failure:
                draft.note = f"It has no words of the model's. {failure.message}"
        return draft


def _is_settled(board: Board) -> bool:
    causes = earned_causes(board)
    return bool(causes) and len(causes) == len(board.standing)


async def investigate(work: Work) -> Draft:
    run, board = work.run, await work.board()
    await work.say("Recalling past work and surveying the sources.")
    leads = await on_record(recall, run.workspace, board.investigation.question)
    model = Conversations(run)
    async with model.http:
        rounds = Rounds(work, model, await _survey(work))
        while run.rounds_used < run.budget["rounds"]:
            run.rounds_used += 1
            heading = f"Round {run.rounds_used} of at most {run.budget['rounds']}"
            await work.say(f"{heading}: proposing explanations and predictions.")
            checks = await rounds.plan(await work.board(), [lead.text for lead in leads])
            await work.say(f"{heading}: testing {len(checks)} side by side.")
            await rounds.test_all(checks)
            board = await work.board()
            if _is_settled(board) or not checks:
                break
        return await rounds.draft(board)
