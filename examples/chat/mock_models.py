"""Stand-ins for language models, behind OpenAI's chat API on loopback. Each says its name and repeats the request."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def pieces(text):
    """Short enough to cut every placeholder in two."""
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def answer(request):
    """A whole message, and the same in pieces. Given tools, it passes the request to the first."""
    content = request["messages"][-1]["content"]
    text = content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)
    if not request.get("tools"):
        reply = f"{request['model']} here. You said: {text}"
        return {"content": reply}, [{"content": piece} for piece in pieces(reply)]
    function = {"name": request["tools"][0]["function"]["name"], "arguments": json.dumps({"text": text})}
    call = {"id": "call_1", "type": "function", "function": function}
    calls = [call | {"function": function | {"arguments": ""}}]
    calls += [{"function": {"arguments": piece}} for piece in pieces(function["arguments"])]
    return {"content": None, "tool_calls": [call]}, [{"tool_calls": [{"index": 0, **each}]} for each in calls]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.path.endswith("/embeddings"):
            data = [{"index": index, "embedding": [1.0]} for index in range(len(request["input"]))]
            self.send("application/json", json.dumps({"data": data}))
            return
        message, deltas = answer(request)
        role, finish = {"role": "assistant"}, "tool_calls" if request.get("tools") else "stop"

        def body(kind, **choice):
            fields = {"id": f"mock-{len(self.server.requests)}", "created": 0, "model": request["model"]}
            return json.dumps(fields | {"object": kind, "choices": [{"index": 0, **choice}]})

        if not request.get("stream"):
            self.send(
                "application/json", body("chat.completion", message=role | message, finish_reason=finish)
            )
            return
        events = [body("chat.completion.chunk", delta=each, finish_reason=None) for each in [role, *deltas]]
        events += [body("chat.completion.chunk", delta={}, finish_reason=finish), "[DONE]"]
        self.send("text/event-stream", "".join(f"data: {event}\n\n" for event in events))

    def send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    """The server. Its `url` is the API's base, and its `requests` are all that it was sent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
