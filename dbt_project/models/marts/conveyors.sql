with kept as (
    select
        conveyor_number,
        sum(n_movements)::bigint as movements,
        sum(grams) / 1e6 as tonnes,
        100 * sum(fines_grams) / nullif(sum(grams), 0) as percent_fines
    from {{ ref('int_conveyor_days') }}
    group by conveyor_number
),

dropped as (
    select
        routes.conveyor_number,
        count(*) as movements,
        sum(try_cast(movements.tonnes * 1e6 as bigint)) / 1e6 as tonnes
    from {{ ref('excluded_movements') }} as movements
    inner join {{ ref('int_routes') }} as routes on movements.equipment_ids = routes.route
    group by routes.conveyor_number
)

select
    register.conveyor_id,
    register.equipment_ids,
    register.duty,
    register.duty_group,
    register.belt_width_mm,
    register.belt_length_m,
    register.belt_speed_m_s,
    register.belt_strength_kn_m,
    register.drop_height_m,
    register.top_cover_mm,
    register.belt_thickness_mm,
    register.min_cover_mm,
    register.lead_time_days,
    register.area,
    register.functional_location,
    if(register.belt_length_m > 1e-3, register.belt_speed_m_s / register.belt_length_m, null)
        as load_frequency_hz,
    kept.percent_fines,
    coalesce(kept.movements, 0) as movements_kept,
    coalesce(kept.tonnes, 0) as tonnes_kept,
    coalesce(dropped.movements, 0) as movements_dropped,
    coalesce(dropped.tonnes, 0) as tonnes_dropped
from {{ ref('stg_conveyors') }} as register
left join kept using (conveyor_number)
left join dropped using (conveyor_number)
order by register.conveyor_id
