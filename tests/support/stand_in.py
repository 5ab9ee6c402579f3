"""A scripted model behind real HTTP. It speaks OpenAI's chat protocol and Anthropic's."""

import json
import threading


class Status(int):
    """A scripted refusal."""


HANG = object()


class StandIn:
    """Planner and writer answer from lists, in turn. Workers answer by the check's question."""

    def __init__(self):
        self.plans, self.probes, self.wordings = [], {}, []
        self.heard, self.released = [], threading.Event()

    def _script_for(self, request):
        """Told apart by what each is given."""
        first = next(each for each in request["messages"] if each["role"] == "user")["content"]
        data = json.loads(first if isinstance(first, str) else first[0]["text"])
        self.heard.append((data, request))
        if "check" in data:
            return self.probes[data["check"]["question"]]
        return self.wordings if "causes" in data else self.plans

    def answer(self, http):
        request = json.loads(http.body)
        script = self._script_for(request)
        line = script.pop(0) if len(script) > 1 else script[0]
        line = line() if callable(line) else line
        if line is HANG:
            self.released.wait(60)
            line = Status(500)
        if isinstance(line, Status):
            return line, {"error": {"message": "Not now"}}, {"Retry-After": "0.01"}
        reply = _anthropic if "/messages" in http.path else _openai
        return 200, {"id": "1", "model": request["model"], **reply(request, line)}, {}


def _openai(request, line):
    message = {"role": "assistant", "content": line if isinstance(line, str) else json.dumps(line)}
    return {
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000},
    }


def _anthropic(request, line):
    call = {"type": "tool_use", "id": "1", "name": request["tools"][0]["name"], "input": line}
    return {
        "type": "message",
        "role": "assistant",
        "content": [call],
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 900, "output_tokens": 100},
    }
