"""The example's mock models, with the other routes that a provider has."""

import io
import itertools
import json

from examples.chat import mock_models

_IDS = itertools.count()


class Provider(mock_models.Handler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith(("/chat/completions", "/embeddings")):
            self.rfile = io.BytesIO(body)
            return super().do_POST()
        self.server.requests.append(request := json.loads(body))
        if self.path.endswith("/completions"):
            choice = {"index": 0, "text": f"You said: {request['prompt']}", "finish_reason": "stop"}
            usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
            reply = {
                "id": "1",
                "object": "text_completion",
                "created": 0,
                "choices": [choice],
                "usage": usage,
            }
        elif self.path.endswith(("/responses", "/compact")):
            reply = response(request)
            if request.get("stream"):
                event = {"type": "response.completed", "sequence_number": 0, "response": reply}
                return self.send("text/event-stream", f"data: {json.dumps(event)}\n\n")
        else:
            reply = {"input_tokens": 77, "totalTokens": 77}
        return self.send("application/json", json.dumps(reply))


def response(request):
    """As if it remembered an earlier turn, it names the first address too."""
    number = next(_IDS)
    part = {
        "type": "output_text",
        "text": f"First [EMAIL_1], now {json.dumps(request['input'])}",
        "annotations": [],
    }
    item = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [part],
    }
    fields = {"id": f"resp_{number}", "object": "response", "created_at": 0, "status": "completed"}
    return fields | {"model": request["model"], "output": [item]}
