update raw.inspections set superseded = null;

create or replace temp table listed as
select
    inspections.rowid as row_id,
    inspections.file_id,
    files.recency,
    upper(inspections.idler_id) as idler_key,
    inspections.date,
    inspections.action
from raw.inspections
inner join raw.loaded_files as files using (file_id);

-- A log saved over keeps its earlier visits. If the new one repeats any visit, it speaks for
-- every date from its first on; and no idler is replaced twice within a month.
update raw.inspections
set superseded = 'replaced'
where rowid in (
    with resent as (
        select
            overwrites.old_file_id,
            min(newer.date) as first_date
        from raw.overwrites
        inner join listed as newer on overwrites.new_file_id = newer.file_id
        left join listed as older
            on
                overwrites.old_file_id = older.file_id and newer.idler_key = older.idler_key
                and newer.date = older.date
        group by overwrites.old_file_id
        having count(older.row_id) > 0
    )

    select older.row_id
    from listed as older
    inner join resent on older.file_id = resent.old_file_id and older.date >= resent.first_date
    union
    select older.row_id
    from listed as older
    inner join raw.overwrites on older.file_id = overwrites.old_file_id
    inner join listed as newer
        on overwrites.new_file_id = newer.file_id and older.idler_key = newer.idler_key
    where
        older.action = 'replaced' and newer.action = 'replaced'
        and abs(older.date - newer.date) <= 31
);

update raw.inspections
set superseded = 'duplicate'
where rowid in (
    select row_id from listed
    qualify
        row_number() over (partition by idler_key, date, action order by recency desc, row_id desc)
        > 1
);
