with register as (
    select
        *,
        regexp_replace(lower(duty), '[^\pL\pN]', '', 'g') as duty_key
    from {{ source('raw', 'current_conveyors') }}
),

joined_duties as (
    select
        regexp_replace(lower(duty), '[^\pL\pN]', '', 'g') as duty_key,
        min(duty_group) as duty_group
    from {{ source('raw', 'duty_groups') }}
    group by all
    -- So that `yard` and the Yard that Wharf joins are one group.
    union all
    select
        regexp_replace(lower(duty_group), '[^\pL\pN]', '', 'g') as duty_key,
        min(duty_group) as duty_group
    from {{ source('raw', 'duty_groups') }}
    where lower(duty_group) not in (select lower(duty) from {{ source('raw', 'duty_groups') }})
    group by all
),

duty_groups as (
    select
        duty_key,
        coalesce(min(joined_duties.duty_group), min(register.duty)) as duty_group
    from register
    left join joined_duties using (duty_key)
    group by duty_key
)

select
    register.* exclude (duty_key),
    duty_groups.duty_group,
    -- Millions of movements are grouped by this, which is far quicker than by text.
    row_number() over (order by register.conveyor_id)::integer as conveyor_number
from register
left join duty_groups using (duty_key)
