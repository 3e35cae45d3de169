"""--download, against a server on loopback that misbehaves to order."""

import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx2
import pytest
from miniatures import Run, ami_annotations, chime_json, delays, ids, mrt, prepare, put, sphere, wav

from sail.errors import OutputError, SailError
from sail.local import ami, chime5, download, icsi
from sail.local.download import Mirror


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path[1:]
        server.requests.append((name, self.headers["Range"]))
        fault = server.faults.pop(0) if server.faults else {}
        if name not in server.files or "status" in fault:
            return self.send_error(fault.get("status", 404))
        body = server.files[name]
        tag, first = f'"{hashlib.sha256(body).hexdigest()}"', 0
        ranged = self.headers["Range"] and not fault.get("no_ranges")
        if ranged and (self.headers["If-Range"] == tag or fault.get("no_if_range")):
            first = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        self.send_response(206 if first else 200)
        self.send_header("ETag", tag)
        if first:
            self.send_header("Content-Range", f"bytes {first}-{len(body) - 1}/{len(body)}")
        if not fault.get("unsized"):
            self.send_header("Content-Length", str(len(body) - first))
        self.end_headers()
        self.wfile.write(body[first:][: fault.get("cut")])
        return None

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    """`faults` has an entry for each of the next requests. No request can go anywhere else."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = {"a.wav": wav()}, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # a client that has seen enough hangs up
        stream = httpx2.stream

        def direct(method, url, **options):
            assert url.startswith(f"{server.url}/")
            return stream(method, url, trust_env=False, **options)

        monkeypatch.setattr(httpx2, "stream", direct)
        monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


def fetch(server, folder, *names):
    with Mirror(server.url, folder) as mirror:
        for name in names or ["a.wav"]:
            mirror.fetch(name, name)


def visible(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.startswith(".")}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def interrupted(server, folder):
    server.faults = [{"cut": 1000}, {"status": 503}, {"status": 503}]
    with pytest.raises(SailError, match=r"cannot download .*a\.wav: .*503.* resumes"):
        fetch(server, folder)
    assert not visible(folder)


def test_a_connection_that_keeps_dropping_is_resumed_and_then_left_alone(server, tmp_path):
    server.faults = [{"cut": 100_000}] * 5
    fetch(server, tmp_path)
    fetch(server, tmp_path)
    assert visible(tmp_path) == {"a.wav": wav()}
    assert [asked for _, asked in server.requests] == [None, *(f"bytes={n}00000-" for n in range(1, 6))]


def test_a_later_run_resumes(server, tmp_path):
    interrupted(server, tmp_path)
    fetch(server, tmp_path)
    assert (visible(tmp_path), server.requests[-1]) == ({"a.wav": wav()}, ("a.wav", "bytes=1000-"))


@pytest.mark.parametrize("fault", [{}, {"no_ranges": True}, {"no_if_range": True}])
def test_two_versions_of_a_file_are_never_joined(server, tmp_path, fault):
    interrupted(server, tmp_path)
    server.files["a.wav"], server.faults = wav()[:44] + wav()[44:][::-1], [fault]
    fetch(server, tmp_path)
    assert visible(tmp_path) == server.files


def test_a_range_that_is_refused_starts_the_file_anew(server, tmp_path):
    interrupted(server, tmp_path)
    server.faults = [{"status": 416}]
    fetch(server, tmp_path)
    assert (visible(tmp_path), server.requests[-1]) == ({"a.wav": wav()}, ("a.wav", None))


def test_ctrl_c_after_the_last_byte_loses_nothing(server, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("pathlib.Path.rename", stop)
        fetch(server, tmp_path)
    assert not visible(tmp_path)
    fetch(server, tmp_path)
    assert (visible(tmp_path), server.requests[-1][1]) == ({"a.wav": wav()}, f"bytes={len(wav()) - 1}-")


@pytest.mark.parametrize(
    ("name", "content", "fault", "cause"),
    [
        ("b.wav", lambda: b"<html>Down for repairs</html>", {}, "not a WAV file"),
        ("b.wav", lambda: b"", {}, "not a WAV file"),
        ("b.wav", lambda: wav()[:300_000], {}, "shorter than its WAV header"),
        ("b.wav", wav, {"unsized": True, "cut": -2}, "shorter than its WAV header"),
        ("b.sph", lambda: b"<html/>", {}, "not a SPHERE file"),
        ("b.sph", lambda: sphere(shorten=True), {"unsized": True, "cut": -900}, "SPHERE header|decoded"),
    ],
)
def test_a_broken_file_is_not_kept_and_the_others_are(server, tmp_path, name, content, fault, cause):
    server.files[name], server.faults = content(), [fault]
    with pytest.raises(SailError, match=rf"{name}: .*({cause})"):
        fetch(server, tmp_path, name, "a.wav")
    assert visible(tmp_path) == {"a.wav": wav()}


def test_the_users_own_file_is_checked_and_never_lost(server, tmp_path):
    server.files["b.wav"] = wav()
    inode = (put(tmp_path, {"a.wav": wav()[:-10], "b.wav": wav()}) / "b.wav").stat().st_ino
    fetch(server, tmp_path, "a.wav", "b.wav")
    assert visible(tmp_path) == {"a.wav": wav(), "a.wav.~1~": wav()[:-10], "b.wav": wav()}
    assert (tmp_path / "b.wav").stat().st_ino == inode


def test_a_full_disk_is_no_fault_of_the_network(server, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OutputError, match="No space left"):
        fetch(server, tmp_path)
    assert (visible(tmp_path), len(server.requests)) == ({}, 1)


def test_a_damaged_archive_is_not_unpacked(server, tmp_path):
    whole = zipped({"words/a.xml": "some words"})
    for content in (whole[:-30], whole.replace(b"some", b"same")):
        server.files["x.zip"] = content
        with pytest.raises(SailError, match=r"x\.zip: .*archive"), Mirror(server.url, tmp_path) as mirror:
            mirror.unpack("x.zip")
        assert not visible(tmp_path)


@pytest.mark.parametrize("url", [None, "", "a folder", "http://", "http:///x"])
def test_the_base_url_is_checked(server, tmp_path, url):
    with pytest.raises(SailError, match=r"corpus\.base_url must be"):
        Mirror(url, tmp_path)


@pytest.mark.parametrize("mic", ["auto", "table"])
def test_icsi(server, tmp_path, mic):
    transcripts = {"transcripts/Bmr013.mrt": mrt("Bmr013"), "transcripts/Btr001.mrt": mrt("Btr001", "AB")}
    server.files["ICSICorpusAnnotations/ICSI_original_transcripts.zip"] = zipped(transcripts)
    for name, channel in (("Bmr013", "6"), ("Btr001", "A")):
        server.files[f"ICSIsignals/NXT/{name}.interaction.wav"] = wav()
        server.files[f"ICSIsignals/SPH/{name}/chan{channel}.sph"] = sphere(shorten=True)
    settings = {
        "sets": {"train": ["Btr001"], "test": ["Bmr013", "Bmr018"]},
        "mic": mic,
        "base_url": server.url,
    }
    icsi.download(tmp_path, digits="keep", **settings)
    dataset = prepare("icsi", tmp_path, **settings)
    assert ids(dataset) == {"train": ["Btr001"], "test": ["Bmr013"]}
    assert dataset.sets["train"][0].audio.path.name == (
        "chanA.sph" if mic == "table" else "Btr001.interaction.wav"
    )


def serve_ami(server, mic):
    names = ("ES2011a", "ES2004a")
    server.files["AMICorpusAnnotations/ami_public_manual_1.6.2.zip"] = zipped(ami_annotations(names))
    server.files |= {f"AMICorpusMirror/amicorpus/{name}/audio/{name}.{mic}.wav": wav() for name in names}


def test_ami_asks_for_no_array_audio_that_does_not_exist(server, tmp_path):
    serve_ami(server, "Array1-01")
    ami.download(tmp_path, sets={"test": ["IS1003b", "ES2004a"]}, mic="Array1-01", base_url=server.url)
    assert [name.rpartition("/")[2] for name, _ in server.requests[1:]] == ["ES2004a.Array1-01.wav"]


def test_ami_from_download_through_all_stages(server, tmp_path):
    serve_ami(server, "Mix-Headset")
    run = Run("ami", [], tmp_path, "--download", f"corpus.base_url={server.url}", "corpus.sets.train=[]")
    assert ([*run.reference("dev")], [*run.reference("test")]) == (["ES2011a"], ["ES2004a"])
    run.check(missing="ES2004b")


def test_amis_array_from_download_through_all_stages(server, tmp_path):
    serve_ami(server, "Mix-Headset")
    folder = "AMICorpusMirror/amicorpus/ES2004a/audio"
    server.files |= {f"{folder}/ES2004a.Array1-0{n}.wav": wav(delay=n) for n in range(1, 9)}
    sets = ("corpus.sets.train=[]", "corpus.sets.dev=[]", "corpus.sets.test=[ES2004a,ES2004b]")
    run = Run("ami", [], tmp_path, "--download", f"corpus.base_url={server.url}", "corpus.mic=Array1", *sets)
    assert delays(run.audio("test")["ES2004a"]) == [1, 2, 3, 4, 5, 6, 7, 8]
    run.check(missing="ES2004b")


@pytest.mark.parametrize(("mic", "channels"), [("tables", "AB"), ("headsets", "06")])
def test_icsis_microphones(server, tmp_path, mic, channels):
    transcripts = zipped({"transcripts/Btr001.mrt": mrt("Btr001", "AB")})
    server.files["ICSICorpusAnnotations/ICSI_original_transcripts.zip"] = transcripts
    server.files |= {f"ICSIsignals/SPH/Btr001/chan{n}.sph": sphere() for n in "067AB"}
    icsi.download(tmp_path, sets={"test": ["Btr001"]}, mic=mic, base_url=server.url)
    assert sorted(file.stem for file in tmp_path.rglob("*.sph")) == [f"chan{n}" for n in channels]


def tarred(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz", compresslevel=0) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def test_chime6_fetches_the_archives_of_its_sets(server, tmp_path):
    audio = {f"CHiME6_eval/CHiME6/audio/eval/S01_U06.CH{n}.wav": wav(delay=n) for n in (1, 2, 3, 4)}
    server.files["CHiME6_eval.tar.gz"] = tarred(audio)
    transcripts = {"transcriptions/eval/S01.json": chime_json("S01").encode()}
    server.files["CHiME6_transcriptions.tar.gz"] = tarred(transcripts)
    chime5.download(tmp_path, sets={"test": ["S01"]}, base_url=server.url)
    assert delays(prepare("chime5", tmp_path, mic="U06.all").sets["test"][0].audio) == [1, 2, 3, 4]


def test_a_damaged_tar_archive_is_not_unpacked(server, tmp_path):
    whole = tarred({"a.json": b"some words"})
    for number, content in enumerate((whole[:-4], whole.replace(b"some", b"same"))):
        server.files["x.tar.gz"], folder = content, tmp_path / str(number)
        with pytest.raises(SailError, match=r"x\.tar\.gz: .*damaged"), Mirror(server.url, folder) as mirror:
            mirror.unpack("x.tar.gz")
        assert not list(folder.rglob("a.json"))
