"""What a caller may skip. The door that lets a caller in chooses the policy."""

from dataclasses import dataclass

from tracker.method.gate import Gate, GateMode
from tracker.method.hints import Notice
from tracker.method.review import HoldCode


@dataclass(frozen=True)
class Policy:
    # Conclude without passing the gate, where the workspace's gate is advisory.
    may_skip_gate: bool
    # Conclude without acknowledging each caution.
    may_skip_cautions: bool
    # Amend a plan under test without saying why.
    may_skip_reasons: bool
    # Go ahead with a warning where the input looks like a slip, such as a time in the future.
    may_keep_slips: bool

    def must_pass_gate(self, mode: str) -> bool:
        return mode == GateMode.ENFORCED or not self.may_skip_gate

    def unearned(self, gate: Gate, verdict: str) -> list[Notice]:
        """Why the verdict isn't earned. A program is only warned that nothing supports it."""
        return gate.missing_for(verdict) if self.may_skip_gate else gate.obstacles(verdict)

    def refusals(self, gate: Gate, verdict: str, mode: str) -> list[Notice]:
        """What this caller can't conclude past. Nobody may skip a required approval.

        An approval gives only an earned verdict, so whoever waits for one hears all that it lacks.
        """
        awaited = gate.held_by(HoldCode.AWAITING_APPROVAL)
        unearned = self.unearned(gate, verdict) if awaited or self.must_pass_gate(mode) else []
        return list(dict.fromkeys(unearned + awaited))


# For whoever can put a refusal right at once: a person on a page, or a run's model.
STRICT = Policy(
    may_skip_gate=False, may_skip_cautions=False, may_skip_reasons=False, may_keep_slips=False
)
# For programs and commands, which must keep working as they were written.
LENIENT = Policy(
    may_skip_gate=True, may_skip_cautions=True, may_skip_reasons=True, may_keep_slips=True
)
