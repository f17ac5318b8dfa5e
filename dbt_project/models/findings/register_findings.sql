with files as (select * from {{ source('raw', 'loaded_files') }}),

register_values as (
    select
        conveyor_key,
        recency,
        path,
        source_sheet,
        source_line,
        column_name,
        value
    from (
        select
            upper(conveyor_id) as conveyor_key,
            files.recency,
            files.path,
            source_sheet,
            source_line,
            columns('_(mm|m|s|days|ids)$|^(duty|area|functional_location)$')::varchar
        from {{ source('raw', 'conveyors') }}
        inner join files using (file_id)
        where superseded is null
    )
    unpivot (value for column_name in (
        columns(* exclude (conveyor_key, recency, path, source_sheet, source_line))
    ))
),

ranked as (
    select
        *,
        {{ location('source_sheet', 'source_line') }} as place,
        row_number() over (
            partition by conveyor_key, column_name
            order by recency desc, source_sheet desc, source_line desc
        ) as age
    from register_values
),

mentions as (
    select * from {{ source('raw', 'belts') }}
    union all by name
    select * from {{ source('raw', 'plans') }}
    union all by name
    select * from {{ source('raw', 'shutdowns') }}
),

listed as (
    select
        mentions.*,
        files.kind as input,
        files.path as file,
        files.arrived_at,
        register.conveyor_id as registered_id,
        {{ location('mentions.source_sheet', 'mentions.source_line') }} as location
    from mentions
    inner join files using (file_id)
    left join {{ ref('stg_conveyors') }} as register
        on upper(mentions.conveyor_id) = register.conveyor_key
    where mentions.superseded is null
),

unknown as (
    select
        file,
        min(conveyor_id) as conveyor_id,
        arg_min(location, (source_sheet, source_line)) as location
    from listed
    where conveyor_id is not null and registered_id is null
    group by file, upper(conveyor_id)
)

select
    'conflicting_register' as kind,
    'warning' as severity,
    register.conveyor_id,
    used.path as file,
    used.place as location,
    format(
        '{} has {} {} here, which is used, but {} in {}, {}.',
        register.conveyor_id, column_name, used.value, unused.value, unused.path, unused.place
    ) as message,
    'Remove the wrong row, or withdraw the older file with `beltwise forget`.' as action
from ranked as used
inner join ranked as unused using (conveyor_key, column_name)
inner join {{ ref('stg_conveyors') }} as register using (conveyor_key)
where used.age = 1 and upper(used.value) != upper(unused.value)
qualify unused.age = min(unused.age) over (partition by conveyor_key, column_name)

union all by name
select
    'unknown_conveyor' as kind,
    'error' as severity,
    conveyor_id,
    file,
    location,
    conveyor_id || ' is not in the register.'
    || {{ nearest_conveyor('unknown.conveyor_id') }} as message,
    'Correct the id, or add the conveyor to the register. Its rows count from then on.' as action
from unknown

union all by name
select
    'unknown_area' as kind,
    'error' as severity,
    file,
    location,
    format('No conveyor is in the area {}, so the shutdown of {} has none.', area, start_date)
        as message,
    'Correct the area, or fill in the register''s area column.' as action
from listed
where
    input = 'shutdowns' and conveyor_id is null and area is not null and not exists (
        select 1 from {{ ref('stg_conveyors') }} as register
        where upper(register.area) = upper(listed.area)
    )

union all by name
select
    'dates_out_of_order' as kind,
    'error' as severity,
    registered_id as conveyor_id,
    file,
    location,
    if(
        input = 'plans',
        format('A plan ends on {}, before its start on {}, and is left out.', end_date, start_date),
        format(
            'The removal on {} is before the installation on {}, and is left out.',
            removal_date, install_date
        )
    ) as message,
    'Correct the dates and send the file again.' as action
from listed
where end_date < start_date or removal_date < install_date

union all by name
select
    'future_date' as kind,
    'warning' as severity,
    listed.registered_id as conveyor_id,
    listed.file,
    listed.location,
    format(
        'A belt of {} is fitted or removed on {}, which is still to come. It counts from that day.',
        listed.conveyor_id, greatest(listed.install_date, listed.removal_date)
    ) as message,
    'Correct the date, unless the change is planned for then.' as action
from listed
cross join {{ source('raw', 'transform_settings') }} as settings
where
    greatest(listed.install_date, listed.removal_date)
    > greatest(settings.as_of, listed.arrived_at::date)
