import io

import openpyxl
import pytest

from cwm_cli.data import read_table, streams, text


@pytest.fixture
def save(tmp_path):
    def save(content, name="lab.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save):
    return lambda content, *names, **options: read_table(save(content), names, **options)


@pytest.fixture
def workbook():
    """The bytes of a workbook with the given rows on each named sheet."""

    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(buffer := io.BytesIO())
        return buffer.getvalue()

    return workbook


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a few hundred characters a long file."""
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 100)
    monkeypatch.setattr(streams, "HEAD_BYTES", 400)
