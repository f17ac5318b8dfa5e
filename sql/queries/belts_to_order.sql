-- Which belts must be ordered within six months, and to what size?
select
    conveyor_id,
    plans.order_by_date,
    plans.order_by_date - plans.as_of as days_left,
    plans.shutdown,
    conveyors.belt_width_mm,
    conveyors.belt_length_m,
    conveyors.belt_strength_kn_m
from replacement_plan as plans
inner join conveyors using (conveyor_id)
where plans.order_by_date <= plans.as_of + interval 6 month
order by plans.order_by_date, plans.belt_id
