-- Rows can stand for one recording only if they share its time, so only those times are redone.
delete from raw.recordings
where recorded_at_utc in (select touched.recorded_at_utc from touched);

insert into raw.recordings by name
with batches_in_order as (
    select
        batch_id,
        file,
        row_number() over (order by modified_ns, batch_id) as recency
    from raw.batches
),

listed_rows as (
    select
        batch_rows.* exclude (place_key, source_key, problem),
        batches.recency,
        upper(batch_rows.idler_id) as idler_key,
        if(batch_rows.file = batches.file, '', parse_filename(batch_rows.file, 'both_slash'))
            as file_name
    from raw.batch_rows
    inner join batches_in_order as batches on batch_rows.batch_id = batches.batch_id
    semi join touched on batch_rows.recorded_at_utc = touched.recorded_at_utc
    where batch_rows.signal_id is not null
),

restated as (
    select * from listed_rows
    qualify
        recency = max(recency) over (partition by idler_key, recorded_at_utc, channel, file_name)
),

unrepeated as (
    select * from restated
    qualify row_number() over (
        partition by idler_key, recorded_at_utc, signal_id order by recency desc, line asc
    ) = 1
)

select
    * exclude (recency, file_name),
    (md5_number_lower(concat_ws('|', idler_key, epoch_us(recorded_at_utc), signal_id)) >> 1)::bigint
        as recording_id,
    row_number() over (
        partition by idler_key, recorded_at_utc order by channel, file_name, line, signal_id
    ) as point
from unrepeated
order by recorded_at_utc, idler_key;
