import socket

from tests.transfer.samples import bring, exported


def test_only_the_configured_ollama_is_contacted(kairo, alex, ollama, monkeypatch):
    kairo.embedder.embed(["Set-up may download the embedder."])
    contacted = set()

    def recording(real, place):
        def call(*arguments, **options):
            address = place(arguments)
            contacted.add(address)
            if address != ("127.0.0.1", ollama.port):
                raise OSError("This test allows no other address.")
            return real(*arguments, **options)

        return call

    monkeypatch.setattr(socket.socket, "connect", recording(socket.socket.connect, lambda a: a[1][:2]))
    monkeypatch.setattr(socket, "getaddrinfo", recording(socket.getaddrinfo, lambda a: a[:2]))
    assert alex.chat("I keep bees.").text == "Noted."
    bring(alex, "text\nI play the oboe.", "a.csv", embed=True)
    kairo.wait_until_idle()
    assert alex.memory.recall("bees") and exported(alex)
    assert contacted == {("127.0.0.1", ollama.port)}
