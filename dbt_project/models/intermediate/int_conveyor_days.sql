select
    routes.conveyor_number,
    kept.date,
    count(*)::integer as n_movements,
    try_cast(sum(kept.grams) as bigint) as grams,
    try_cast(sum(kept.fines_grams) as bigint) as fines_grams
from {{ ref('int_kept_movements') }} as kept
inner join {{ ref('int_routes') }} as routes using (route)
group by all
order by routes.conveyor_number, kept.date
