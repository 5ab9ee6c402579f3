"""An investigation worked over REST."""

from tests.support.waiting import eventually


def probe(source, query, **more):
    """Its outcome is "yes" above zero, and otherwise "no"."""
    thresholds = [{"outcome": "yes", "op": ">", "value": 0}]
    return {"source": source, "query": query, "thresholds": thresholds, "otherwise": "no", **more}


class Board:
    def __init__(self, api, question="Why is checkout failing?", **fields):
        self.api = api
        self.opened = api.post("/investigations", question=question, **fields)
        self.id = self.opened["id"]
        self.path = f"/investigations/{self.id}"
        self.page = f"/w/team{self.path}/"

    def get(self, **params):
        return self.api.get(self.path, **params)

    def column(self, name):
        """One field of every explanation, in the order they were proposed."""
        return [
            each[name]
            for each in sorted(self.get()["explanations"], key=lambda each: each["number"])
        ]

    def propose(self, *statements, **fields):
        return [
            self.api.post(f"{self.path}/explanations", statement=each, **fields)["id"]
            for each in statements
        ]

    def check(self, expects, *others, question="What do the traces show?", **fields):
        outcomes = list(dict.fromkeys([*expects.values(), *others]))
        predictions = {key: [outcome] for key, outcome in expects.items()}
        return self.api.post(
            f"{self.path}/checks",
            question=question,
            outcomes=outcomes,
            predictions=predictions,
            **fields,
        )["id"]

    def result(self, check, outcome=None, **fields):
        return self.api.post(f"{self.path}/checks/{check}/result", outcome=outcome, **fields)

    def observe(self, ratings, **fields):
        check = self.check({}, question="Something was seen")
        self.result(check, ratings=ratings, **fields)
        return check

    def retract(self, check, expect=200):
        return self.api.post(f"{self.path}/checks/{check}/retract", expect, reason="Wrong host")

    def rule_out(self, explanation, reason="It can't be"):
        return self.api.post(f"{self.path}/explanations/{explanation}/rule-out", 200, reason=reason)

    def start_run(self, expect=202, **fields):
        return self.api.post(f"{self.path}/run", expect, **fields)

    def latest_run(self):
        return self.api.get(f"{self.path}/runs")["items"][0]

    def wait_for_run(self):
        eventually(lambda: self.latest_run()["ended_at"])
        return self.latest_run()

    def verdict(self, *causes, summary="That was it", **fields):
        result = "found" if causes else "not_found"
        return self.api.post(
            f"{self.path}/verdict", result=result, summary=summary, cause_ids=list(causes), **fields
        )
