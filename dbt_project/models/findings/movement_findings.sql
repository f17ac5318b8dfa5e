with future as (
    select
        files.path,
        count(*) as n_movements,
        max(movements.date) as last_date,
        arg_max(
            {{ location('movements.source_sheet', 'movements.source_line') }},
            (movements.start_time, movements.source_line)
        ) as location
    from {{ ref('stg_movements') }} as movements
    inner join {{ source('raw', 'loaded_files') }} as files using (file_id)
    where movements.excluded_reason = 'after_as_of' and movements.date > files.arrived_at::date + 1
    group by files.path
)

select
    'movement_log_gap' as kind,
    'warning' as severity,
    null::varchar as conveyor_id,
    null::varchar as file,
    null::varchar as location,
    format(
        'The movement log has a gap of {} days, from {} to {}. Tonnage across it is unknown.',
        n_days, start_date, end_date
    ) as message,
    'Send the missing export. If the whole site stood idle, list that shutdown or raise '
    || 'wear_rates.log_gap_days.' as action
from {{ ref('movement_log_gaps') }}

union all by name
select
    'movements_dropped' as kind,
    'warning' as severity,
    conveyor_id,
    format(
        '{}: {:,} of {:,} movements, with {:,.0f} t, are left out for their duration or rate.',
        conveyor_id, movements_dropped, movements_dropped + movements_kept, tonnes_dropped
    ) as message,
    'See excluded_movements. If they are real, change wear_rates.min_rate_t_h or max_rate_t_h.'
        as action
from {{ ref('conveyors') }}
-- A few dirty records are usual, and show in `conveyors`.
where tonnes_dropped > 0.05 * tonnes_kept

union all by name
select
    'no_movements' as kind,
    'warning' as severity,
    conveyor_id,
    format('No route in the log names {}, so its tonnage is unknown.', equipment_ids) as message,
    'Give the id that routes use for it in the register''s equipment_ids.' as action
from {{ ref('conveyors') }}
where movements_kept + movements_dropped = 0 and exists (from {{ ref('movement_log') }})

union all by name
select
    'future_date' as kind,
    'warning' as severity,
    path as file,
    location,
    format(
        '{} has movements dated in the future ({:,}, as late as {}), which are left out.',
        path, n_movements, last_date
    ) as message,
    'Correct the dates, or date_order in site.toml.' as action
from future
