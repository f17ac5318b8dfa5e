-- One row per survey of a section in one sheet, with its readings across the belt.
with surveys as (
    select
        conveyor_id,
        belt_id,
        install_date,
        section,
        test_date,
        source_file,
        source_sheet,
        list_sort(list((
            round(position_mm, 1),
            round(thickness_mm, 3),
            is_bound,
            use_in_forecast,
            excluded_reason,
            coalesce(source_cell, 'line ' || source_line)
        ))) as readings
    from thickness_readings
    group by all
)

select
    surveys.*,
    round(tests.cumulative_mt, 3) as cumulative_mt
from surveys
left join belt_tests as tests using (belt_id, test_date)
order by surveys.install_date, surveys.test_date, surveys.section, surveys.source_file
