"""An OpenID provider on 127.0.0.1: the code flow, with signed tokens. Anyone may be anyone."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

_FORM = '<form method="post"><input name="sub" aria-label="Name"><button>Allow</button></form>'


@contextmanager
def openid_provider():
    """Yields its address."""
    key, granted = RSAKey.generate_key(auto_kid=True), {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            documents = {
                "/.well-known/openid-configuration": {
                    "issuer": issuer,
                    "authorization_endpoint": f"{issuer}/authorize",
                    "token_endpoint": f"{issuer}/token",
                    "jwks_uri": f"{issuer}/keys",
                },
                "/keys": {"keys": [key.as_dict(private=False)]},
            }
            self.answer(documents.get(self.path, _FORM))

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            if self.path == "/token":
                now = int(time.time())
                claims = granted.pop(form["code"]) | {"iss": issuer, "iat": now, "exp": now + 600}
                token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)
                return self.answer({"access_token": "a", "token_type": "Bearer", "id_token": token})
            asked, code = dict(parse_qsl(urlsplit(self.path).query)), str(time.time_ns())
            granted[code] = form | {"aud": asked["client_id"], "nonce": asked["nonce"]}
            back = urlencode({"code": code, "state": asked["state"]})
            return self.answer("", 303, Location=f"{asked['redirect_uri']}?{back}")

        def answer(self, body, status=200, **headers):
            is_page = isinstance(body, str)
            self.send_response(status)
            headers["Content-Type"] = "text/html" if is_page else "application/json"
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((body if is_page else json.dumps(body)).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        issuer = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield issuer
        server.shutdown()
