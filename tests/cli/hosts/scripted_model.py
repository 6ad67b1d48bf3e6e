"""Runs a host against a model that makes set calls, and prints what the model was sent back for each.

    python scripted_model.py CALLS_AS_JSON HOST_COMMAND...

It must be started in a network namespace of its own, where the port is free and the host can reach nothing else.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

PORT = 8765
URL = f"http://127.0.0.1:{PORT}/v1"
_HOST_SECONDS = 600


class Script:
    """Makes each (server, tool, arguments) call once the one before it has been answered."""

    def __init__(self, calls):
        self.calls = calls
        self.replies = []

    def next_call(self):
        return self.calls[len(self.replies)] if len(self.replies) < len(self.calls) else None

    def responses(self, request):
        """The API that Codex speaks. Its usual models call tools from JavaScript, and the others by name."""
        outputs = [item["output"] for item in request["input"] if item.get("type", "").endswith("call_output")]
        self.replies = [text_of(output) for output in outputs]
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if call := self.next_call():
            server, tool, arguments = call
            namespace = f"mcp__{server.replace('-', '_')}"
            if "ALL_TOOLS" in json.dumps(request):
                code = f"text((await tools.{namespace}__{tool}({json.dumps(arguments)})).content[0].text)"
                item = {"type": "custom_tool_call", "name": "exec", "input": code}
            else:
                item = {"type": "function_call", "namespace": namespace, "name": tool}
                item["arguments"] = json.dumps(arguments)
            item["call_id"] = f"call_{len(self.replies)}"
        response = {"id": f"response_{len(self.replies)}"}
        yield json.dumps({"type": "response.created", "response": response})
        yield json.dumps({"type": "response.output_item.done", "item": item})
        yield json.dumps({"type": "response.completed", "response": response})

    def completions(self, request):
        """The API that Kilo speaks. It also asks for a title, in a request that offers no tools."""
        delta, reason = {"role": "assistant", "content": "Done."}, "stop"
        if request.get("tools"):
            self.replies = [text_of(each["content"]) for each in request["messages"] if each["role"] == "tool"]
            if call := self.next_call():
                server, tool, arguments = call
                function = {"name": f"{server}_{tool}", "arguments": json.dumps(arguments)}
                made = {"index": 0, "id": f"call_{len(self.replies)}", "type": "function", "function": function}
                delta, reason = {"role": "assistant", "tool_calls": [made]}, "tool_calls"
        yield json.dumps({"choices": [{"index": 0, "delta": delta}]})
        yield json.dumps({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
        yield "[DONE]"


def text_of(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def serve(script):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            events = script.responses(request) if self.path.endswith("/responses") else script.completions(request)
            body = "".join(f"data: {event}\n\n" for event in events).encode("utf-8")
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(body)

    threading.Thread(target=HTTPServer(("127.0.0.1", PORT), Handler).serve_forever, daemon=True).start()


def main(calls, *host_command):
    script = Script(json.loads(calls))
    serve(script)
    subprocess.run(host_command, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=_HOST_SECONDS, check=True)
    print(json.dumps(script.replies))


if __name__ == "__main__":
    main(*sys.argv[1:])
