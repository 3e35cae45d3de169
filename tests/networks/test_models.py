"""Finding and fetching the model files, from a hub of our own on the loopback address."""

import hashlib
import logging
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import pytest
from huggingface_hub import constants

from sail.embedding.extractor import Embedder
from sail.errors import SailError
from sail.networks import models
from sail.networks.hub import DownloadError, Patience


def like_the_hubs_export(name):
    """Opset 13, an output whose first axis is declared as 1, and sherpa-onnx's metadata."""
    model = onnx.parser.parse_model(
        '<ir_version: 7, opset_import: ["" : 13]> model (float[N, T, 80] x) => (float[1, 80] embedding)'
        "{ embedding = ReduceMax <axes = [1], keepdims = 0> (x) }"
    )
    metadata = {"sample_rate": "16000", "normalize_samples": "1", "feature_normalize_type": "global-mean"}
    onnx.helper.set_model_props(model, {**metadata, "output_dim": "80", "comment": name})
    return model.SerializeToString()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        if self.server.fault == "hangs":
            self.server.released.wait()
        content = self.server.files.get(self.path, b"")
        self.send_response(200 if content and self.server.fault != "refuses" else 403)
        self.send_header("X-Repo-Commit", self.path.split("/")[4] if content else "")
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        if self.server.fault == "stalls":
            self.server.released.wait()
        content = self.server.files.get(self.path, b"")
        self.wfile.write(content[::-1] if self.server.fault == "garbles" else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.requests, server.fault, server.released = {}, [], None, threading.Event()
    for name, pinned in models.DOWNLOADS.items():
        content = like_the_hubs_export(f"{name} of {tmp_path}")
        monkeypatch.setitem(
            models.DOWNLOADS, name, replace(pinned, sha256=hashlib.sha256(content).hexdigest())
        )
        server.files[f"/{pinned.repository}/resolve/{pinned.revision}/{pinned.file}"] = content
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("SAIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_TOKEN", "not-for-the-hub")
    monkeypatch.delenv("SAIL_MODELS", raising=False)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


def test_a_model_is_downloaded_once_with_no_token(hub):
    assert models.on_disk("embedding", None) is None
    assert not hub.requests
    path = models.locate("embedding", None)
    assert path.read_bytes() in hub.files.values()
    assert {token for _, token in hub.requests} == {None}
    hub.requests.clear()
    assert models.locate("embedding", None) == models.on_disk("embedding", None) == path
    assert not hub.requests


def test_the_hubs_export_takes_batches_though_it_declares_one_output(hub):
    sounds = np.random.default_rng(0).normal(0, 0.1, (6, 16240)).astype(np.float32)
    subsegments = [(sound, np.arange(100)) for sound in sounds]
    embedder = Embedder(models.locate("embedding", None))
    np.testing.assert_array_equal(embedder(subsegments), [embedder([each])[0] for each in subsegments])


def test_a_damaged_copy_is_replaced(hub):
    path = models.locate("segmentation", None)
    content = path.read_bytes()
    path.write_bytes(content[:-1])
    assert models.on_disk("segmentation", None) is None
    assert models.locate("segmentation", None).read_bytes() == content


@pytest.mark.parametrize("name", models.DOWNLOADS)
@pytest.mark.parametrize(("fault", "cause"), [("refuses", "403"), ("garbles", "wrong SHA-256")])
def test_a_failed_download_names_the_file_and_the_way_out(hub, name, fault, cause):
    hub.fault = fault
    with pytest.raises(SailError) as raised:
        models.locate(name, None)
    for words in (cause, models.DOWNLOADS[name].file, f"--{name}-model", "SAIL_MODELS", "sail_plus"):
        assert words in str(raised.value)


def test_a_transfer_that_stalls_is_given_up(hub):
    hub.fault = "stalls"
    with pytest.raises(DownloadError, match=r"over 0\.2 s"):
        models.DOWNLOADS["embedding"].fetch(Patience(answer=20, transfer=0.2))


def test_a_given_file_must_exist(tmp_path):
    with pytest.raises(SailError, match=r"absent\.onnx: no such file"):
        models.default_system({"embedding": tmp_path / "absent.onnx"})


def test_the_default_is_neural_when_its_model_can_be_had(hub):
    assert models.default_system({}) == "neural"
    assert models.on_disk("embedding", None)


@pytest.mark.parametrize("fault", ["refuses", "hangs", "is down"])
def test_else_it_is_hybrid_within_seconds_and_one_line_says_so(hub, caplog, fault):
    hub.fault = fault
    if fault == "is down":
        hub.shutdown()
        hub.server_close()
    began = time.monotonic()
    with caplog.at_level(logging.INFO, "sail"):
        assert models.default_system({"embedding": None}) == "hybrid"
    (line,) = caplog.messages
    assert all(words in line for words in ("hybrid", "sail models --download", "--embedding-model"))
    assert "\n" not in line
    assert models.default_system({}) == "hybrid"  # with no second wait
    assert time.monotonic() - began < 7.5


@pytest.mark.parametrize("file", ["embedding.onnx", models.DOWNLOADS["embedding"].file, "my_campplus.onnx"])
def test_the_folder_comes_before_the_hub_and_after_a_given_file(hub, tmp_path, monkeypatch, file):
    monkeypatch.setenv("SAIL_MODELS", str(tmp_path))
    for name in (file, "given.onnx"):
        (tmp_path / name).touch()
    assert models.default_system({}) == "neural"
    assert models.locate("embedding", None) == tmp_path / file
    assert models.locate("embedding", tmp_path / "given.onnx") == tmp_path / "given.onnx"
    assert not hub.requests


def test_of_two_candidates_in_the_folder_none_is_guessed(tmp_path, monkeypatch):
    monkeypatch.setenv("SAIL_MODELS", str(tmp_path))
    for name in ("campplus_en.onnx", "campplus_zh.onnx"):
        (tmp_path / name).touch()
    with pytest.raises(SailError, match=r"campplus_en\.onnx and campplus_zh\.onnx"):
        models.on_disk("embedding", None)


def test_the_command_lists_and_then_fills_the_folder(hub, cli, tmp_path, monkeypatch):
    folder = tmp_path / "new" / "models"
    monkeypatch.setenv("SAIL_MODELS", str(folder))
    listed = cli("models")
    assert (listed.status, listed.out.count("not on disk"), hub.requests) == (0, 2, [])
    fetched = cli("models", "--download")
    assert fetched.status == 0
    assert {path.read_bytes() for path in folder.iterdir()} == set(hub.files.values())
    assert all(str(folder / f"{name}.onnx") in fetched.out for name in models.DOWNLOADS)


def test_the_command_fetches_what_it_can_and_fails_for_the_rest(hub, cli):
    del hub.files[next(iter(hub.files))]
    ended = cli("models", "--download")
    assert ended.status == 1
    assert "error: the segmentation model" in ended.err
    assert models.on_disk("embedding", None)
