"""A scripted model behind real HTTP. It speaks OpenAI's two protocols and Anthropic's."""

import json
import threading
from uuid import uuid4


class Status(int):
    """A scripted refusal."""


class Looks(list):
    """A scripted turn that calls the look tool with each of these."""


HANG, CUT_OFF = object(), object()


class StandIn:
    """Each role answers from its list, in turn. Workers have one for each explanation."""

    def __init__(self):
        self.plans, self.reports, self.challenges, self.wordings = [], {}, [], []
        self.heard, self.released = [], threading.Event()

    def _script_for(self, request):
        """Told apart by what each is given."""
        messages = request.get("messages") or request["input"]
        first = next(each for each in messages if each.get("role") == "user")["content"]
        data = json.loads(first if isinstance(first, str) else first[0]["text"])
        self.heard.append((data, request))
        if "your_explanation" in data:
            return self.reports.get(data["your_explanation"], [{}])
        if "cause_to_break" in data:
            return self.challenges
        return self.wordings if "causes" in data else self.plans

    def told(self, key):
        """What was given in each request whose data has this key."""
        return [data for data, _ in self.heard if key in data]

    def answer(self, http):
        request = json.loads(http.body)
        script = self._script_for(request)
        line = script.pop(0) if len(script) > 1 else script[0]
        line = line(request) if callable(line) else line
        if line is HANG:
            self.released.wait(60)
            line = Status(500)
        if isinstance(line, Status):
            said = f"Not now, {http.headers.get('Authorization')}"
            return line, {"error": {"message": said}}, {"Retry-After": "0.01"}
        routes = {"/v1/messages": _anthropic, "/responses": _responses, "/chat/completions": _chat}
        reply = routes[http.path.partition("?")[0]]
        return 200, {"id": "1", "model": request["model"], **reply(request, line)}, {}


def _calls(line):
    """Each with an id, its tool and its arguments."""
    calls = (
        [("look", each) for each in line] if isinstance(line, Looks) else [("final_result", line)]
    )
    return [(f"call_{uuid4().hex}", *call) for call in calls]


def _chat(request, line):
    text = '{"tests": [' if line is CUT_OFF else line if isinstance(line, str) else json.dumps(line)
    message = {"role": "assistant", "content": text}
    if isinstance(line, Looks):
        message["content"], message["tool_calls"] = (
            None,
            [
                {
                    "id": id,
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(given)},
                }
                for id, name, given in _calls(line)
            ],
        )
    ending = "length" if line is CUT_OFF else "stop"
    return {
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": ending}],
        "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000},
    }


def _responses(request, line):
    calls = [
        {
            "type": "function_call",
            "id": id,
            "call_id": id,
            "name": name,
            "arguments": json.dumps(given),
        }
        for id, name, given in _calls(line)
    ]
    return {
        "object": "response",
        "created_at": 1,
        "status": "completed",
        "output": calls,
        "usage": {"input_tokens": 900, "output_tokens": 100, "total_tokens": 1000},
    }


def _anthropic(request, line):
    calls = [
        {"type": "tool_use", "id": id, "name": name, "input": given}
        for id, name, given in _calls(line)
    ]
    offered = {each["name"] for each in request.get("tools", ())}
    if calls[0]["name"] not in offered:
        calls = [{"type": "text", "text": json.dumps(line)}]
    thinking = {"type": "thinking", "thinking": "…", "signature": "signed"}
    return {
        "type": "message",
        "role": "assistant",
        "content": [thinking, *calls],
        "stop_reason": "tool_use" if calls[0]["type"] == "tool_use" else "end_turn",
        "usage": {"input_tokens": 900, "output_tokens": 100},
    }
