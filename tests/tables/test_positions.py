import numpy as np
import pandas as pd
import pytest

from geoml_backend.errors import GeoMLError
from geoml_backend.tables.positions.locating import as_points
from geoml_backend.tables.standard import standardize


@pytest.mark.parametrize(
    "columns",
    [
        {"Lat": -20.51, "Long": -70.255},
        {"lat": "20.51 S", "lon": "W70.255"},
        {"lat": "20°30.6'S", "lon": "70° 15′ 18″ W"},
        {"lat": "-20 30 36", "lon": "−70:15:18"},
        {"lat": "S 20º30,6’", "lon": "70d15m18sW"},
        {"lat": "-20,51", "lon": 289.745},
        {"Latitude (°S)": 20.51, "Longitude West": -70.255},
        {"Lat": 20.51, "N/S": "S", "Long": 70.255, "E/W": "W"},
        {"Lat deg": -20, "Lat min": 30.6, "Long deg": -70, "Long min": 15, "Long sec": 18},
        {"Lat deg": 20, "Lat min": 30.6, "NS": "S", "Long deg": 70, "Long min": 15.3, "EW": "W"},
        {"Lat": -20, "Unnamed: 1": 30.6, "Long": 70, "Unnamed: 3": 15, "Unnamed: 4": 18, "Unnamed: 5": "W"},
        {"LatD": -20, "LatM": 30, "LatS": 36, "Lon_D": -70, "Lon_M": 15, "Lon_S": 18},
        {"Lat (°)": -20, "Lat (')": 30.6, "Long (°)": -70, "Long (')": 15.3},
        {"Lat/Long": "-20.51, -70.255"},
        {"Long, Lat": "-70,255 -20,51"},
        {"Location": "20°30.6'S 70°15'18\"W"},
        {"GPS": "W 70.255 S 20.51"},
        {"lat min": -20.52, "lat max": -20.5, "lon min": -70.26, "lon max": -70.25},
        {"latitude": np.nan, "longitude": np.nan, "Lat": -20.51, "Lon": -70.255},
    ],
)
def test_spellings_of_a_position(columns):
    point = as_points(pd.DataFrame([columns])).geometry.item()
    assert (point.x, point.y) == pytest.approx((-70.255, -20.51))


def test_a_pair_of_unstated_order_is_noted(read):
    samples, notes = read("sample,Coordinates,Zr\nA1,1.5 2.5,80\nA2,1.5 2.5,80\nA3,1.5 2.5 3.5,80\n")
    assert samples.geometry.to_wkt().tolist() == ["POINT (2.5 1.5)", "POINT (2.5 1.5)", "POINT EMPTY"]
    assert "read as lat/long" in notes
    assert "no position in row 4" in notes
    samples, notes = read("sample,Coordinates,Zr\nA1,1.5 2.5,80\n", columns={"Coordinates": "long/lat"})
    assert (samples.geometry.item().wkt, notes) == ("POINT (1.5 2.5)", "")


@pytest.mark.parametrize("cell", ["rim", "Site 1.5", "12 30", "1.5", '"1,5"'])
def test_other_locations_are_no_positions(read, cell):
    samples, notes = read(f"sample,Location,Zr\nA1,{cell},80\n")
    assert (samples.geometry.is_empty.item(), notes) == (True, "")


def test_less_than_a_degree_south():
    assert as_points(pd.DataFrame({"lat": ["-0 30"], "lon": ["0°30'W"]})).geometry.item().coords[0] == (-0.5, -0.5)


@pytest.mark.parametrize("position", ["95,100", "0,0", "20 E,30 N", "20°75',30", "about 20,30", "120,-20"])
def test_an_impossible_position_is_reported_and_the_row_kept(read, position):
    samples, notes = read(f"sample,lat,lon,Zr\nA1,{position},80\n")
    assert samples.geometry.is_empty.all()
    assert samples["Zr"].item() == 80
    assert "position" in notes


