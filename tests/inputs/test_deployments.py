from datetime import UTC, datetime

import duckdb
import pytest

from tests import needs
from wildprint.connectors.clocks import parse_clock_offset, parse_zone, zone_name
from wildprint.connectors.deployments import read_deployments
from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import Deployment


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "d.csv").write_text(text)
        return read_deployments(tmp_path / "d.csv")

    return read


def spans(deployments):
    return [(str(one.started_at), str(one.ended_at)) for one in deployments]


def test_a_spreadsheet_of_stations(read):
    found = read(
        "Survey 2024\n\nStation;Camera;Lat;Long;Start;End;Time zone;Clock offset\n"
        "NA;007;1°30'S;36,821;13/01/2024 09:30;02/03/2024;africa/nairobi;-12:00\n"
    )
    start, end = datetime(2024, 1, 13, 9, 30), datetime(2024, 3, 2, 23, 59, 59)
    assert found == [Deployment("007", "NA", -1.5, 36.821, start, end, "Africa/Nairobi", -43200)]


def test_camtrapr_table_with_a_breakdown_and_cameras_numbered_per_station(read):
    found = read(
        '"","Station","Camera","utm_y","utm_x","Setup_date","Retrieval_date","Problem1_from","Problem1_to"\n'
        '"1","A","Cam1",604000,526000,"02/04/2009","14/05/2009",NA,NA\n'
        '"2","B","Cam1",606000,523000,"03/04/2009","16/05/2009","01/05/2009","05/05/2009"\n'
    )
    assert [(one.camera, one.easting) for one in found] == [("A/Cam1", 526000), ("B/Cam1", 523000), ("B/Cam1", 523000)]
    assert spans(found[1:]) == [
        ("2009-04-03 00:00:00", "2009-04-30 23:59:59"),
        ("2009-05-06 00:00:00", "2009-05-16 23:59:59"),
    ]


def test_a_moved_camera_leaves_one_station_as_it_reaches_the_next(read):
    found = read("camera,station,start,end\nc,A,2024-01-01,2024-02-01\nc,B,2024-02-01,\nc,C,2024-03-01 08:00,\n")
    assert spans(found) == [
        ("2024-01-01 00:00:00", "2024-02-01 12:00:00"),
        ("2024-02-01 12:00:00", "2024-03-01 08:00:00"),
        ("2024-03-01 08:00:00", "None"),
    ]


def test_times_with_an_offset_become_local(read):
    named, fixed = read("station,start,zone\nA,2024-01-01T00:00Z,Asia/Kolkata\nB,2024-01-01T06:00+05:45,\n")
    assert (named.camera, named.started_at) == ("A", datetime(2024, 1, 1, 5, 30))
    assert (fixed.timezone, fixed.started_at) == ("GMT+05:45", datetime(2024, 1, 1, 6))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,when\na,b", "no 'station' or 'camera' column"),
        ("station,camera\n", "lists no deployments"),
        ("station,camera,lat,lon\n,,1,1", "line 2: it names neither"),
        ("station,lat,lon\nA,604000,526000", "line 2: lat '604000' is not between"),
        ("station,lat,lon\nA,36 E,1 S", "line 2: lat '36 E' is not in degrees"),
        ("station,lat,lon\nA,1,", "needs both"),
        ("station,zone\nA,IST", "zone 'IST' is not a zone"),
        ("station,start\nA,01/02/2024", "line 2: start '01/02/2024' may have its day or its month first"),
        ("station,start,end\nA,2024-02-01,2024-01-01", "before it starts"),
        ("station,start\nA,0024-02-01", "year 24"),
        ("station,Clock offset (h)\nA,12", "'12' is not a clock offset"),
        ("station,offset\nA,+05:30", "name it timezone or clock_offset"),
        ("station,x,y\nA,36.8,-1.3", "look like degrees"),
        ("station,camera\nA,c\nB,C", r"line 3: camera 'C' is still at 'A' \(line 2\)"),
        ("station,camera,start,end\nA,c,2024-01-01,2024-03-01\nB,c,2024-02-01,", "still at 'A'"),
    ],
)
def test_faults_name_their_cause(read, text, cause):
    with pytest.raises(WildprintError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("-12:00", -43200),
        ("\N{MINUS SIGN}0:05:30", -330),
        ("+365d", 365 * 86400),
        ("1h 30m", 5400),
        ("- 1h30min", -5400),
        ("1,5 Hours", 5400),
        ("2 days, 01:00:00", 176400),
        ("0", 0),
    ],
)
def test_clock_offsets(text, seconds):
    assert parse_clock_offset(text) == seconds


@pytest.mark.parametrize("text", ["1 year", "1 month", "-", "1h -5m", "-1 day, 23:00:00", "99999999d", "1,000 s"])
def test_unclear_clock_offsets_are_refused(text):
    with pytest.raises(ValueError):
        parse_clock_offset(text)


@pytest.mark.parametrize("text", ["+05:30", "UTC-3:30", "GMT+2", "utc", "Asia/Kathmandu", "america/sao paulo"])
def test_duckdb_understands_a_zone_as_we_do(text):
    zone, noon = parse_zone(text), datetime(2024, 7, 1, 12)
    utc = duckdb.execute("SELECT timezone('UTC', timezone(?, ?))", [zone_name(zone), noon]).fetchone()[0]
    assert utc.replace(tzinfo=UTC) == noon.replace(tzinfo=zone)


def test_camtrap_dp_example():
    found = read_deployments(needs.data("cameras/camtrap-dp/example/datapackage.json"))
    start, end = datetime(2020, 5, 30, 4, 57, 37), datetime(2020, 7, 1, 11, 41, 41)
    assert len(found) == 4
    assert found[0] == Deployment("320", "B_HS_val 2_processiepark", 51.496, 4.774, start, end, "GMT+02:00")
