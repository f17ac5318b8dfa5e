-- `alike` holds the movements that share an id, a start or an end with another.
create or replace temp table suspects as
select
    standing.rowid as row_id,
    standing.file_id,
    files.recency,
    -- An id that one file gives to many movements, such as 0, identifies none of them.
    case
        when count(*) over (partition by standing.file_id, standing.movement_id) <= 20
            then upper(standing.movement_id)
    end as movement_key,
    standing.start_time_utc,
    standing.end_time_utc,
    standing.tonnes,
    standing.equipment_ids,
    upper(standing.product) as product_key,
    row_number() over (
        partition by
            standing.movement_id, standing.start_time_utc, standing.end_time_utc, standing.tonnes,
            standing.equipment_ids, standing.product
        order by files.recency desc, standing.rowid desc
    ) > 1 as is_duplicate
from raw.movements as standing
inner join raw.loaded_files as files using (file_id)
where
    standing.start_time_utc >= getvariable('compare_from')
    and standing.rowid in (select alike.row_id from alike);

update raw.movements set superseded = 'duplicate'
where rowid in (
    select row_id from suspects
    where is_duplicate
);

delete from suspects
where is_duplicate;

update raw.movements set superseded = 'replaced'
where rowid in (
    with same_id as (
        select
            older.row_id,
            older.file_id as old_file_id,
            newer.file_id as new_file_id,
            older.start_time_utc = newer.start_time_utc or older.tonnes = newer.tonnes as agrees
        from suspects as older
        inner join suspects as newer using (movement_key)
        where
            older.recency < newer.recency
            and older.start_time_utc <= newer.start_time_utc + getvariable('id_reach')
            and newer.start_time_utc <= older.start_time_utc + getvariable('id_reach')
    )

    -- Where most of the ids that two files share are of unlike movements, they are row numbers.
    select row_id from same_id
    window file_pair as (partition by old_file_id, new_file_id)
    qualify count(*) over file_pair < 3 or avg(agrees::integer) over file_pair >= 0.5
    union all
    -- The same start on the same route. Within a file, only an id shows that to be a restatement.
    select older.row_id
    from suspects as older
    inner join suspects as newer using (start_time_utc, equipment_ids)
    where
        (older.recency, older.row_id) < (newer.recency, newer.row_id)
        and case
            when older.movement_key != newer.movement_key
                then older.file_id != newer.file_id and older.tonnes = newer.tonnes
            when older.product_key != newer.product_key
                then older.file_id != newer.file_id and older.tonnes = newer.tonnes
            else older.file_id != newer.file_id or older.movement_key = newer.movement_key
        end
    union all
    -- The same end and tonnes without an id, with either the start or part of the route restated.
    select older.row_id
    from suspects as older
    inner join suspects as newer using (end_time_utc, tonnes)
    where
        older.recency < newer.recency
        and (older.movement_key is null or newer.movement_key is null)
        and (
            older.equipment_ids = newer.equipment_ids
            or (
                older.start_time_utc = newer.start_time_utc
                and list_has_any(split(older.equipment_ids, ','), split(newer.equipment_ids, ','))
            )
        )
);

drop table suspects;
