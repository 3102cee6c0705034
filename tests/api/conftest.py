import socket
import threading

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette

from kairo.ui import server
from tests.helpers import eventually


@pytest.fixture(scope="package")
def base_url():
    """The app's own routes and middleware on a loopback port, without Streamlit's pages."""
    app = Starlette(routes=server.routes(), middleware=server.middleware())
    running = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: running.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        running.should_exit = True
        thread.join(10)


@pytest.fixture
def connect(kairo, base_url, monkeypatch):
    """Gives a client with a user's token, or with none."""
    monkeypatch.setattr(server, "_kairo", kairo)
    clients = []

    def client(user=None):
        secret = user and kairo.access.tokens.create(user.id, f"test {len(clients)}")[1]
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        clients.append(
            httpx.Client(
                base_url=f"{base_url}/api", headers=headers, trust_env=False, timeout=120, verify=False
            )
        )
        return clients[-1]

    yield client
    for opened in clients:
        opened.close()


@pytest.fixture
def api(connect, alex):
    return connect(alex)
