-- Without ids, a movement restated in time shows only by its absence. It is taken as retracted
-- if it is missing from well inside the export saved over its own, and both neighbours are there.
update raw.movements set superseded = 'replaced'
where superseded is null and rowid in (
    with recent as (
        select
            rowid as row_id,
            *
        from raw.movements
        where movement_id is null and start_time_utc >= getvariable('compare_from')
    ),

    resent as (
        select
            overwrites.old_file_id as file_id,
            recent.start_time_utc,
            recent.end_time_utc,
            recent.equipment_ids
        from raw.overwrites
        inner join recent on overwrites.new_file_id = recent.file_id
        where overwrites.new_file_id >= getvariable('first_changed_file')
    ),

    spans as (
        select
            file_id,
            min(end_time_utc) as first_end_utc
        from resent
        group by file_id
    ),

    compared as (
        select
            recent.*,
            recent.end_time_utc > spans.first_end_utc as is_inside,
            resent.file_id is not null as is_resent
        from recent
        inner join spans using (file_id)
        left join resent using (file_id, equipment_ids, start_time_utc)
    )

    select row_id from compared
    window in_time as (partition by file_id order by start_time_utc, row_id)
    qualify
        is_inside and not is_resent and lag(is_resent) over in_time and lead(is_resent) over in_time
);
