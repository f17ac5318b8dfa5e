{{ config(materialized='fresh_view') }}

with timed as (
    select
        *,
        epoch_us(end_time_utc) - epoch_us(start_time_utc) as duration_us
    from {{ source('raw', 'movements') }}
    where superseded is null
),

rated as (
    select
        *,
        -- Rounded, so that a rate of exactly the limit is not let through by a float's last bit.
        round(tonnes * 3.6e9 / nullif(duration_us, 0), 7) as rate_t_h
    from timed
)

select
    rated.file_id,
    rated.source_sheet,
    rated.source_line,
    rated.movement_id,
    rated.start_time,
    rated.end_time,
    rated.tonnes,
    rated.equipment_ids,
    rated.product,
    rated.rate_t_h,
    rated.start_time::date as date,
    hour(rated.start_time) < settings.test_hour as is_before_test_hour,
    case
        when rated.start_time::date > settings.as_of then 'after_as_of'
        when rated.duration_us <= 0 then 'duration_not_positive'
        when rated.rate_t_h <= settings.min_rate_t_h then 'too_slow'
        when rated.rate_t_h >= settings.max_rate_t_h then 'too_fast'
    end as excluded_reason
from rated
cross join {{ source('raw', 'transform_settings') }} as settings
