-- A route is run many times a day, so adding it up first leaves less to spread over conveyors.
with route_days as (
    select
        route_number,
        date,
        count(*)::integer as n_movements,
        try_cast(sum(grams) as bigint) as grams,
        try_cast(sum(fines_grams) as bigint) as fines_grams
    from {{ ref('int_kept_movements') }}
    group by all
)

select
    routes.conveyor_number,
    route_days.date,
    sum(route_days.n_movements)::integer as n_movements,
    try_cast(sum(route_days.grams) as bigint) as grams,
    try_cast(sum(route_days.fines_grams) as bigint) as fines_grams
from route_days
inner join {{ ref('int_routes') }} as routes using (route_number)
group by all
order by routes.conveyor_number, route_days.date
