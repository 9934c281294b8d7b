import pytest

from clusterlib import read_table


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def read(saved):
    return lambda text, **options: read_table(saved(text), **options)
