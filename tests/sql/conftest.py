"""Four real databases. PostgreSQL and MariaDB are started here, on loopback, in a folder of their own."""

import os
import secrets
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import pytest

STARTING_SECONDS = 120
# Neither server runs as root.
AS_USER = {"user": "nobody", "extra_groups": []} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}

# By numpy's kind of dtype. Text gets a collation that ignores case and accents, as MariaDB's default does.
TYPES = {
    "duckdb": {"f": "DOUBLE", "M": "TIMESTAMP", "m": "INTERVAL", "O": "TEXT COLLATE NOCASE.NOACCENT"},
    "sqlite": {"f": "REAL", "M": "TEXT", "m": "REAL", "O": "TEXT COLLATE NOCASE"},
    "postgres": {"f": "FLOAT8", "M": "TIMESTAMP", "m": "INTERVAL", "O": "TEXT COLLATE loose"},
    "mariadb": {"f": "DOUBLE", "M": "DATETIME(6)", "m": "TIME(6)", "O": "TEXT COLLATE utf8mb4_general_ci"},
}


class Database:
    def __init__(self, dialect, connection):
        self.dialect = dialect
        self.cursor = connection.cursor()

    def quote(self, name):
        mark = "`" if self.dialect == "mariadb" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def store(self, table, name="t", types=None):
        """`types` has the SQL types of some columns."""
        usual = TYPES[self.dialect] | {"i": "BIGINT", "b": "BOOLEAN"}
        types = {column: usual[values.dtype.kind] for column, values in table.items()} | (types or {})
        self.cursor.execute(f"DROP TABLE IF EXISTS {self.quote(name)}")
        columns = ", ".join(f"{self.quote(column)} {types[column]}" for column in table)
        self.cursor.execute(f"CREATE TABLE {self.quote(name)} ({columns})")
        self.insert(table, self.quote(name))

    def insert(self, table, name):
        mark = "?" if self.dialect in ("duckdb", "sqlite") else "%s"
        rows = table.astype(object).itertuples(index=False)
        one_row = f"({', '.join([mark] * table.shape[1])})"
        cells = [self._cell(value) for row in rows for value in row]
        self.cursor.execute(f"INSERT INTO {name} VALUES {', '.join([one_row] * len(table))}", cells)

    def run(self, query):
        self.cursor.execute(query)
        names = [column[0] for column in self.cursor.description]
        return pd.DataFrame(list(self.cursor.fetchall()), columns=names, dtype=object)

    def labels(self, result, name="t", **options):
        query = result.to_sql(name, dialect=self.dialect, **options)
        return self.run(f"SELECT segment FROM ({query}) AS labelled").iloc[:, 0].tolist()

    def _cell(self, value):
        if pd.isna(value):
            return None
        if isinstance(value, pd.Timestamp):
            return value.isoformat() if self.dialect == "sqlite" else value.to_pydatetime()
        if isinstance(value, pd.Timedelta):
            return value.total_seconds() if self.dialect == "sqlite" else value.to_pytimedelta()
        return value.item() if hasattr(value, "item") else value


@pytest.fixture(
    scope="session",
    params=[
        "duckdb",
        "sqlite",
        pytest.param("postgres", marks=pytest.mark.slow),
        pytest.param("mariadb", marks=pytest.mark.slow),
    ],
)
def database(request):
    with CONNECTIONS[request.param]() as connection:
        yield Database(request.param, connection)


@contextmanager
def postgres():
    psycopg = pytest.importorskip("psycopg")
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, server = (find(program, folders, "postgresql") for program in ("initdb", "postgres"))
    password, port = secrets.token_hex(), free_port()
    with private_folder() as folder:
        write(folder / "password", password)
        options = ["--username=tests", "--auth=scram-sha-256", "--pwfile=password", "--no-sync"]
        run([initdb, "data", "--encoding=UTF8", "--locale=C", *options], folder)
        command = [server, "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]

        def connect():
            address = {"host": "127.0.0.1", "port": port, "dbname": "postgres"}
            return psycopg.connect(**address, user="tests", password=password, autocommit=True)

        with serving(command, folder, connect, psycopg.OperationalError) as connection:
            loose = "provider = icu, locale = 'und-u-ks-level1', deterministic = false"
            connection.execute(f"CREATE COLLATION loose ({loose})")
            yield connection


@contextmanager
def mariadb():
    pymysql = pytest.importorskip("pymysql")
    programs = ("mariadb-install-db", "mariadbd")
    install, server = (find(program, ["/usr/sbin"], "mariadb-server") for program in programs)
    password, port = secrets.token_hex(), free_port()
    with private_folder() as folder:
        user = f"'tests'@'127.0.0.1' IDENTIFIED BY '{password}'"
        write(folder / "start.sql", f"CREATE DATABASE tests;\nGRANT ALL ON tests.* TO {user};\n")
        options = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", "--skip-name-resolve"]
        options += ["--innodb-log-file-size=4M", "--innodb-flush-log-at-trx-commit=0"]
        run([install, *options, "--skip-test-db"], folder)
        address = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        command = [server, *options, *address, f"--init-file={folder}/start.sql"]

        def connect():
            address = {"host": "127.0.0.1", "port": port, "database": "tests"}
            return pymysql.connect(**address, user="tests", password=password, autocommit=True)

        with serving(command, folder, connect, pymysql.OperationalError) as connection:
            yield connection


CONNECTIONS = {
    "duckdb": lambda: pytest.importorskip("duckdb").connect(),
    "sqlite": lambda: closing(sqlite3.connect(":memory:")),
    "postgres": postgres,
    "mariadb": mariadb,
}


def find(program, folders, package):
    path = shutil.which(program, path=os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")]))
    return path or pytest.skip(f"{program} is not installed; Debian has it in the package {package}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def private_folder():
    """Not one of pytest's, which only their owner may enter. Its path is short, as a socket's must be."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        if AS_USER:
            shutil.chown(folder, AS_USER["user"])
        yield Path(folder)


def write(path, text):
    path.write_text(text)
    if AS_USER:
        shutil.chown(path, AS_USER["user"])


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False, **AS_USER)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def serving(command, folder, connect, not_ready):
    """A connection to a server, which is stopped afterwards."""
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **AS_USER)
    try:
        deadline = time.monotonic() + STARTING_SECONDS
        while True:
            try:
                connection = connect()
                break
            except not_ready:
                assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.2)
        with closing(connection):
            yield connection
    finally:
        server.terminate()
        server.wait(STARTING_SECONDS)
