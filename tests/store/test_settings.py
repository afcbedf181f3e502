import pytest

from wildprint import Project, WildprintError
from wildprint.connectors.settings_file import read_settings


def test_init_changes_only_the_settings_it_is_given(tmp_path):
    Project.init(tmp_path, view="top", timezone="africa/nairobi")
    Project.init(tmp_path, profile="FAST")
    settings = read_settings(tmp_path)
    assert (settings.profile, settings.view, settings.timezone) == ("fast", "top", "Africa/Nairobi")


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    (tmp_path / "wildprint.toml").write_bytes(b'\xef\xbb\xbfProfile = "Fast "\r\n\r\nencounter-gap-s = "60"\r\n')
    assert read_settings(tmp_path).model_dump(exclude_defaults=True) == {"profile": "fast", "encounter_gap_s": 60}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('profil = "fast"', "profil = 'fast': not one of the settings"),
        ('timezone = "Mars"', "IANA name"),
        ("profile = fast", "not valid TOML.*line 1"),
        ("encounter_gap_s = 0", "encounter_gap_s = 0"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, cause):
    (tmp_path / "wildprint.toml").write_text(text)
    with pytest.raises(WildprintError, match=cause):
        read_settings(tmp_path)
