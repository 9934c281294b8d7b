"""The real ucimlrepo, against a server on loopback that has the quirks of UCI's."""

import json
import socket
import ssl
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import URLError

import pandas as pd
import pytest
import ucimlrepo.fetch

from clusterlib import load_dataset
from clusterlib._packaged import packaged
from clusterlib.datasets import _download

IDS = {"soybean": 91, "voting": 105, "credit": 27, "mushroom": 73, "adult": 2, "bank": 222}


def as_served(name):
    """The bundled table, changed as UCI's server changes it. The target is last."""
    table = pd.read_csv(packaged("data") / f"{name}.csv.gz", dtype=str, na_filter=False)
    if name == "adult":
        table.iloc[32561:] = table.iloc[32561:].replace("?", "")
        table.loc[32561:, "income"] += "."
    elif name == "bank":
        table = table.replace("unknown", "").rename(columns={"day": "day_of_week"})
    elif name == "mushroom":
        table = table.replace("?", "").rename(columns={"class": "poisonous", "bruises?": "bruises"})
    elif name == "credit":
        table = table.replace("?", "")[[f"A{i}" for i in range(15, 0, -1)] + ["A16"]]
    elif name == "voting":
        table.iloc[:200] = table.iloc[:200].replace("?", "")
        table = table.rename(columns={"party": "Class"})
    return table


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        reply = self.server.replies[self.path.partition("?")[0]]
        if reply == "silence":
            self.server.done.wait()
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply) + self.server.missing_bytes.get(self.path, 0)))
            self.end_headers()
            self.wfile.write(reply.encode())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.missing_bytes, self.requests, self.done = {}, {}, [], threading.Event()

    def offer(self, table, **changes):
        *features, target = table.columns
        variables = [{"name": name, "role": "Feature"} for name in features]
        metadata = {
            "name": "a table",
            "data_url": f"{self.url}/data.csv",
            "variables": [{"name": target, "role": "Target"}, *variables],
            "additional_info": None,
            "intro_paper": None,
        }
        self.replies["/api"] = json.dumps({"status": 200, "data": metadata | changes})
        self.replies["/data.csv"] = table.to_csv(index=False)


@pytest.fixture
def server(monkeypatch, tmp_path):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(ucimlrepo.fetch, "API_BASE_URL", f"{server.url}/api")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.done.set()
        server.shutdown()


@pytest.mark.parametrize("name", IDS)
def test_the_served_table_is_the_bundled_one(name, server):
    server.offer(as_served(name))
    with warnings.catch_warnings(record=True, action="always") as caught:
        served = load_dataset(name, "uci")
    bundled = load_dataset(name)
    assert server.requests == [f"/api?id={IDS[name]}", "/data.csv"]
    assert served.features.equals(bundled.features)
    assert served.labels.equals(bundled.labels)
    # This server has only the stand-ins for Soybean and Bank, and the loader notices.
    assert served.stand_in == bundled.stand_in == any("not the paper's" in str(w.message) for w in caught)


def test_the_second_load_comes_from_the_cache(server):
    server.offer(as_served("credit"))
    first, second = load_dataset("credit", "uci"), load_dataset("credit", "uci")
    assert len(server.requests) == 2
    assert first.features.equals(second.features)


def test_other_spellings_of_names_are_kept(server):
    server.offer(as_served("voting").rename(columns={"crime": "Crime"}))
    features = load_dataset("voting", "uci").features
    assert features["Crime"].tolist() == load_dataset("voting").features["crime"].tolist()


FAILURES = {
    "server error": lambda server: server.replies.update({"/api": 500}),
    "unknown id": lambda server: server.replies.update({"/api": '{"status": 404, "message": "none"}'}),
    "not JSON": lambda server: server.replies.update({"/api": "<html>Closed for repairs</html>"}),
    "other JSON": lambda server: server.replies.update({"/api": "{}"}),
    "no answer": lambda server: server.replies.update({"/api": "silence"}),
    "no data_url": lambda server: server.offer(as_served("credit"), data_url=None),
    "no CSV": lambda server: server.replies.update({"/data.csv": 404}),
    "no answer for the CSV": lambda server: server.replies.update({"/data.csv": "silence"}),
    "empty CSV": lambda server: server.replies.update({"/data.csv": ""}),
    "connection lost": lambda server: server.missing_bytes.update({"/data.csv": 100}),
    "last row cut": lambda server: server.replies.update({"/data.csv": server.replies["/data.csv"][:-9]}),
    "another table": lambda server: server.offer(as_served("voting")),
    "server down": lambda server: (server.shutdown(), server.server_close()),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failed_download_says_so_and_leaves_nothing(failure, server, tmp_path, monkeypatch):
    monkeypatch.setattr(_download, "TIMEOUT", 0.2 if failure.startswith("no answer") else 30)
    server.offer(as_served("credit"))
    FAILURES[failure](server)
    with pytest.raises(ConnectionError, match='could not download credit.*"bundled".*folder'):
        load_dataset("credit", "uci")
    assert not list(tmp_path.rglob("*"))
    assert socket.getdefaulttimeout() is None


def test_a_damaged_cache_names_its_file(server, tmp_path):
    server.offer(as_served("credit"))
    load_dataset("credit", "uci")
    (cached,) = tmp_path.rglob("*.gz")
    cached.write_bytes(cached.read_bytes()[:500])
    with pytest.raises(ValueError, match="damaged.*delete .*credit.csv.gz"):
        load_dataset("credit", "uci")


def test_missing_certificates_are_named_and_waiting_is_not_advised(server, monkeypatch):
    def refuse(*args, **kwargs):
        raise URLError(ssl.SSLCertVerificationError(1, "unable to get local issuer certificate"))

    monkeypatch.setattr("urllib.request.urlopen", refuse)
    with pytest.raises(ConnectionError, match="local issuer.*Install Certificates.*bundled") as caught:
        load_dataset("credit", "uci")
    assert "try again later" not in str(caught.value)


def test_the_servers_own_error_is_shown(server):
    server.replies["/api"] = 503
    with pytest.raises(ConnectionError, match="503.*try again later"):
        load_dataset("credit", "uci")
