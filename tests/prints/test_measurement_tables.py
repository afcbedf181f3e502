import pytest

from tests import needs
from wildprint.connectors.measurements import MeasuredPrint, is_measurement_table, read_measurements
from wildprint.schemas.errors import WildprintError


def written(folder, *lines):
    (folder / "prints.csv").write_text("\n".join(lines))
    return folder / "prints.csv"


@pytest.mark.parametrize(
    "lines",
    [
        ["Individual,Trail,Foot,V1,V2,Area 1", "007,A,LH,1.5,2.25,30", ",,,1.25,,31"],
        ["CHEETAH;Track;Side;v1;V2;area1", "007;A;left hind;1,5;2,25;30", "unknown;;;1,25;NA;31", ";;;;;"],
        ["Tiger,Trail,Paw,V1,V2,Area1,Notes", '007,A,Hind left,"1,5","2,25",30,wet', ',,,"1,25",-,31,'],
    ],
)
def test_spellings_give_the_same_prints(tmp_path, lines):
    assert is_measurement_table(written(tmp_path, *lines))
    assert read_measurements(tmp_path / "prints.csv") == [
        MeasuredPrint(2, "007", "A", "left-hind", {"v1": 1.5, "v2": 2.25, "area1": 30}),
        MeasuredPrint(3, None, None, None, {"v1": 1.25, "area1": 31}),
    ]


def test_numbers_that_give_the_animal_away_are_no_measurements(tmp_path):
    rows = [
        f"a{n // 3},{n + 1},{n % 2},{7 * n},2024-01-0{n + 1},{20 + n / 7},{100 + n},{n // 3 * 17},"
        + ",".join(f"{k + n * n / 9:.2f}" for k in range(3))
        for n in range(9)
    ]
    header = "animal,,Sex,PrintID,Date,GPS lat,seq,collar,print_length_mm,toe1_to_pad_mm,W"
    assert list(read_measurements(written(tmp_path, header, *rows))[0].values) == [
        "print_length_mm",
        "toe1_to_pad_mm",
        "w",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["path,individual,x,y,w,h,conf,width", "a.jpg,A,0,0,1,1,0.5,800"],
        ["pth,individual,x,y,w,h", "a.jpg,A,0,0,1,1"],
    ],
)
def test_a_listing_is_no_measurement_table(tmp_path, lines):
    assert not is_measurement_table(written(tmp_path, *lines))
    assert not is_measurement_table(tmp_path)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["animal,a,b,c", "A,1,2,3", "A,2,3,1", "B,1,2.o,3"], r"line 4: b '2\.o' is not a number"),
        (["animal,a,b,c", "A,1,2,1e300"], "too large"),
        (["animal,a,b,A", "A,1,2,3"], "two columns named"),
        (["animal,a,b,sex", "A,1,2,1"], "at least 3 columns"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, lines, message):
    with pytest.raises(WildprintError, match=message):
        read_measurements(written(tmp_path, *lines))


@pytest.mark.parametrize(("name", "shape"), [("Cheetah", (781, 38, 136)), ("AmurTiger", (605, 44, 128))])
def test_wildtrack_s_tables_are_read_whole(name, shape):
    prints = read_measurements(needs.data(f"print-tables/{name}.csv"))
    assert (len(prints), len({one.individual for one in prints}), len(prints[0].values)) == shape
