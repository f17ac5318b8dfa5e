-- A section that the file does not name is called after the file and its sheet.
select
    belt_id,
    section,
    test_date,
    position_mm,
    thickness_mm,
    is_bound,
    not contains(section, parse_filename(source_file, true)) as section_is_named
from marts.thickness_readings
where use_in_forecast and test_date <= $as_of
