"""The model-driven run: recall, propose, test, and again until one explanation has earned it."""

from functools import partial
from typing import Any

import anyio

from tracker.actions.investigations import runs
from tracker.investigator import plans, prompts, sources
from tracker.investigator.drafts import Draft, Wording, by_the_rules, earned_causes, in_words
from tracker.investigator.model import Conversations, ModelFailed, UnusableAnswer
from tracker.investigator.sources.base import CouldNotCheck
from tracker.investigator.work import Work, at_source, in_database
from tracker.method import limits
from tracker.method.probes import Probe
from tracker.models import Check, Source
from tracker.queries.investigations import shapes
from tracker.queries.investigations.board import Board
from tracker.queries.investigations.runs import open_probes
from tracker.queries.recall import recall
from tracker.queries.sources import sources_of


async def _survey(work: Work) -> list[dict[str, Any]]:
    granted: list[Source] = await in_database(list, sources_of(work.run.workspace))
    contents = {}

    async def look(source: Source) -> None:
        try:
            contents[source] = await at_source(sources.describe, source)
        except CouldNotCheck as failure:
            contents[source] = failure.reason

    async with anyio.create_task_group() as together:
        for source in granted:
            together.start_soon(look, source)
    return [{**dict(shapes.Source.of(each)), "holds": contents[each]} for each in granted]


class Rounds:
    def __init__(self, work: Work, model: Conversations, survey: list[dict[str, Any]]) -> None:
        self.work, self.run, self.model, self.survey = work, work.run, model, survey
        self._workers = anyio.Semaphore(limits.PROBES_AT_ONCE)

    async def say(self, doing: str) -> None:
        run = self.run
        await self.work.say(f"Round {run.rounds_used} of at most {run.budget['rounds']}: {doing}")

    async def plan(self, leads: list[str]) -> None:
        await self.say("proposing explanations and predictions.")
        data = prompts.for_planner(await self.work.board(), leads, self.survey)
        commit = partial(in_database, plans.commit_plan, self.run)
        await self.model.ask(prompts.PLANNER, data, plans.Plan, commit)

    async def test(self, board: Board, check: Check) -> None:
        """One explanation's worker. It may mend a probe that gave no number, and no other."""
        failures = []

        async def try_it(probe: Probe) -> None:
            committed = await in_database(plans.commit_probe, self.run, check, probe)
            if reason := await self.work.probe(committed):
                failures.append(reason)
                raise CouldNotCheck(reason)

        data = prompts.for_worker(board, check, self.survey)
        try:
            async with self._workers:
                await self.model.ask(prompts.WORKER, data, Probe, try_it)
        except UnusableAnswer:
            if not failures:
                await in_database(
                    runs.record_probe, self.run, check, "The model wrote no usable probe."
                )

    async def test_all(self) -> int:
        """How many checks it took up, with those that an earlier run left without a probe."""
        board = await self.work.board()
        is_first = self.run.rounds_used == 1
        written = [check for check in open_probes(board) if is_first or not check.note]
        own = (check for check in board.open_checks if check.created_by == runs.AUTHOR)
        unwritten = [check for check in own if not check.probe and (is_first or not check.note)]
        if taken_up := len(written) + len(unwritten):
            await self.say(f"testing {taken_up} side by side.")
        async with anyio.create_task_group() as together:
            together.start_soon(self.work.probe_all, written)
            for check in unwritten:
                together.start_soon(self.test, board, check)
        return taken_up

    async def draft(self, board: Board) -> Draft:
        """For Not found the model is given no say, since any word of its could name a cause."""
        draft = by_the_rules(board)
        if labels := [row.explanation.label for row in earned_causes(board)]:
            await self.work.say("Drafting the verdict.")
            try:
                data = prompts.for_writer(board, labels)
                return in_words(board, await self.model.ask(prompts.WRITER, data, Wording))
            except ModelFailed as failure:
                draft.note = f"It has no words of the model's. {failure.message}"
        return draft


def _has_an_answer(board: Board) -> bool:
    causes = earned_causes(board)
    return bool(causes) and len(causes) == len(board.standing)


async def investigate(work: Work) -> Draft:
    run, board = work.run, await work.board()
    await work.say("Recalling past work and surveying the sources.")
    leads = await in_database(recall, run.workspace, board.investigation.question)
    model = Conversations(run)
    async with model.http:
        rounds = Rounds(work, model, await _survey(work))
        while run.rounds_used < run.budget["rounds"]:
            run.rounds_used += 1
            await rounds.plan([lead.text for lead in leads])
            taken_up = await rounds.test_all()
            board = await work.board()
            if _has_an_answer(board) or not taken_up:
                break
        return await rounds.draft(board)
