-- A calendar saved over is replaced whole.
update raw.shutdowns
set superseded = case
    when file_id in (
        select overwrites.old_file_id
        from raw.overwrites
        semi join raw.shutdowns as newer on overwrites.new_file_id = newer.file_id
    ) then 'replaced'
end;

create or replace temp table listed as
select
    shutdowns.rowid as row_id,
    files.recency,
    shutdowns.start_date,
    upper(shutdowns.name) as name_key,
    upper(concat(shutdowns.conveyor_id, '/', shutdowns.area)) as scope,
    count(*) over (partition by files.recency, scope, name_key) = 1 as has_own_name
from raw.shutdowns
inner join raw.loaded_files as files using (file_id)
where shutdowns.superseded is null;

-- A calendar that repeats half of an older one is a revision of it, from its own first date on.
update raw.shutdowns
set superseded = 'replaced'
where rowid in (
    with calendars as (
        select
            recency,
            count(*) as n_rows,
            min(start_date) as first_date,
            list(distinct scope) as scopes
        from listed
        group by recency
    ),

    repeats as (
        select
            older.recency as old_recency,
            newer.recency as new_recency,
            count(distinct older.row_id) as n_repeated
        from listed as older
        inner join listed as newer using (scope, start_date)
        where older.recency < newer.recency
        group by all
    )

    select listed.row_id
    from repeats
    inner join calendars as older on repeats.old_recency = older.recency
    inner join calendars as newer on repeats.new_recency = newer.recency
    inner join listed on older.recency = listed.recency
    where
        2 * repeats.n_repeated >= older.n_rows
        and (listed.start_date >= newer.first_date or newer.n_rows = older.n_rows)
        and list_contains(newer.scopes, listed.scope)
);

-- The same date again is a repeat. The same name a few months off is the same shutdown, moved.
update raw.shutdowns
set superseded = verdicts.superseded
from (
    select
        older.row_id,
        if(bool_or(older.start_date = newer.start_date), 'duplicate', 'replaced') as superseded
    from listed as older
    inner join listed as newer using (scope)
    where
        (older.recency, older.row_id) < (newer.recency, newer.row_id)
        and (
            older.start_date = newer.start_date
            or (
                older.name_key = newer.name_key and older.has_own_name and newer.has_own_name
                and abs(older.start_date - newer.start_date) <= 120
            )
        )
    group by older.row_id
) as verdicts
where shutdowns.rowid = verdicts.row_id;
