{{ config(materialized='fresh_view') }}

select
    conveyors.conveyor_id,
    days.date,
    days.grams / 1e6 as tonnes
from {{ ref('int_conveyor_days') }} as days
inner join {{ ref('stg_conveyors') }} as conveyors using (conveyor_number)
