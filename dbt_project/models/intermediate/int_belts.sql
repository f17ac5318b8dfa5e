with mentions as (
    select
        belt_id,
        conveyor_id,
        install_date,
        section_key,
        test_date
    from {{ ref('stg_surveys') }}
    where excluded_reason is null
    union all
    select
        belt_id,
        conveyor_id,
        install_date,
        section_key,
        null as test_date
    from {{ ref('stg_belt_records') }}
),

pools as (
    select
        belt_id,
        conveyor_id,
        install_date,
        max(test_date) as last_test_date,
        coalesce(list(distinct section_key) filter (section_key is not null), []) as sections
    from mentions
    group by all
),

records as (
    select
        belt_id,
        bool_and(section_key is not null) as is_listed_by_section,
        coalesce(
            max(top_cover_mm) filter (section_key is null), min(top_cover_mm)
        ) as listed_cover_mm,
        max(removal_date) filter (section_key is null) as whole_removal_date,
        max(removal_date) as last_removal_date,
        list(section_key) filter (removal_date is not null) as removed_sections,
        arg_max(removal_reason, (section_key is null, removal_date, section_key)) as removal_reason
    from {{ ref('stg_belt_records') }}
    group by belt_id
),

belts as (
    select
        pools.*,
        records.listed_cover_mm,
        records.removal_reason,
        coalesce(records.is_listed_by_section, false) as is_listed_by_section,
        if(
            records.is_listed_by_section and list_has_all(records.removed_sections, pools.sections),
            records.last_removal_date,
            records.whole_removal_date
        ) as removal_date
    from pools
    left join records using (belt_id)
),

-- A later belt is only a segment if it is listed so, or other sections were surveyed beside it.
successors as (
    select
        earlier.belt_id,
        min(later.install_date) filter (not (
            later.is_listed_by_section
            or coalesce(
                earlier.last_test_date > later.install_date
                and len(later.sections) > 0 and not list_has_all(later.sections, earlier.sections),
                false
            )
        )) as replaced_date,
        flatten(list(later.sections)) as replaced_sections
    from belts as earlier
    inner join belts as later
        on earlier.conveyor_id = later.conveyor_id and earlier.install_date < later.install_date
    group by earlier.belt_id
),

with_service as (
    select
        belts.*,
        successors.replaced_date,
        belts.removal_date is null and successors.replaced_date is null and not coalesce(
            len(belts.sections) > 0 and list_has_all(successors.replaced_sections, belts.sections),
            false
        ) as in_service
    from belts
    left join successors using (belt_id)
)

select
    belt_id,
    conveyor_id,
    install_date,
    in_service,
    listed_cover_mm,
    last_test_date,
    replaced_date,
    removal_date,
    if(removal_date is null and in_service, null, removal_reason) as removal_reason
from with_service
-- A new segment of a running belt is not a belt of its own until it is surveyed as one.
qualify not (
    is_listed_by_section and last_test_date is null
    and coalesce(bool_or(in_service) over (
        partition by conveyor_id order by install_date
        rows between unbounded preceding and 1 preceding
    ), false)
)
