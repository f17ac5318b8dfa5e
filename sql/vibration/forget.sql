create or replace temporary table touched as
select distinct recorded_at_utc from raw.batch_rows
where batch_id in (select forgotten.batch_id from forgotten);

delete from raw.batch_rows
where batch_id in (select forgotten.batch_id from forgotten);

delete from raw.batch_rejects
where batch_id in (select forgotten.batch_id from forgotten);

update raw.batches
set status = 'forgotten', message = null, listing = null
where batch_id in (select forgotten.batch_id from forgotten);
