select
    conveyor_id,
    section,
    install_date,
    top_cover_mm,
    removal_date,
    removal_reason
from {{ ref('stg_belt_records') }}
where section is not null
order by conveyor_id, section, install_date
