"""Miniature corpora in the real layouts, with simulated speech, and a way to run recipes on them."""

import csv
import io
import json
import pkgutil
import wave
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from meetings import make_meeting

from sail.io.audio import SAMPLE_RATE, Excerpt, read_channels
from sail.io.data_dir import read_wav_scp
from sail.io.rttm import read_rttm
from sail.io.uem import read_uem
from sail.steps.cli import main

RECIPES = Path(__file__).resolve().parent.parent / "recipes"
SECONDS = 20


def meeting():
    return make_meeting(2, SECONDS, 1)


def talk(first="A", second="B", shift=0.0):
    """The meeting's turns as (start, end, speaker), in hundredths of a second as transcribers write them."""
    names = {"ljspeech": first, "john": second}
    return sorted((round(s + shift, 2), round(e + shift, 2), names[who]) for s, e, who in meeting().turns)


def _pcm(lead=0, delay=0):
    samples = np.roll(np.append(np.zeros(lead * SAMPLE_RATE), meeting().samples), delay)
    return np.clip(np.rint(samples * 32768), -32768, 32767).astype("<i2")


@cache
def wav(lead=0, channels=1, delay=0):
    """The meeting as a WAV file, after `lead` seconds of silence. A `delay` in samples marks a microphone."""
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((channels, 2, SAMPLE_RATE, 0, "NONE", ""))
        writer.writeframes(_pcm(lead, delay).repeat(channels).tobytes())
    return file.getvalue()


@cache
def sphere(lead=0, shorten=False, delay=0):
    pcm = _pcm(lead, delay)
    coding = "pcm,embedded-shorten-v2.00" if shorten else "pcm"
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_count -i {len(pcm)}\nsample_rate -i {SAMPLE_RATE}\n"
        f"sample_n_bytes -i 2\nsample_byte_format -s2 01\nsample_coding -s{len(coding)} {coding}\nend_head\n"
    )
    return header.encode().ljust(1024) + (_shortened(pcm) if shorten else pcm.tobytes())


