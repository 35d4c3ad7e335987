"""A model on loopback that plays a script, in whichever of three APIs it is asked."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# What each client's request for a summary says, when it compacts a conversation.
_ASKS_FOR_SUMMARY = ("detailed summary of the conversation", "CONTEXT CHECKPOINT COMPACTION")
SUMMARY = "The work so far, in short."


@dataclass
class Turn:
    """Words, or a call of `tool`. Text for `arguments` makes it a free-form call."""

    label: str
    tool: str = ""
    arguments: dict | str = ""
    namespace: str = ""
    tokens: int = 100  # what the conversation is said to weigh by now
    words: str = "Finished."


@dataclass
class Request:
    """What the model was sent before a turn, and what `observe` saw just then."""

    text: str
    seen: object


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._lock = threading.Lock()
        self._serial = 0
        self.load([], lambda: None)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def load(self, script: list[Turn], observe: Callable[[], object]) -> None:
        self._script = iter(script)
        self._observe = observe
        self.requests: dict[str, Request] = {}

    def next_turn(self, body: dict) -> tuple[Turn, int]:
        """Requests on the side, for a title or a summary, use up none of the script."""
        history = body.get("messages") or body.get("input") or body.get("contents") or []
        is_aside = not body.get("tools") and "input" not in body
        with self._lock:
            self._serial += 1
            if is_aside or any(ask in json.dumps(history[-2:]) for ask in _ASKS_FOR_SUMMARY):
                summary = Turn("aside", words=f"<state_snapshot>{SUMMARY}</state_snapshot>")
                return summary, self._serial
            turn = next(self._script, Turn("unscripted"))
            self.requests[turn.label] = Request("\n".join(_strings(history)), self._observe())
            return turn, self._serial


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if method not in _APIS:
            self._send("application/json", json.dumps({"input_tokens": 100, "totalTokens": 100}))
            return
        events = list(_APIS[method](*self.server.next_turn(body)))
        if method == "generateContent":
            self._send("application/json", json.dumps(events[0]))
            return
        frames = []
        for event in events:
            if "type" in event:
                frames.append(f"event: {event['type']}")
            frames += [f"data: {json.dumps(event)}", ""]
        self._send("text/event-stream", "\n".join(frames) + "\n")

    def _send(self, media_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        """Say nothing of each request."""


def _messages_api(turn: Turn, serial: int) -> Iterator[dict]:
    usage = {"input_tokens": turn.tokens, "output_tokens": 5}
    opening = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": opening | {"content": [], "usage": usage}}
    if turn.tool:
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": turn.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": turn.words}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    ending = {"stop_reason": "tool_use" if turn.tool else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def _responses_api(turn: Turn, serial: int) -> Iterator[dict]:
    output = {"call_id": f"call_{serial}", "name": turn.tool}
    if not turn.tool:
        words = [{"type": "output_text", "text": turn.words}]
        output = {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": words}
    elif isinstance(turn.arguments, str):
        output |= {"type": "custom_tool_call", "input": turn.arguments}
    else:
        output |= {"type": "function_call", "arguments": json.dumps(turn.arguments)}
        if turn.namespace:
            output["namespace"] = turn.namespace
    response = {"id": f"resp_{serial}"}
    usage = {"input_tokens": turn.tokens, "output_tokens": 5, "total_tokens": turn.tokens + 5}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": output}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _gemini_api(turn: Turn, _: int) -> Iterator[dict]:
    call = {"functionCall": {"name": turn.tool, "args": turn.arguments}}
    content = {"role": "model", "parts": [call if turn.tool else {"text": turn.words}]}
    yield {
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": turn.tokens, "totalTokenCount": turn.tokens + 5},
    }


_APIS = {
    "messages": _messages_api,
    "responses": _responses_api,
    "generateContent": _gemini_api,
    "streamGenerateContent": _gemini_api,
}
