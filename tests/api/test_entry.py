import re

import pytest

from kairo.access import Reach
from kairo.api.entry import MAX_BODY
from tests.api.helpers import ok, operations, refused


def test_every_route_but_health_needs_a_token(connect):
    stranger = connect()
    listed = operations(stranger)
    assert len(listed) > 40
    for method, path in listed:
        response = stranger.request(method, re.sub(r"{\w+}", "x", path))
        if path == "/health":
            assert set(ok(response)) == {"status", "version", "model"}
        else:
            assert "Bearer" in refused(response, 401)
            assert response.headers["WWW-Authenticate"] == "Bearer"


def test_a_revoked_or_erased_users_token_stops_at_once(kairo, alex, connect):
    first, second = connect(alex), connect(alex)
    assert ok(first.get("/me"))["name"] == "alex"
    kairo.access.tokens.revoke(alex.id, "test 0")
    assert "revoked" in refused(first.get("/me"), 401)
    assert second.get("/me").headers["Cache-Control"] == "no-store"
    kairo.erase("alex")
    kairo.user("alex")
    refused(second.get("/me"), 401)


def test_the_description_is_whole_and_says_where_the_routes_are(connect, base_url):
    response = connect().get(f"{base_url}/api", follow_redirects=True)
    description = ok(response)
    assert description["servers"] == [{"url": "/api"}]
    assert set(re.findall(r'#/components/schemas/([^"]+)', response.text)) <= set(
        description["components"]["schemas"]
    )
    assert description["paths"]["/chat"]["post"]["security"] == [{"HTTPBearer": []}]


def test_other_hosts_origins_and_machines_are_refused(api, base_url):
    assert "KAIRO_ALLOWED_HOSTS" in refused(api.get("/health", headers={"Host": "kairo.example"}), 403)
    assert "this computer only" in refused(api.get("/me", headers={"X-Forwarded-For": "192.0.2.7"}), 403)
    for origin in ("https://kairo.example", "http://127.0.0.1:1", "null"):
        assert "KAIRO_API_ORIGINS" in refused(api.get("/me", headers={"Origin": origin}), 403)
    ok(api.get("/me", headers={"Origin": base_url}))


def test_a_listed_origin_may_call_the_routes_and_nothing_else(kairo, api, connect, base_url):
    page = {"Origin": "http://localhost:3000"}
    kairo.access.serve(Reach.of("127.0.0.1", api_origins=page.values()))
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    assert connect().options("/chat", headers=page | asked).is_success
    assert api.get("/me", headers=page).headers["Access-Control-Allow-Origin"] == page["Origin"]
    refused(connect().get("/me", headers=page), 401)
    refused(api.post(f"{base_url}/session", headers=page), 403)


def test_behind_a_proxy_its_name_and_visitors_are_accepted(kairo, alex, api):
    kairo.access.passphrases.set(alex.id, "marmalade on tuesdays")
    kairo.access.serve(Reach.of("127.0.0.1", ["kairo.example"]))
    ok(api.get("/me", headers={"Host": "kairo.example", "X-Forwarded-For": "192.0.2.7"}))
    refused(api.get("/me", headers={"Host": "other.example"}), 403)


def test_a_large_body_is_refused_with_or_without_a_length(api):
    assert "4 MB" in refused(api.post("/retain", content=b" " * (MAX_BODY + 1)), 413)
    refused(api.post("/retain", content=(b" " * 2**20 for _ in range(5))), 413)


def test_bad_requests_get_one_line_of_json_and_store_nothing(api, alex):
    cases = {
        b"": "body",
        b"{": "not valid JSON",
        b"\xff\xfe\xfa": "not valid JSON",
        b"[" * 100_000: "not valid JSON",
        b"[]": "body",
        b"{}": "text",
        b'{"text": 7}': "text",
        b'{"text": "  "}': "empty",
        b'{"text": "\\ud83d"}': "text",
        b'{"text": "Hi", "user": "ben"}': "user",
        b'{"text": "Hi", "at": "0001-01-01T00:00:00"}': "1900",
    }
    for body, cause in cases.items():
        assert cause in refused(api.post("/retain", content=body), 400), body[:40]
    assert "openapi.json" in refused(api.get("/nothing"), 404)
    refused(api.get("/chat"), 405)
    assert "limit" in refused(api.get("/memories?limit=0"), 400)
    assert alex.conversations.all() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_is_json_whatever_it_is_called_or_saved_as(api, encoding):
    body = '{"text": "Ich züchte Tomaten."}'.encode(encoding)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert ok(api.post("/memories", content=body, headers=form))["text"] == "Ich züchte Tomaten."


def test_a_crash_is_json_that_quotes_nothing(api, alex, monkeypatch):
    monkeypatch.setattr(alex.personas, "all", lambda: {}["a private word"])
    assert refused(api.get("/personas"), 500) == "KAIRO hit an internal error (KeyError)."
