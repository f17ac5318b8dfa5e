with route_equipment as (
    select
        equipment_ids as route,
        unnest(string_split(equipment_ids, ',')) as equipment_id
    from (select distinct equipment_ids from {{ ref('stg_movements') }})
),

conveyor_equipment as (
    select
        conveyor_number,
        unnest(string_split(equipment_ids, ',')) as equipment_id
    from {{ ref('stg_conveyors') }}
)

-- A route that names two ids of one conveyor passes over it once.
select distinct
    route_equipment.route,
    dense_rank() over (order by route_equipment.route)::integer as route_number,
    conveyor_equipment.conveyor_number
from route_equipment
inner join conveyor_equipment using (equipment_id)
