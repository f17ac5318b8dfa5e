-- A list saved over is replaced, except for belts that the new one has moved on from: those
-- fitted well before any that it gives for their conveyor, where it gives a belt that is new.
update raw.belts
set superseded = case
    when rowid in (
        with rewritten as (
            select
                overwrites.old_file_id,
                upper(newer.conveyor_id) as conveyor_key,
                min(newer.install_date) as first_install_date
            from raw.overwrites
            inner join raw.belts as newer on overwrites.new_file_id = newer.file_id
            group by all
        ),

        compared as (
            select
                older.rowid as row_id,
                count(rewritten.conveyor_key) over (partition by older.file_id) > 0 as is_resent,
                older.install_date < rewritten.first_install_date - 90
                and rewritten.first_install_date > max(older.install_date) over (
                    partition by older.file_id, upper(older.conveyor_id)
                ) as is_earlier_belt
            from raw.belts as older
            left join rewritten
                on
                    older.file_id = rewritten.old_file_id
                    and upper(older.conveyor_id) = rewritten.conveyor_key
        )

        select row_id from compared
        where is_resent and is_earlier_belt is not true
    ) then 'replaced'
end;

-- Under another name, a belt fitted within a month of an older file's is that belt, corrected.
update raw.belts
set superseded = 'replaced'
where rowid in (
    with listed as (
        select
            belts.rowid as row_id,
            files.recency,
            belts.install_date,
            upper(concat(belts.conveyor_id, '/', belts.section)) as place
        from raw.belts
        inner join raw.loaded_files as files using (file_id)
        where belts.superseded is null and belts.removal_date is null
    )

    select older.row_id
    from listed as older
    inner join listed as newer using (place)
    where
        older.recency < newer.recency
        and abs(older.install_date - newer.install_date) between 1 and 31
);
