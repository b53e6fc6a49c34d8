"""An OpenAI-compatible server on loopback that answers from a script, for testing faults."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GOOD = """-- Reach the flag. Ça va.
kind "hero" { look = "person", player = true }
kind "flag" { on_touch = function() win() end }
function start()
  spawn "hero"
  spawn("flag", { y = 6 })
end
"""


def fenced(source):
    return f"```lua\n{source}\n```"


def replacement(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.keys.append(self.headers["Authorization"])
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        step = server.script.pop(0)
        step = step() if callable(step) else step
        if step is None:
            server.closing.wait()
            return
        status, body = 200, step
        if isinstance(step, int):  # as careless servers do, it repeats the key
            status, body = step, json.dumps({"error": {"message": f"No: {self.headers['Authorization']}"}}).encode()
        elif not isinstance(step, bytes):
            step = step if isinstance(step, dict) else {"content": step, "finish_reason": "stop"}
            choice = {
                "message": {"role": "assistant", "content": step["content"]},
                "finish_reason": step["finish_reason"],
            }
            body = json.dumps({"choices": [choice]}).encode()
        self.send_response(status)
        for header in {"Content-Type": "application/json", "Retry-After-Ms": "10", "Location": "/elsewhere"}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """A step of `script` is an answer, a status, raw bytes, None to hang, or a function that gives one of those."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.closing = f"http://127.0.0.1:{self.server_port}/v1", threading.Event()
        self.script, self.requests, self.keys = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
