{{ config(materialized='fresh_view') }}

select
    belt_id,
    conveyor_id,
    install_date,
    section,
    test_date,
    position_mm,
    thickness_mm,
    is_bound,
    excluded_reason,
    use_in_forecast,
    source_file,
    source_sheet,
    source_line,
    source_cell
from {{ ref('int_readings') }}