def _shortened(pcm):
    """Shorten at its simplest: Rice-coded first differences, in blocks of 250."""

    def rice(value, bits):
        return "0" * (value >> bits) + f"{value % (1 << bits) + (1 << bits):b}"

    little_endian, channels, block, diff1, quit_ = 5, 1, 250, 1, 4
    bits = [rice(8, 2) + rice(value, 8) for value in (little_endian, channels, block, 0, 0, 0)]
    steps = np.diff(pcm.astype(int), prepend=0)
    for row in np.where(steps < 0, -2 * steps - 1, 2 * steps).reshape(-1, block).tolist():
        bits += [rice(diff1, 2), rice(9, 3), *(rice(value, 10) for value in row)]
    text = "".join([*bits, rice(quit_, 2)])
    text += "0" * (-len(text) % 32)
    return b"ajkg\x02" + int(text, 2).to_bytes(len(text) // 8)


def delays(audio):
    """The `delay` of each channel's microphone, from -99 to 99, or None for one that is not the meeting."""
    start = meeting().samples[: 5 * SAMPLE_RATE]
    found = []
    for channel in read_channels(Excerpt(audio, 0, 5)):
        delay = int(np.correlate(channel, start[99:-99]).argmax()) - 99
        found.append(delay if abs(np.roll(start, delay) - channel)[99:-99].max() < 1e-3 else None)
    return found


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def rttm(name, turns, tail="<NA> <NA>"):
    return "".join(f"SPEAKER {name} 1 {s} {e - s:.3f} <NA> <NA> {who} {tail}\n" for s, e, who in turns)


def stm(name, turns):
    return ";; a comment\n" + "".join(f"{name} 1 {who} {s} {e} <o,male> words\n" for s, e, who in turns)


def lab(turns):
    return "".join(f"{start} {end} speech\n" for start, end, _ in turns)


def mrt(name, table=("6", "7"), more=""):
    """Each turn is two touching segments, with its words inside an element. The others hold no speech."""
    channels = "".join(
        f'<Channel Name="chan{n}" Mic="{"c2" if n in table else "s1"}" AudioFile="chan{n}.sph"/>'
        for n in "067AB"
    )
    worn = [n for n in "067AB" if n not in table]
    segments = "".join(
        f'<Segment StartTime="{a}" EndTime="{b}" Participant="{who}">\n'
        f"<Emphasis> {said} </Emphasis></Segment>"
        for start, end, who in talk("fe001", "mn002")
        for a, b, said in ((start, start + 0.1, "O_K"), (start + 0.1, end, "@@"))
    )
    return f"""<?xml version="1.0" encoding="iso-8859-1"?>
<!DOCTYPE Meeting SYSTEM "Meeting1.dtd">
<Meeting Session="{name}"><Preamble><Channels>{channels}</Channels>
<Participants><Participant Name="fe001" Channel="chan{worn[0]}"/>
<Participant Name="mn002" Channel="chan{worn[1]}"/><Participant Name="me003"/></Participants>
</Preamble><Transcript StartTime="0.0" EndTime="{SECONDS}.032">
<Segment StartTime="0.0" EndTime="9.0" Participant="me003"> <VocalSound Description="laugh"/> . </Segment>
<Segment StartTime="1.0" EndTime="2.0" CloseMic="false">nobody's words</Segment>
{segments}{more}</Transcript></Meeting>"""


def ami_annotations(names):
    """Meetings of three, with agents out of order, a silent speaker and a fourth file of nobody's."""
    root = '<?xml version="1.0" encoding="ISO-8859-1"?><nite:root xmlns:nite="http://nite.sourceforge.net/">'
    cast = "".join(
        f'<speaker nxt_agent="{agent}" channel="{channel}" global_name="{who}"/>'
        for channel, (agent, who) in enumerate((("B", "MTD011UID"), ("C", "MEE003"), ("A", "FEE001")))
    )
    meetings = "".join(f'<meeting observation="{name}" duration="99">{cast}</meeting>' for name in names)
    files = {"corpusResources/meetings.xml": f"{root}{meetings}</nite:root>"}
    odd = (
        '<w>untimed</w><w starttime="9.5" endtime="3">backwards</w><w starttime="4" endtime="4" punc="true">.'
        '</w><vocalsound starttime="0" endtime="19" type="laugh"/>'
    )
    for agent in "ABCD":
        words = "".join(
            f'<w starttime="{s}" endtime="{s + 0.1:.2f}">caf\xe9</w>'
            f'<w starttime="{s + 0.1:.2f}" endtime="{e}"/>'
            for s, e, who in talk()
            if who == agent
        )
        for name in names:
            files[f"words/{name}.{agent}.words.xml"] = f"{root}{words}{odd}</nite:root>".encode("latin-1")
    return files


def pilot_transcript():
    turns = "".join(
        f"{start} {end} {who}: some words\n\n" for start, end, who in talk("Subj_001", "Subj_002")
    )
    return f"# a header\n\n0.0 9.0 Subj_003: {{laugh}} [noise]\n\n{turns}"


def chime_json(session, clocks=None, more=()):
    """`clocks` gives each device's lag, for CHiME-5; without it, CHiME-6's one time."""

    def at(seconds):
        if clocks is None:
            return f"00:00:{seconds:05.2f}"
        return {device: f"0:00:{seconds + lag:05.2f}" for device, lag in clocks.items()}

    said = [(*turn, "Pass the salt.") for turn in talk("P05", "P06")] + [(9, 8, "P07", "Backwards."), *more]
    return json.dumps(
        [
            {"session_id": session, "words": words, "start_time": at(start), "end_time": at(end)}
            | ({"speaker": who} if who else {})
            for start, end, who, words in said
        ]
    )


def recipe_settings(corpus):
    return yaml.safe_load((RECIPES / corpus / "recipe.yaml").read_text())["corpus"]


def prepare(corpus, *folders, **overrides):
    settings = recipe_settings(corpus) | overrides
    return pkgutil.resolve_name(settings.pop("_target_"))(list(folders), folders[0] / "scratch", **settings)


def ids(dataset):
    return {part: [recording.id for recording in recordings] for part, recordings in dataset.sets.items()}


def rounded(recording):
    annotation = getattr(recording, "reference", recording)
    return sorted((round(start, 3), round(end, 3), who) for start, end, who in annotation.turns)


class Run:
    """A recipe taken through all its stages."""

    def __init__(self, corpus, folders, work, *arguments):
        dirs = [word for folder in folders for word in ("--corpus-dir", str(folder))]
        options = ["--work-dir", str(work), "--stage", "0", "--systems", "bic", "--nj", "1"]
        assert main(["run", "--corpus", corpus, *dirs, *options, *arguments]) == 0
        self.data, self.exp = work / "data" / corpus, work / "exp" / corpus
        with (self.exp / "results.csv").open() as file:
            self.rows = [row for row in csv.DictReader(file) if row["variant"] == "tuned"]
        self.report = (self.exp / "RESULTS.md").read_text().replace("\\", "")
        self.log = (self.exp / "log" / "run.log").read_text()

    def reference(self, part):
        return {name: rounded(found) for name, found in read_rttm(self.data / part / "ref.rttm").items()}

    def audio(self, part):
        """What wav.scp gives for each recording."""
        return read_wav_scp(self.data / part / "wav.scp")

    def uem(self, part):
        return {name: rows.tolist() for name, rows in read_uem(self.data / part / "all.uem").items()}

    def row(self, part="test", subset="all", protocol="full"):
        (row,) = (r for r in self.rows if (r["set"], r["subset"], r["protocol"]) == (part, subset, protocol))
        return row

    def check(self, missing, part="test"):
        """The speech was found where the reference has it, and what is missing is named."""
        assert float(self.row(part, protocol="forgiving")["miss"]) < 25
        for table in ("wav.scp", "utt2spk", "spk2utt", "reco2dur", "feats.scp"):  # Kaldi's rule of the keys
            keys = [line.split()[0] for line in (self.data / part / table).read_text().splitlines()]
            assert keys == sorted(self.reference(part))
        assert missing in self.log
        assert missing in self.report
