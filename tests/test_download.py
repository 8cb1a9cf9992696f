"""Downloads, against a server on loopback."""

import gzip
import hashlib
import io
import random
import shutil
import ssl
import subprocess
import threading
import time
import zipfile
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from recaudit.data.download import fetch
from recaudit.data.published import Download, locate
from recaudit.errors import AuditError

from tests import runs

CONTENT = random.Random(0).randbytes(500_000)
SUM = f"md5:{hashlib.md5(CONTENT).hexdigest()}"


PAGE = b"<!doctype html><h1>Down for maintenance</h1>" * 400


class Handler(BaseHTTPRequestHandler):
    """Each request takes the next of the server's `faults`."""

    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        start *= server.resumes
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int) or start >= len(server.content):
            return self.answer(fault or 416, b"", {"Retry-After": server.retry_after})
        if fault in ("page", "text"):
            return self.answer(200, PAGE if fault == "page" else b"Back soon")
        if fault == "cut gzip":
            return self.answer(200, gzip.compress(server.content)[:200_000], {"Content-Encoding": "gzip"})
        start = {"earlier": start // 2, "later": start + 9}.get(fault, start)
        body = server.content[start:][: 100_000 if fault in ("part", "no length") else None]
        where = {"Content-Range": f"bytes {start}-{start + len(body) - 1}/{len(server.content)}"}
        length = {"Content-Length": None if fault == "no length" else len(body)}
        is_part = start or fault == "part"
        self.answer(
            206 if is_part else 200, body[: 200_000 if fault == "cut" else None], length | (where if is_part else {})
        )

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.starts, server.faults, server.resumes = CONTENT, [], [], True
        server.retry_after = None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def get(server, folder, checksum=SUM):
    return fetch(Download(f"{server.url}/data.bin", checksum, ()), folder, pause=0)


@pytest.mark.parametrize("resumes", [True, False])
def test_a_cut_connection_resumes_and_nothing_is_fetched_twice(server, tmp_path, resumes):
    server.faults, server.resumes = [503, "cut"], resumes
    assert get(server, tmp_path).read_bytes() == CONTENT
    get(server, tmp_path)
    assert server.starts[:2] == [0, 0] and len(server.starts) == 3 and 0 < server.starts[2] <= 200_000


def test_a_download_that_was_killed_at_its_last_byte_is_kept(server, tmp_path):
    (tmp_path / "data.bin.part").write_bytes(CONTENT)
    assert get(server, tmp_path).read_bytes() == CONTENT


def test_a_wrong_sum_keeps_the_file_and_says_how_to_accept_it(server, tmp_path):
    with pytest.raises(AuditError, match=f"dataset.checksums=.*data.bin.*{SUM}"):
        get(server, tmp_path, "md5:00")
    assert not (tmp_path / "data.bin").exists()
    assert get(server, tmp_path).read_bytes() == CONTENT
    assert len(server.starts) == 1


@pytest.mark.parametrize(
    "faults",
    [
        ["page"],
        ["text"],
        ["no length"] * 3,
        ["part"] * 9,
        ["cut gzip"],
        ["cut", "page"],
        ["cut", "earlier"],
        ["cut", "later"],
    ],
    ids=" ".join,
)
def test_a_response_that_is_not_the_file_is_got_over(server, tmp_path, faults):
    server.faults = list(faults)
    assert get(server, tmp_path).read_bytes() == CONTENT
    assert [file.name for file in tmp_path.glob("data*")] == ["data.bin"]


@pytest.mark.parametrize("fault", ["page", "text", "no length", "part", "cut gzip"])
def test_it_is_never_kept_or_offered_for_trust(server, tmp_path, fault):
    server.faults, server.resumes = [fault] * 99, False
    with pytest.raises(AuditError, match="Could not download") as raised:
        get(server, tmp_path)
    assert "trust" not in str(raised.value) and {file.name for file in tmp_path.glob("data*")} <= {"data.bin.part"}
    server.faults, server.resumes = [], True
    assert get(server, tmp_path).read_bytes() == CONTENT


def test_the_start_of_another_version_is_fetched_again(server, tmp_path):
    (tmp_path / "data.bin.part").write_bytes(b"old" * 1000)
    assert get(server, tmp_path).read_bytes() == CONTENT and server.starts == [3000, 0]


def test_a_page_under_the_files_name_is_named_as_one_and_left(server, tmp_path):
    (tmp_path / "data.bin").write_bytes(PAGE)
    with pytest.raises(AuditError, match=r"data.bin is a web page.*Delete it"):
        get(server, tmp_path)
    assert (tmp_path / "data.bin").read_bytes() == PAGE


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_up_to_ten_minutes(server, tmp_path, monkeypatch, as_date):
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    server.faults, server.retry_after = [429], formatdate(time.time() + 300, usegmt=True) if as_date else 300
    assert get(server, tmp_path).read_bytes() == CONTENT and waits == [pytest.approx(300, abs=60)]
    server.faults, server.retry_after = [503], 7200
    with pytest.raises(AuditError, match="HTTP 503; the server asks for a wait of 120 minutes"):
        get(server, tmp_path / "again")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_bad_certificate_is_named_with_the_way_out(tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key -out certificate"
    subprocess.run(["openssl", *request.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket, server.url = context.wrap_socket(server.socket, True), f"https://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with pytest.raises(AuditError, match=r"its certificate is bad: self.signed.*dataset\.mirror"):
            get(server, tmp_path)
        server.shutdown()


def test_offline_the_error_says_which_file_to_put_where(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(AuditError, match=f"{server.url}/data.bin .no connection.*put it at {tmp_path}/data.bin"):
        get(server, tmp_path)


def test_a_missing_file_is_not_asked_for_again(server, tmp_path):
    server.faults = [404]
    with pytest.raises(AuditError, match="HTTP 404"):
        get(server, tmp_path)
    assert len(server.starts) == 1


def test_a_folder_may_hold_files_packed_or_not(tmp_path):
    with pytest.raises(AuditError, match=r"no ratings.csv or ml-latest-small.zip in"):
        locate(tmp_path, "ratings.csv")
    (tmp_path / "ratings.csv.gz").write_bytes(gzip.compress(b""))
    assert locate(tmp_path, "ratings.csv").name == "ratings.csv.gz"


def test_two_audits_side_by_side_share_one_download_that_nothing_deletes(server, tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("ml-latest-small/ratings.csv", "userId,movieId,rating,timestamp\n1,1,4.0,9\n2,1,3.0,9\n")
        archive.writestr("ml-latest-small/movies.csv", "movieId,title,genres\n1,A film,Drama\n")
    server.content, name = packed.getvalue(), "ml-latest-small.zip"
    dataset = {
        "source": "movielens-small",
        "mirror": server.url,
        "checksums": {name: f"md5:{hashlib.md5(server.content).hexdigest()}"},
    }
    configs = [{"name": n, "dataset": dataset, "filter": {"min_item_users": 1, "min_user_items": 1}} for n in "ab"]
    audits = [
        subprocess.Popen(runs.command(tmp_path, c, "filter_plays"), cwd=tmp_path, stderr=subprocess.DEVNULL)
        for c in configs
    ]
    assert [audit.wait(120) for audit in audits] == [0, 0]
    runs.snakemake(tmp_path, configs[0], "filter_plays", "--forceall")
    runs.snakemake(tmp_path, configs[0], "--delete-all-output")
    assert (tmp_path / "resources" / "movielens-small" / name).read_bytes() == server.content
    assert len(server.starts) == 1
