with pauses as (
    select
        max(last_end_time::date) over (
            order by date rows between unbounded preceding and 1 preceding
        ) + 1 as start_date,
        date - 1 as end_date,
        end_date - start_date + 1 as n_days
    from {{ ref('int_log_days') }}
),

-- A log that is always sparse, such as one ship a fortnight, needs a longer pause to be a hole.
usual as (
    select quantile_disc(greatest(n_days, 0), 0.9) as n_days from pauses
    where n_days is not null
),

site_shutdowns as (
    select start_date from {{ source('raw', 'shutdowns') }}
    where superseded is null and conveyor_id is null and area is null
)

select
    pauses.start_date,
    pauses.end_date,
    pauses.n_days::integer as n_days
from pauses
cross join usual
cross join {{ source('raw', 'transform_settings') }} as settings
where
    pauses.n_days >= greatest(settings.log_gap_days, 3 * usual.n_days)
    -- A pause of up to three weeks that begins with a shutdown of the whole site is that shutdown.
    and not (pauses.n_days <= 21 and exists (
        select 1 from site_shutdowns
        where abs(site_shutdowns.start_date - pauses.start_date) <= 1
    ))
order by pauses.start_date