def test_a_box_across_the_date_line(read):
    samples, _ = read("sample,lat min,lat max,lon min,lon max,Zr\nA1,0,0,-179,177,80\n")
    assert samples.geometry.x.item() == 179
    assert samples["position_uncertainty_km"].item() == pytest.approx(222, abs=1)


def test_rounding_tells_how_well_a_position_is_known(read):
    samples, _ = read("sample,lat,lon,Zr\nA1,0,20,1\nA2,0.1,20,1\nA3,0°01',20°02',1\nA4,0.1234,20.1,1\nA5,,,1\n")
    np.testing.assert_allclose(samples["position_uncertainty_km"], [78.6, 7.86, 1.31, 0.0079, np.nan], rtol=0.01)


@pytest.mark.parametrize("header", ["X,Y,Zr,Y", "x,y,Zr,Y", "Easting,Northing,Zr,Y", "X,Y,Zr,Y (ppm)", "mE,mN,Zr,Y"])
def test_one_y_is_a_coordinate_and_one_is_yttrium(read, header):
    text = f"sample,{header}\nA1,650100,7700200,80,25\n"
    samples, notes = read(text)
    assert samples.geometry.is_empty.all()
    assert "crs=" in notes
    samples, notes = read(text, crs="EPSG:32750")
    assert (samples.geometry.item().coords[0], samples.crs.to_epsg(), notes) == ((650100, 7700200), 32750, "")
    assert samples["Y"].item() == standardize(samples)["Y"].item() == 25


def test_the_user_may_call_the_y_beside_x_yttrium(read):
    samples, _ = read("sample,X,Y,Zr\nA1,3,25,80\n", columns={"Y": "Y"})
    assert standardize(samples)["Y"].item() == 25


def test_a_lone_y(read):
    assert read("sample,Y,Zr\nA1,25,80\n")[0]["Y"].item() == 25
    assert "Y" not in read("sample,X,Y,Zr\nA1,120.1,20.5,80\n")[0]


@pytest.mark.parametrize(("crs", "message"), [("UTM somewhere", "not a known"), (32750, "look like degrees")])
def test_a_wrong_coordinate_system(read, crs, message):
    with pytest.raises(GeoMLError, match=message):
        read("sample,X,Y,Zr\nA1,120.1,-20.5,80\n", crs=crs)


def test_one_coordinate_system_cannot_serve_two_zones(read):
    with pytest.raises(GeoMLError, match="zones 50, 51"):
        read("sample,Zone,X,Y,Zr\nA1,50K,650100,7700200,80\nA2,51K,250100,7700200,80\n", crs=32750)


def test_positions_from_a_second_table(read, tmp_path):
    (tmp_path / "sites.csv").write_text("Locality;Lat;Long\nnorth ridge;1,5;2,5\nCove;3;4\nTwin;1;1\nTwin;2;2\n")
    text = "sample,locality,Zr\nA1,North Ridge,80\nA2,Quarry,90\nA3,North Ridge,70\nA4,Twin,60\n"
    samples, notes = read(text, positions=tmp_path / "sites.csv")
    assert samples.geometry.to_wkt().tolist() == ["POINT (2.5 1.5)", "POINT EMPTY"] * 2
    assert samples["position_uncertainty_km"].notna().tolist() == [True, False] * 2
    assert all(name in notes for name in ("Quarry", "Cove", "several positions for Twin"))


def test_joins_on_named_columns_and_keeps_known_positions(read, tmp_path):
    (tmp_path / "sites.csv").write_text("stop,easting,northing\n7,500000,100\n")
    text = "sample,halt,lat,lon,Zr\nA1,7,,,80\nA2,8,0,3,90\nA3,9,0,3,70\n"
    with pytest.raises(GeoMLError, match="join_on="):
        read(text, positions=tmp_path / "sites.csv", crs=32631)
    samples, _ = read(text, positions=tmp_path / "sites.csv", join_on="halt=stop", crs=32631)
    np.testing.assert_allclose(samples.get_coordinates(), [[500000, 100], [500000, 0], [500000, 0]], atol=1e-3)
