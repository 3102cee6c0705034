import json


def ok(response):
    assert response.is_success, f"{response.request.method} {response.url}: {response.text}"
    return response.json() if response.content else None


def refused(response, status):
    """The message of an error, which must have the usual shape."""
    assert response.status_code == status, f"{response.request.method} {response.url}: {response.text}"
    error = response.json()["error"]
    assert error["type"]
    return error["message"]


def events(lines):
    name = None
    for line in lines:
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def operations(api):
    """Every (method, path) that the description lists."""
    paths = ok(api.get("/openapi.json"))["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]
