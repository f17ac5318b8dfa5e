select
    belt_id,
    section,
    test_date,
    position_mm,
    thickness_mm,
    is_bound,
    -- A section that no file names is called after its file and sheet.
    section in (
        select surveys.section from raw.surveys
        where surveys.stated_section is not null and surveys.section is not null
    ) as section_is_named
from marts.thickness_readings
where use_in_forecast
