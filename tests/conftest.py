import os
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")

if os.environ.get("MIST_DATA"):  # so that tests may change folder
    os.environ["MIST_DATA"] = str(Path(os.environ["MIST_DATA"]).resolve())


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test touches the user's cache or the committed records."""
    monkeypatch.setenv("MIST_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("MIST_RESULTS", str(tmp_path_factory.mktemp("results")))
    monkeypatch.delenv("MIST_BOOK", raising=False)


@pytest.fixture
def committed(monkeypatch):
    """Read the committed records, as the book's build does: nothing is computed or written."""
    folder = Path(__file__).parents[1] / "results"
    monkeypatch.setenv("MIST_RESULTS", str(folder))
    monkeypatch.setenv("MIST_BOOK", "1")
    return folder


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("MIST_DATA"):
        pytest.skip("needs the benchmark files: set MIST_DATA to a folder that holds them")
    return Path(os.environ["MIST_DATA"])


@pytest.fixture
def server():
    """A real HTTP server on loopback, at `url`.

    It serves `files` ({"/name": bytes}), answers 404 to the rest, sends only half of each path in
    the set `cut`, and lists what was asked for in `requests`.
    """
    state = SimpleNamespace(files={}, cut=set(), requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if self.path not in state.files:
                return self.send_error(404)
            body = state.files[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if self.path in state.cut else body)

        def log_message(self, *args):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    state.url = f"http://127.0.0.1:{httpd.server_port}"
    yield state
    httpd.shutdown()
    httpd.server_close()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """`tiny(kind)` is the folder of a random encoder of three narrow layers."""
    from mist_book.timing.gpu import random_encoder

    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4}

    @cache
    def make(kind="bert"):
        wide = {"hidden_dim" if kind == "distilbert" else "intermediate_size": 64}
        folder = tmp_path_factory.mktemp(kind)
        return random_encoder(folder, kind, initializer_range=0.15, **shape, **wide)

    return make


@pytest.fixture(scope="session")
def sample():
    from mist.datasets import load_dataset

    return load_dataset("sample")


@pytest.fixture
def estimator(tiny, monkeypatch):
    """Estimators on a tiny encoder, whose augmenter only drops a text's first word."""
    import mist
    from mist import estimators

    monkeypatch.setattr(
        estimators, "augment", lambda texts, *_: [t.split(" ", 1)[-1] for t in texts]
    )

    def make(name, n_clusters=3, **options):
        options |= {"profile": "smoke"} if name in ("MIST", "SCCL", "FineTuned") else {}
        return getattr(mist, name)(n_clusters, **{"model": tiny(), "device": "cpu"} | options)

    return make
