with register as (
    select
        *,
        {{ letters_and_digits('duty') }} as duty_key
    from {{ source('raw', 'current_conveyors') }}
),

-- STACKER, stacker and Stacker are one duty, spelt with a capital unless the register knows better.
duties as (
    select
        duty_key,
        coalesce(
            min(duty) filter (duty not in (upper(duty), lower(duty)) or len(duty) <= 3),
            min(upper(left(duty, 1)) || lower(substr(duty, 2)))
        ) as duty
    from register
    group by duty_key
),

joined_duties as (
    select
        {{ letters_and_digits('duty') }} as duty_key,
        min(duty_group) as duty_group
    from {{ source('raw', 'duty_groups') }}
    group by all
),

-- However the register spells Yard, it is the Yard that Wharf joins.
named_groups as (
    select
        {{ letters_and_digits('duty_group') }} as duty_key,
        min(duty_group) as duty_group
    from {{ source('raw', 'duty_groups') }}
    group by all
)

select
    register.* exclude (duty_key, duty),
    duties.duty,
    coalesce(joined_duties.duty_group, named_groups.duty_group, duties.duty) as duty_group,
    -- Millions of movements are grouped by this, which is far quicker than by text.
    row_number() over (order by register.conveyor_id)::integer as conveyor_number
from register
left join duties using (duty_key)
left join joined_duties using (duty_key)
left join named_groups using (duty_key)
