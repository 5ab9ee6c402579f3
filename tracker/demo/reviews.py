"""Colleagues looking at each other's work. All of it is invented."""

from tracker.actions import relationships
from tracker.demo.stage import Scene, Stage


def reminder_study(stage: Stage) -> Scene:
    """A plan approved before any evidence, a clean result, and a colleague's confirmation."""
    lead, scientist = stage.person("research-lead"), stage.person("data-scientist")
    yield 27
    study = scientist.claim(
        "A reminder on the third day brings stalled teams back",
        0.6,
        "The return rate with the reminder is less than 2 points above the control.",
        channel="onboarding",
        tags=["experiment"],
        null_hypothesis="The reminder makes no difference to who returns",
        experimental_design="Two arms, split by team, 1,500 stalled teams each. One readout.",
        significance_level=0.05,
    )
    relationships.rival_from_null(scientist.actor, study.id)
    scientist.ask_for_review(study, "plan", note="Is one readout after three weeks enough?")
    lead.forecast(study, 0.45, "Earlier reminders did little.")
    yield 26
    stage.person("on-call").forecast(study, 0.8)
    lead.review(study, "plan", "approve", "Yes. The threshold is fixed, and it could clearly fail.")
    scientist.test(study)
    yield 4
    scientist.add_evidence(
        study,
        "supporting",
        "18.9% returned against 14.2% in the control (p < 0.001).",
        "Experiment readout",
        0.92,
        tests_criteria=True,
    )
    scientist.conclude(study, "supported", "The reminder adds 4.7 points.", with_null_rival=True)
    yield 3.5
    lead.review(study, "conclusion", "approve", "I reran the query and got the same figures.")


def disputed_verdict(stage: Stage) -> Scene:
    """An agent's verdict passes the gate, and a person doesn't believe it."""
    agent, engineer = stage.agent("triage-agent"), stage.person("on-call")
    yield 8
    claim = agent.claim(
        "The new base image made the build slower",
        0.6,
        "Builds on the old image take as long.",
        channel="builds",
    )
    rival = agent.claim("The shared runners were busier that week", 0.3, channel="builds")
    agent.link(claim, "competes_with", rival)
    agent.test(claim)
    agent.add_evidence(claim, "neutral", "The cache hit rate did not change.", "Build log", 0.55)
    timing = agent.add_evidence(
        claim,
        "supporting",
        "One build on the old image took 9 minutes, against 14 on the new.",
        "Build timings",
        0.85,
        tests_criteria=True,
    )
    agent.change(claim, confidence=0.8, reason="It is a single build.")
    agent.conclude(claim, "supported", "The image adds about five minutes.")
    yield 1.5
    objection = engineer.review(
        claim, "conclusion", "object", "That one build ran on a Sunday, on idle runners."
    )
    engineer.comment(claim, "@triage-agent which runner was this on?", evidence_id=timing.id)
    yield 1.4
    agent.comment(claim, "Agreed. I will time both images on a weekday.", reply_to=objection.id)


def waiting_for_review(stage: Stage) -> Scene:
    """It asks any member, so it waits for whoever first signs in."""
    agent = stage.agent("analysis-agent")
    yield 5
    claim = agent.claim(
        "Invitations sent on a Friday are accepted less often",
        0.65,
        "Friday's acceptance rate is within 3 points of the other weekdays'.",
        channel="onboarding",
    )
    rival = agent.claim("Friday's invitations come from smaller teams", 0.25, channel="onboarding")
    agent.link(claim, "competes_with", rival)
    agent.test(claim)
    agent.add_evidence(claim, "contradicting", "In August there was no gap.", "Event log", 0.55)
    agent.add_evidence(
        claim,
        "supporting",
        "Over a year, 52% on Fridays against 61%, and the gap holds at every team size.",
        "Invitations table",
        0.85,
        tests_criteria=True,
    )
    yield 0.2
    agent.ask_for_review(
        claim,
        "conclusion",
        note="August is the only month without the gap. I put that down to holidays.",
        proposed={"verdict": "supported", "outcome": "Friday costs about 9 points."},
    )


SCENES = (reminder_study, disputed_verdict, waiting_for_review)
