-- How many metres of each size of belt come due for their next order in each year?
select
    year(greatest(plans.order_by_date, plans.as_of)) as year,
    conveyors.belt_width_mm,
    conveyors.belt_strength_kn_m,
    count(*) as belts,
    sum(conveyors.belt_length_m) as metres,
    count(*) - count(conveyors.belt_length_m) as belts_of_unknown_length
from replacement_plan as plans
inner join conveyors using (conveyor_id)
where plans.order_by_date is not null
group by all
order by all
