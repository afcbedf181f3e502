import csv
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildprint.connectors import tables
from wildprint.connectors.tables import read_table
from wildprint.schemas.errors import WildprintError


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_table(path, ("name",), ("value", "seen_at"), {"name": ("identity",)})

    return read


@pytest.mark.parametrize(
    "text",
    [
        "name,value\nNA,1.5\n007,\n",
        "\ufeffName;VALUE\r\nNA;1,5\r\n007;NA\r\n",
        'sep=,\n"name","value"\n"NA","1,5"\n"007",""',
        "Tigers of 2024, by name\n,,\n\n Identity \t value \t\nNA\t 1.5 \t\n\t\t\n007\n",
        "value|notes|name\r1.5e0|a, b; c|NA\r||007\r",
        "name,value\nNA,1.5\n007,\nTotal:,1.5",
        "name, value\nNA, 1.5\nname, value\n007, -\n",
    ],
)
def test_the_forms_people_save(read, text):
    table = read(text)
    assert (table.text("name"), table.numbers("value"), table.times("seen_at")) == (
        ["NA", "007"],
        [1.5, None],
        [None] * 2,
    )


def test_names_that_look_alike_are_alike(read):
    assert set(read("name\nRío Norte\nRi\u0301o\u00a0Norte\u200b\nRío  Norte\0").tidy("name")) == {"Río Norte"}


def test_a_single_column_keeps_its_commas(read):
    assert read('name\na, b.jpg\n"c,d.jpg"\n').text("name") == ["a, b.jpg", "c,d.jpg"]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["526.000", "0,5"], [526000, 0.5]),
        (["1.234", "2"], [1.234, 2]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234,5", "1,234.5", "1 234,5", "1,234,567", "\N{MINUS SIGN}2"], [1234.5, 1234.5, 1234.5, 1234567, -2]),
    ],
)
def test_numbers(read, cells, numbers):
    assert read("name,value\n" + "\n".join(f'a,"{cell}"' for cell in cells)).numbers("value") == numbers


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-13T18:30:00",
        "2024:02:13 18:30:00",
        "2024/2/13 18:30",
        "20240213T183000",
        "13/02/2024 18:30",
        "2/13/24 6:30 PM",
        "13.02.2024, 18:30:00",
        "13-Feb-2024 18:30",
        "February 13, 2024 at 6:30\N{NARROW NO-BREAK SPACE}p.m.",
    ],
)
def test_times(read, text):
    assert read(f"name;seen at\na;{text}").times("seen_at") == [datetime(2024, 2, 13, 18, 30)]


def test_one_clear_date_settles_the_order_of_the_rest(read):
    assert read("name,seen_at,value\na,01/02/2024,03/25/2024").times("seen_at") == [datetime(2024, 1, 2)]


def test_a_zone_is_kept(read):
    (time,) = read("name,seen_at\na,13 Feb 2024 12:30 AM GMT+3").times("seen_at")
    assert time.isoformat() == "2024-02-13T00:30:00+03:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("value\n1", "has no 'name' column; its header is 'value'"),
        ("name,Name\na,b", "two columns named"),
        ("name,value\na,1,5", "line 2: more cells than the header's 2"),
        ('name,value\na,1\n"b,2\nc,3', "line 3: a quotation mark"),
        ('name,value\n\na,"1,234"', "line 3: value '1,234' may have a decimal comma"),
        ("name,value\na,inf", "is not a number"),
        ("name,seen_at\na,01/02/2024", "line 2: seen_at '01/02/2024' may have its day or its month first"),
        ("name,seen_at\na,13/02/2024\nb,02/13/2024", "may have its day or its month first"),
        ("name,seen_at\na,45335.77", "is not a date"),
        ("name,seen_at\na,Feb 2024", "is not a date"),
        ("name,seen_at\na,2024-02-30", "is not a date"),
        ("name,seen_at\na,2024-02-13 18:30 IST", "ends in 'IST'"),
    ],
)
def test_faults_name_their_cause(read, text, cause):
    with pytest.raises(WildprintError, match=cause):
        table = read(text)
        table.numbers("value"), table.times("seen_at")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_not_guessed(read, encoding):
    with pytest.raises(WildprintError, match="save it as UTF-8"):
        read("name\nZoë", encoding)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    with pytest.raises(WildprintError, match="limit of 2 rows"):
        read("name\na\nb\nc")
    monkeypatch.setattr(tables, "MAX_TABLE_BYTES", 2**20)
    with pytest.raises(WildprintError, match="limit of 1 MiB"):
        read("name\n" + "a" * 2**20)


names = st.text(st.characters(codec="utf-8", exclude_characters="\r"), min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(names, st.floats(allow_nan=False, allow_infinity=False))), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_reads_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("name", "value"), *rows])
    table = read_table(path, ("name", "value"))
    assert list(zip(table.text("name"), table.numbers("value"), strict=True)) == rows
