-- $1 is the site's time zone.
-- Give each listed row its signal: the one read from its file or, where the file has left the
-- inbox, the one that the batch's last version had in that place.
create or replace temporary table resolved as
with measured as (
    select
        source_key,
        signal_id,
        problem
    from raw.extracted
    union all
    select
        source_key,
        signal_id,
        problem
    from raw.batch_rows
    where signal_id is not null and source_key in (select listed.source_key from listed)
),

sources as (
    select
        source_key,
        max(signal_id) as signal_id,
        max(problem) as problem
    from measured
    group by source_key
),

earlier as (
    select
        versions.batch_id,
        batch_rows.place_key,
        max(batch_rows.source_key) as source_key,
        max(batch_rows.signal_id) as signal_id
    from raw.batch_rows
    inner join versions on batch_rows.batch_id = versions.previous_id
    where batch_rows.signal_id is not null
    group by versions.batch_id, batch_rows.place_key
)

select
    listed.batch_id,
    listed.source_line as line,
    listed.file,
    listed.channel,
    listed.idler_id,
    listed.recorded_at as recorded_at_utc,
    listed.rpm,
    listed.failure_mode,
    listed.severity,
    listed.side,
    listed.specimen,
    listed.place_key,
    timezone($1, timezone('UTC', listed.recorded_at)) as recorded_at,
    coalesce(earlier.source_key, listed.source_key) as source_key,
    coalesce(earlier.signal_id, sources.signal_id) as signal_id,
    case
        when coalesce(earlier.signal_id, sources.signal_id) is null
            then
                if(
                    listed.file = batches.file,
                    'The recording of ' || listed.idler_id || ' in row ' || listed.source_line,
                    listed.file
                )
                || ' ' || coalesce(listed.problem, sources.problem, 'could not be read') || '.'
    end as problem
from listed
inner join raw.batches on listed.batch_id = batches.batch_id
left join sources on listed.source_key = sources.source_key
left join earlier
    on
        listed.source_key = 0
        and listed.batch_id = earlier.batch_id
        and listed.place_key = earlier.place_key
